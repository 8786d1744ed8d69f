#include "harness/analysis/series.h"

#include "harness/util/quantiles.h"
#include "harness/util/text.h"

#include <stdlib.h>

const struct axis *series_axis(const struct cell *cell) {
    if (cell->k > 0)
        return &axes[AXIS_k];
    return axis_applies(&axes[AXIS_p], cell) ? &axes[AXIS_p] : NULL;
}

/* The cell with the usual values on these axes. */
static struct cell without(struct cell cell, axis_set which) {
    FOR_EACH_AXIS_IN (axis, which)
        cell_set(&cell, axis, usual_value(axis));
    return cell;
}

/* A timed cell, with what decides its series. */
struct member {
    const struct measurement *measurement;
    const struct axis *axis;
    struct cell task, key;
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

void add_cells_at(struct cells *cells, const struct series *series, const struct line *line,
                  double value) {
    FOR_EACH (task, series->tasks) {
        APPEND(*cells, *task);
        cell_copy_axes(&LAST(*cells), &line->cell, axes_with_role(ROLE_CONTENDER));
        if (series->axis)
            cell_set(&LAST(*cells), series->axis, (struct value){.number = value});
    }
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
    double value = series->axis ? cell_get(cell, series->axis).number : 1;
    bool is_new_value = true;
    FOR_EACH (known, series->values)
        is_new_value = is_new_value && *known != value;
    if (is_new_value)
        APPEND(series->values, value);
}

/* `cells` is room to work in. */
static struct point find_point(const struct results *results, const struct series *series,
                               const struct line *line, double value, struct cells *cells) {
    cells->count = 0;
    add_cells_at(cells, series, line, value);
    struct mean_of_samples mean = {0};
    struct point point = {0};
    FOR_EACH (cell, *cells) {
        const struct measurement *measurement = results_find(results, cell);
        if (!is_timed(measurement))
            return (struct point){0};
        point.samples = measurement->samples;
        if (cells->count > 1)
            add_to_mean(&mean, measurement->samples, 1);
    }
    if (cells->count > 1)
        point.samples = samples_of_mean(mean);
    if (point.samples.count > 0)
        point.time = estimate_median(times_of(point.samples));
    return point;
}

struct series_list collect_series(const struct results *results, axis_set pooled) {
    struct {
        LIST_OF(struct member);
    } members = {0};
    FOR_EACH (each, results->measurements) {
        const struct cell *cell = &(*each)->cell;
        if (!is_timed(*each) || cell->job == JOB_LIMIT)
            continue;
        const struct axis *axis = series_axis(cell);
        struct cell task =
            without(*cell, axes_with_role(ROLE_CONTENDER) | (axis ? axis_bit(axis) : 0));
        APPEND(members, (struct member){*each, axis, task, without(task, pooled)});
    }
    SORT(members, order_members);

    struct series_list all = {0};
    FOR_EACH (member, members) {
        if (member == members.items || order_series(member - 1, member) != 0)
            APPEND(all, (struct series){.task = without(member->measurement->cell,
                                                        axes_with_role(ROLE_CONTENDER)),
                                        .axis = member->axis});
        add_member(&LAST(all), member);
    }
    struct cells cells = {0};
    FOR_EACH (series, all) {
        SORT(series->values, order_doubles);
        FOR_EACH (line, series->lines) {
            line->points = NEW(struct point, series->values.count);
            for (size_t i = 0; i < series->values.count; i++)
                line->points[i] =
                    find_point(results, series, line, series->values.items[i], &cells);
        }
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
            narrow.lines.items[j].points[narrow.values.count] = lines[j]->points[i];
        APPEND(narrow.values, series->values.items[i]);
    }
    return narrow;
}

struct series narrow_series(const struct series *series,
                            bool (*admits)(const struct line *line, const void *data),
                            const void *data) {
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
    size_t index = 0;
    while (index < series->values.count && series->values.items[index] != value)
        index++;
    return index;
}

struct estimate ratio_at(const struct line *first, const struct line *second, size_t index) {
    return estimate_ratio(first->points[index].samples, second->points[index].samples);
}

const struct line *fastest_at(const struct series *series, size_t index,
                              const struct line *except) {
    const struct line *fastest = NULL;
    FOR_EACH (line, series->lines)
        if (line != except && has_point(line, index) &&
            (!fastest || line->points[index].time.value < fastest->points[index].time.value))
            fastest = line;
    return fastest;
}
