/* Cross products of axes, from options or from a command's own plan. */
#ifndef HARNESS_GRID_H
#define HARNESS_GRID_H

#include "harness/model/axis.h"
#include "harness/util/failure.h"

/* An axis with no values is left open. */
struct grid {
    struct values along[AXIS_COUNT];
};

/* A grid as the text of its options, with NULL for an open axis. */
struct grid_text {
    const char *along[AXIS_COUNT];
};

/* Adds to an axis what its option would, groups such as "kernels" or "real" included. */
bool add_to_grid(struct grid *grid, const struct axis *axis, const char *text,
                 struct failure *failure);

/* The jobs that a grid asks for: its own, else those that its other axes imply. 0 for none. */
unsigned requested_jobs(const struct grid *grid);

/* Adds the cells of `planned`, with each axis that `given` has in place of the plan's, and the
 * job's usual value on the open ones. Jobs are not replaced: `given` only picks among the plan's. A
 * k past the vocabulary is left out, and so is an entropy that a distribution lacks. */
bool add_cells(struct cells *cells, const struct grid_text *planned, const struct grid *given,
               struct failure *failure);

/* Those that their contenders have code for. */
struct cells supported_cells(struct cells cells);

/* Wrong usage if there are no cells or too many, or if an axis that was given reached none. */
bool check_plan(struct cells cells, const struct grid *given, struct failure *failure);

/* Adds a bare read of every kind of row among the cells, and each job's own limit. */
void add_limit_cells(struct cells *cells);

#endif
