/* Rows made to trip a sampler: a shape, scaled and shifted, then spoiled in a way or two. */
#ifndef REFERENCE_ROWS_H
#define REFERENCE_ROWS_H

#include "reference/check/rng.h"

#include <topkp.h>

struct row_recipe {
    const char *shape;
    double scale, centre;
    const char *twists[2];
};

/* Fills `row` and says how. About one row in thirty is bad. */
struct row_recipe make_row(struct rng *rng, void *row, tkp_dtype dtype, size_t vocab);

#endif
