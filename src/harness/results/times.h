/* Measurements as they are, for a terminal and for --json. */
#ifndef HARNESS_TIMES_H
#define HARNESS_TIMES_H

#include "harness/results/results.h"
#include "harness/support/table.h"

/* A cell of a table: the median in microseconds, "wrong", or nothing if `item` is NULL. */
void add_time(struct table *table, const struct measurement *item);

/* A line for each task and a column for each contender. Cells of one task must be neighbours. */
bool print_times(const struct measurement *items, size_t count, FILE *stream,
                 struct failure *failure);

/* The cell with its median, spread and tail, or with its fault. NULL if memory runs out. */
json_t *measurement_to_json(const struct measurement *item);

#endif
