/* Two sweeps, cell by cell. */
#ifndef HARNESS_COMPARISON_H
#define HARNESS_COMPARISON_H

#include "harness/results/results.h"

/* What `topkp compare --json` prints; NULL on failure. A regression is a cell or kernel of the
 * library that is now wrong, or surely slower by more than `tolerance`, a fraction. */
json_t *compare_results(const struct results *before, const struct results *after, double tolerance,
                        struct failure *failure);

/* Makes each cell's samples in `runs` the medians of its runs, so that its interval spans them.
 * `is_first` is true when `runs` is still a single sweep. A cell that either got wrong is wrong. */
bool add_run(struct results *runs, bool is_first, const struct results *another,
             struct failure *failure);

#endif
