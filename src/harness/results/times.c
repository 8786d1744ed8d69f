#include "harness/results/times.h"

#include "harness/analysis/naming.h"
#include "harness/support/table.h"

#include <stdlib.h>
#include <string.h>

json_t *measurement_to_json(const struct measurement *item) {
    char name[CELL_NAME_SIZE];
    cell_name(&item->cell, name);
    json_t *object = merge_json(json_pack("{ss}", "name", name), cell_to_json(&item->cell));
    if (item->outcome == OUTCOME_WRONG)
        return merge_json(object, json_pack("{ss}", "wrong", item->fault));
    if (item->outcome != OUTCOME_TIMED)
        return object;
    return merge_json(object, json_pack("{sf sf sf}", "median_us", item->median, "spread",
                                        item->spread, "tail_us", item->tail));
}

void add_time(struct table *table, const struct measurement *item) {
    if (!item || item->outcome != OUTCOME_TIMED)
        table_cell(table, "%s", item ? "wrong" : "");
    else
        table_cell(table, "%.*f", (item->median < 10) + (item->median < 100), item->median);
}

/* One task's line: its cells in their columns, then the limit that belongs to it. */
static void add_line(struct table *table, json_t *columns, const struct measurement *task,
                     size_t rivals, const struct measurement *limit) {
    char name[CELL_NAME_SIZE];
    cell_task_name(&task->cell, name);
    table_cell(table, "%s", name);
    for (void *at = json_object_iter(columns); at; at = json_object_iter_next(columns, at)) {
        const struct measurement *found = NULL;
        for (size_t index = 0; index < rivals; index++)
            if (strcmp(name_contender(&task[index].cell).text, json_object_iter_key(at)) == 0)
                found = &task[index];
        add_time(table, found);
    }
    add_time(table, limit);
    table_cell(table, "%s", job_limit(task->cell.job));
}

static void add_lines(struct table *table, json_t *columns, const struct measurement *items,
                      size_t count) {
    table_cell(table, "median µs a row");
    for (void *at = json_object_iter(columns); at; at = json_object_iter_next(columns, at))
        table_cell(table, "%s", json_object_iter_key(at));
    table_cell(table, "limit");
    table_end_row(table);
    for (size_t first = 0, end = 0; first < count; first = end) {
        const struct cell *task = &items[first].cell;
        while (end < count && cell_same_task(task, &items[end].cell))
            end++;
        struct cell limit = cell_limit(task, job_limit(task->job));
        if (task->job != JOB_LIMIT)
            add_line(table, columns, items + first, end - first,
                     measurement_find(items, count, &limit));
    }
}

bool print_times(const struct measurement *items, size_t count, FILE *stream,
                 struct failure *failure) {
    json_t *columns = json_object(); /* a set that keeps its order */
    bool ok = true;
    for (size_t index = 0; ok && index < count; index++)
        ok =
            items[index].cell.job == JOB_LIMIT ||
            json_object_set_new(columns, name_contender(&items[index].cell).text, json_true()) == 0;
    size_t width = json_object_size(columns) + 3;
    char *alignment = ok ? calloc(width + 1, 1) : NULL;
    if (alignment) {
        memset(alignment, 'r', width);
        alignment[0] = alignment[width - 1] = 'l';
        struct table table = {.alignment = alignment};
        add_lines(&table, columns, items, count);
        ok = table_print(&table, stream, failure);
    } else {
        ok = fail(failure, "out of memory");
    }
    free(alignment);
    json_decref(columns);
    return ok;
}
