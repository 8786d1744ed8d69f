/* Which cells a sweep measures, and for how long. */
#ifndef HARNESS_PLAN_H
#define HARNESS_PLAN_H

#include "harness/measure/grid.h"

enum depth { DEPTH_QUICK, DEPTH_DEFAULT, DEPTH_FULL };

struct effort plan_effort(enum depth depth);

/* Whether the options narrow the sweep to one cross product. */
bool plan_is_custom(const struct axes *axes);

/* Fills the grid, limits included, and orders it. */
bool plan_sweep(struct grid *grid, const struct bench *bench, enum depth depth,
                struct failure *failure);

#endif
