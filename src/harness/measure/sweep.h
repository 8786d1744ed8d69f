/* Runs a sweep into a folder, so that whatever stops it, the finished cells are kept. */
#ifndef HARNESS_SWEEP_H
#define HARNESS_SWEEP_H

#include "harness/measure/grid.h"
#include "harness/results/results.h"

/* This machine, build and moment, with no cells. Wrong usage if the command is too long to keep. */
bool describe_run(struct results *results, const struct bench *bench, int argc, const char **argv,
                  struct failure *failure);

/* Refuses what another machine, build or seed measured; else puts its cells into the grid. */
bool sweep_resume(const struct results *earlier, const struct results *now, struct grid *grid,
                  struct failure *failure);

/* Measures the pending cells, and saves as it goes. `results` then points into the grid. */
bool sweep_run(struct bench *bench, struct effort effort, struct grid *grid,
               struct results *results, const char *folder, struct failure *failure);

#endif
