/* A series is one task along k or p, with a line for each contender. */
#ifndef HARNESS_SERIES_H
#define HARNESS_SERIES_H

#include "harness/analysis/statistics.h"
#include "harness/model/axis.h"
#include "harness/model/results.h"
#include "harness/util/failure.h"

struct point {
    struct samples samples; /* none where the contender was not timed */
    struct estimate time;
};

struct line {
    struct cell cell; /* only the contender and its settings count */
    const char *name; /* contender_title() */
    enum contender_kind kind;
    struct point *points; /* one for each of the series' values */
};

struct series {
    struct cell task;        /* any of its cells, with the usual contender */
    struct cells tasks;      /* that task alone, unless several were pooled */
    const struct axis *axis; /* k or p; NULL for a job with neither, which has the one value 1 */
    struct numbers values;   /* rising */
    struct {
        LIST_OF(struct line);
    } lines; /* by contender, then by settings */
};

struct series_list {
    LIST_OF(struct series);
};

/* The axis that a cell's series runs along: k, else p, else NULL. */
const struct axis *series_axis(const struct cell *cell);

/* The cell's value on that axis; 1 if there is none. */
double series_value(const struct cell *cell);

/* The axes that say what is done to which rows, less that one. */
axis_set task_axes(const struct cell *cell);

/* Each line has a point for each value of its series, timed or not. This refuses results in which
 * so many contenders were timed at different values that those would not fit in memory. */
bool check_series_fit(const struct results *results, struct failure *failure);

/* Groups the timed cells, limits aside. Tasks that differ only in the `pooled` axes share a series,
 * whose samples are their geometric means, so that each task counts alike. */
struct series_list collect_series(const struct results *results, axis_set pooled);

typedef bool line_test(const struct line *line, const void *data);

/* The series of only the lines that `admits`, at the values where any of them was timed. */
struct series narrow_series(const struct series *series, line_test *admits, const void *data);

/* The series of two lines in this order, at the values where both were timed. */
struct series pair_series(const struct series *series, const struct line *first,
                          const struct line *second);

/* By its title; NULL if there is none. */
const struct line *find_line(const struct series *series, const char *name);

/* The number of values, if this is not among them. */
size_t index_of_value(const struct series *series, double value);

/* NULL has no points. */
static inline bool has_point(const struct line *line, size_t index) {
    return line && line->points[index].samples.count > 0;
}

/* First's time over second's at a value where both were timed. */
struct estimate ratio_at(const struct line *first, const struct line *second, size_t index);

/* The line with the least time at a value, of all or of those that `admits`; NULL if none has one.
 */
const struct line *fastest_at(const struct series *series, size_t index);
const struct line *fastest_among(const struct series *series, size_t index, line_test *admits,
                                 const void *data);

/* The cell behind a line's point at any value, in a series of one task. */
struct cell cell_at(const struct series *series, const struct line *line, double value);

/* Adds the cells behind a line's point at any value: one for each of the series' tasks. */
void add_cells_at(struct cells *cells, const struct series *series, const struct line *line,
                  double value);

#endif
