/* The one way in which commands measure: the planned cells, then new values around each threshold,
 * then whatever is still inconclusive, for as long as time allows. */
#ifndef HARNESS_SEARCH_H
#define HARNESS_SEARCH_H

#include "harness/analysis/series.h"
#include "harness/measure/schedule.h"

/* Each holds cells that must be measured again together. */
struct doubts {
    LIST_OF(struct cells);
};

struct search {
    struct effort effort;
    bool weeds_out; /* the planned cells get one repetition, and only the close ones the rest */
    /* Optional: the series whose lines are being compared. */
    struct series_list (*contests)(const struct results *results, const void *data);
    /* Optional: adds what else is inconclusive. */
    void (*add_doubts)(struct doubts *doubts, const struct results *results, const void *data);
    const void *data;
    int new_values;  /* around each threshold, in each of two passes; 0 for none */
    double patience; /* the time for measuring again, as a multiple of all before it */
};

/* Cells that already have times are not measured anew. */
bool run_search(struct bench *bench, struct cells cells, const struct search *search,
                struct range progress, struct failure *failure);

/* `second` may be NULL. */
void add_doubt(struct doubts *doubts, const struct measurement *first,
               const struct measurement *second);

/* The values of k or p at which a search starts: the typed ones and, between the lowest and
 * highest, each doubling of k or the common values of p. With none typed, they cover the whole
 * range. Every k is below `vocab`, so there may be none. `stride` 2 takes every second usual value.
 */
struct values starting_values(const struct axis *axis, int64_t vocab, struct values typed,
                              size_t stride);

/* Adds the cell at each of the values. */
void add_along(struct cells *cells, struct cell cell, const struct axis *axis,
               struct values values);

/* The axis that a job's kernel is chosen by; NULL, and wrong usage, for a job without one. */
const struct axis *axis_to_search(enum job job, struct failure *failure);

#endif
