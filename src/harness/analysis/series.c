#include "harness/analysis/series.h"

#include "harness/util/quantiles.h"
#include "harness/util/text.h"

#include <stdlib.h>

/* More than any one command can measure: 900 settings, each with ten values of its own. */
enum { MAX_POINTS = 1 << 23 };

const struct axis *series_axis(const struct cell *cell) {
    if (cell->k > 0)
        return &axes[AXIS_k];
    return axis_applies(&axes[AXIS_p], cell) ? &axes[AXIS_p] : NULL;
}

double series_value(const struct cell *cell) {
    return series_axis(cell) ? cell_get(cell, series_axis(cell)).number : 1;
}

axis_set task_axes(const struct cell *cell) {
    const struct axis *along = series_axis(cell);
    return ALL_AXES & ~axes_with_role(ROLE_CONTENDER) & ~(along ? axis_bit(along) : 0);
}

/* The cell with the usual values on these axes. */
static struct cell without(struct cell cell, axis_set which) {
    FOR_EACH_AXIS_IN (axis, which)
        cell_set(&cell, axis, usual_value(axis));
    return cell;
}

/* A cell, with what decides its series. */
struct member {
    const struct measurement *measurement;
    const struct axis *axis;
    struct cell task, key;
    size_t series, line; /* its place, once it has one */
};

struct members {
    LIST_OF(struct member);
};

static int order_series(const struct member *a, const struct member *b) {
    int order = order_cells(&a->key, &b->key, AXIS_BIT(job));
    order = order ? order
                  : (int)(a->axis ? axis_bit(a->axis) : 0) - (int)(b->axis ? axis_bit(b->axis) : 0);
    order = order ? order : order_cells(&a->key, &b->key, AXIS_BIT(vocab));
    return order ? order : order_cells(&a->key, &b->key, ALL_AXES);
}

static int order_members(const void *left, const void *right) {
    const struct member *a = left;
    const struct member *b = right;
    int order = order_series(a, b);
    return order ? order
                 : order_cells(&a->measurement->cell, &b->measurement->cell,
                               axes_with_role(ROLE_CONTENDER));
}

static struct cell cell_of_task(struct cell task, const struct axis *axis, const struct line *line,
                                double value) {
    cell_copy_axes(&task, &line->cell, axes_with_role(ROLE_CONTENDER));
    if (axis)
        cell_set(&task, axis, (struct value){.number = value});
    return task;
}

struct cell cell_at(const struct series *series, const struct line *line, double value) {
    return cell_of_task(series->tasks.items[0], series->axis, line, value);
}

void add_cells_at(struct cells *cells, const struct series *series, const struct line *line,
                  double value) {
    FOR_EACH (task, series->tasks)
        APPEND(*cells, cell_of_task(*task, series->axis, line, value));
}

static void add_member(struct series *series, const struct member *member) {
    const struct cell *cell = &member->measurement->cell;
    if (series->lines.count == 0 ||
        order_cells(&LAST(series->lines).cell, cell, axes_with_role(ROLE_CONTENDER)) != 0)
        APPEND(series->lines,
               (struct line){*cell, contender_title(cell), member->measurement->kind, NULL});
    bool is_new_task = true;
    FOR_EACH (task, series->tasks)
        is_new_task = is_new_task && order_cells(task, &member->task, ALL_AXES) != 0;
    if (is_new_task)
        APPEND(series->tasks, member->task);
    APPEND(series->values, series_value(cell));
}

static void sort_values(struct numbers *values) {
    SORT(*values, order_doubles);
    size_t distinct = 0;
    FOR_EACH (value, *values)
        if (distinct == 0 || *value != values->items[distinct - 1])
            values->items[distinct++] = *value;
    values->count = distinct;
}

static struct members members_of(const struct results *results, axis_set pooled, bool only_timed) {
    size_t most = results->measurements.count;
    struct members members = {NEW(struct member, most), 0, most};
    FOR_EACH (each, results->measurements) {
        const struct cell *cell = &(*each)->cell;
        if (cell->job == JOB_LIMIT || (only_timed && !is_timed(*each)))
            continue;
        struct cell task = without(*cell, ALL_AXES & ~task_axes(cell));
        APPEND(members, {.measurement = *each,
                         .axis = series_axis(cell),
                         .task = task,
                         .key = without(task, pooled)});
    }
    SORT(members, order_members);
    return members;
}

/* The lines have no points yet. */
static struct series_list lay_out(struct members members) {
    struct series_list all = {0};
    FOR_EACH (member, members) {
        if (member == members.items || order_series(member - 1, member) != 0)
            APPEND(all, (struct series){.task = without(member->measurement->cell,
                                                        axes_with_role(ROLE_CONTENDER)),
                                        .axis = member->axis});
        add_member(&LAST(all), member);
        member->series = all.count - 1;
        member->line = LAST(all).lines.count - 1;
    }
    FOR_EACH (series, all)
        sort_values(&series->values);
    return all;
}

bool check_series_fit(const struct results *results, struct failure *failure) {
    struct series_list all = lay_out(members_of(results, 0, false));
    size_t points = 0;
    FOR_EACH (series, all)
        points += series->lines.count * series->values.count;
    return points <= MAX_POINTS ||
           fail(failure,
                "the contenders times their values of k or p come to %s, past the limit of %s",
                number_text((double)points), number_text(MAX_POINTS));
}

static struct point find_point(const struct results *results, const struct series *series,
                               const struct line *line, double value) {
    struct mean_of_samples mean = {0};
    struct point point = {0};
    FOR_EACH (task, series->tasks) {
        struct cell cell = cell_of_task(*task, series->axis, line, value);
        const struct measurement *measurement = results_find(results, &cell);
        if (!is_timed(measurement))
            return (struct point){0};
        point.samples = measurement->samples;
        if (series->tasks.count > 1)
            add_to_mean(&mean, measurement->samples, 1);
    }
    if (series->tasks.count > 1)
        point.samples = samples_of_mean(mean);
    if (point.samples.count > 0)
        point.time = estimate_median(times_of(point.samples));
    return point;
}

struct series_list collect_series(const struct results *results, axis_set pooled) {
    struct members members = members_of(results, pooled, true);
    struct series_list all = lay_out(members);
    FOR_EACH (series, all)
        FOR_EACH (line, series->lines)
            line->points = NEW(struct point, series->values.count);
    FOR_EACH (member, members) {
        const struct series *series = &all.items[member->series];
        const struct line *line = &series->lines.items[member->line];
        double value = series_value(&member->measurement->cell);
        size_t index = index_of_value(series, value);
        if (!has_point(line, index))
            line->points[index] = find_point(results, series, line, value);
    }
    return all;
}

/* `lines` are of `series`. Keeps the values at which at least `fewest` of them were timed. */
static struct series with_lines(const struct series *series, const struct line *const *lines,
                                size_t count, size_t fewest) {
    struct series narrow = {.task = series->task, .tasks = series->tasks, .axis = series->axis};
    for (size_t j = 0; j < count; j++) {
        APPEND(narrow.lines, *lines[j]);
        LAST(narrow.lines).points = NEW(struct point, series->values.count);
    }
    for (size_t i = 0; i < series->values.count; i++) {
        size_t timed = 0;
        for (size_t j = 0; j < count; j++)
            timed += has_point(lines[j], i);
        if (timed < fewest)
            continue;
        for (size_t j = 0; j < count; j++)
            if (has_point(lines[j], i))
                narrow.lines.items[j].points[narrow.values.count] = lines[j]->points[i];
        APPEND(narrow.values, series->values.items[i]);
    }
    return narrow;
}

struct series narrow_series(const struct series *series, line_test *admits, const void *data) {
    struct {
        LIST_OF(const struct line *);
    } lines = {0};
    FOR_EACH (line, series->lines)
        if (admits(line, data))
            APPEND(lines, line);
    return with_lines(series, lines.items, lines.count, 1);
}

struct series pair_series(const struct series *series, const struct line *first,
                          const struct line *second) {
    return with_lines(series, (const struct line *[]){first, second}, 2, 2);
}

const struct line *find_line(const struct series *series, const char *name) {
    FOR_EACH (line, series->lines)
        if (same_text(line->name, name))
            return line;
    return NULL;
}

size_t index_of_value(const struct series *series, double value) {
    const double *found = series->values.count
                              ? bsearch(&value, series->values.items, series->values.count,
                                        sizeof value, order_doubles)
                              : NULL;
    return found ? (size_t)(found - series->values.items) : series->values.count;
}

struct estimate ratio_at(const struct line *first, const struct line *second, size_t index) {
    return estimate_ratio(first->points[index].samples, second->points[index].samples);
}

const struct line *fastest_among(const struct series *series, size_t index, line_test *admits,
                                 const void *data) {
    const struct line *fastest = NULL;
    FOR_EACH (line, series->lines)
        if (has_point(line, index) && (!admits || admits(line, data)) &&
            (!fastest || line->points[index].time.value < fastest->points[index].time.value))
            fastest = line;
    return fastest;
}

const struct line *fastest_at(const struct series *series, size_t index) {
    return fastest_among(series, index, NULL, NULL);
}
