/* What `topkp sweep` shows of its times. */
#include "harness/model/parse.h"
#include "harness/render/json.h"
#include "harness/render/sections.h"
#include "harness/render/wording.h"

json_t *measurements_to_json(struct measurements measurements) {
    return JSON_ARRAY_OF(each, measurements, measurement_to_json(*each));
}

static void add_row(struct document *document, const struct results *results,
                    struct values contenders, struct cell cell) {
    add_task_entries(document, results, &cell);
    add_entry(document, "%s", place_text(series_axis(&cell), series_value(&cell)));
    FOR_EACH (contender, contenders) {
        cell_set(&cell, &axes[AXIS_contender], *contender);
        add_entry(document, "%s", microseconds_text(results_find(results, &cell)));
    }
    struct cell limit = limit_cell(&cell, job_limit(cell.job));
    const char *time = microseconds_text(results_find(results, &limit));
    add_entry(document, "%s%s%s", *time ? limit.contender : "", *time ? " " : "", time);
}

/* A column for each of a dozen settings would not fit, so such a series has a table of its own. */
void word_time_tables(struct document *document, const struct results *results) {
    struct series_list all = collect_series(results, 0);
    struct values contenders = {0};
    struct cells tasks = {0};
    FOR_EACH (series, all) {
        if (has_settings(series)) {
            word_series(document, results, series);
            continue;
        }
        FOR_EACH (line, series->lines)
            add_value(&contenders, cell_get(&line->cell, &axes[AXIS_contender]));
        FOR_EACH (value, series->values)
            APPEND(tasks, cell_at(series, series->lines.items, *value));
    }
    if (tasks.count) {
        add_heading(document, "times", "Median µs a row");
        add_table(document, TASK_TITLES "|*at");
        FOR_EACH (contender, contenders)
            add_column(document, ">", contender->name);
        add_columns(document, ">limit");
        FOR_EACH (task, tasks)
            add_row(document, results, contenders, *task);
    }
}

void word_times(struct document *document, const struct results *results) {
    word_time_tables(document, results);
    word_faults(document, results);
    struct steadiness steadiness = steadiness_of(results);
    add_text(document, "%s", steadiness_text(&steadiness));
}
