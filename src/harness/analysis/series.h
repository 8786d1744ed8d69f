/* Groups a sweep's cells into series: the same rows and job, over contenders and along k or p. */
#ifndef HARNESS_SERIES_H
#define HARNESS_SERIES_H

#include "harness/analysis/crossover.h"
#include "harness/analysis/naming.h"
#include "harness/results/results.h"

enum { MAX_LINES = 1024 };

/* One contender's cells. */
struct line {
    struct label name;
    enum contender_kind kind;
    const struct measurement *at[MAX_DUEL_POINTS]; /* by the series' values; NULL for a gap */
};

struct series {
    const struct cell *task; /* its first cell */
    size_t value_count, line_count;
    double values[MAX_DUEL_POINTS];
    struct line lines[MAX_LINES];
};

/* A cell's place along its series. */
struct place {
    const char *axis; /* "k", "p", or "" for a job that has neither */
    tkp_slot slot;
    double value;
};

struct place place_of(const struct cell *cell);

/* A sweep's cells, ordered so that those of a series are together, by rising k or p. */
struct cell_index {
    const struct measurement **items; /* the caller frees the array */
    size_t count;
};

bool index_cells(const struct results *results, struct cell_index *index, struct failure *failure);

/* NULL if there is none. */
const struct measurement *index_find(const struct cell_index *index, const struct cell *cell);

/* Fills `series` with the timed cells of the one that starts at `*next`, and steps past it. */
bool read_series(const struct cell_index *index, size_t *next, struct series *series,
                 struct failure *failure);

/* NULL if there is none. */
const struct line *find_line(const struct series *series, const char *name);

struct samples samples_of(const struct measurement *item);

#endif
