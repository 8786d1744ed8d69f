/* The values of k or p at which a search starts. */
#ifndef HARNESS_VALUES_H
#define HARNESS_VALUES_H

#include "harness/measure/bench.h"

/* Fills `grid` with the typed values and, between the lowest and highest, the usual ones: each
 * doubling of k, and the common p. With none typed, it covers the whole range. Every k is below
 * `vocab`, so the grid may be empty. `stride` 2 takes every second usual value. */
void fill_grid(tkp_slot slot, size_t vocab, const struct number_list *typed, size_t stride,
               struct number_list *grid);

/* The slot that a job's kernel fills; wrong usage for a job that has no choice of kernel. */
bool slot_of_job(enum job job, tkp_slot *slot, struct failure *failure);

void cell_set_value(struct cell *cell, tkp_slot slot, double value);

#endif
