/* A list of distinct cells, built from cross products of axes. */
#ifndef HARNESS_GRID_H
#define HARNESS_GRID_H

#include "harness/measure/bench.h"

#include <jansson.h>

/* Start it zeroed. */
struct grid {
    struct measurement *items;
    size_t count, capacity;
    json_t *names; /* the set of the cells' names */
};

/* One cross product, as the text of its options. An axis left NULL has cell_default()'s value. */
struct block {
    const char *values[OPTION_COUNT];
};

/* Adds the item, unless the grid has its cell already. */
bool grid_put(struct grid *grid, const struct measurement *item, struct failure *failure);

/* Likewise for a cell to measure, which is also left out if its contender has no code for it. */
bool grid_add(struct grid *grid, const struct cell *cell, struct failure *failure);

/* Adds the block's cells. An axis that the bench's options give replaces the block's; --job only
 * picks among the block's jobs. A k past the vocabulary is left out. */
bool grid_add_block(struct grid *grid, const struct bench *bench, const struct block *block,
                    struct failure *failure);

/* Wrong usage if the options left no cell. */
bool require_cells(const struct grid *grid, struct failure *failure);

void grid_free(struct grid *grid);

/* The jobs that the options ask for, as a bit for each: --job's, else those whose parameters are
 * given. 0 if they ask for none. */
unsigned requested_jobs(const struct axes *axes);

#endif
