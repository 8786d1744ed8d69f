/* Who wins where within one series. Only the library's kernels compete; "auto" and the peers are
 * set beside the winner. Each result is a JSON array, or NULL if memory runs out. */
#ifndef HARNESS_STANDINGS_H
#define HARNESS_STANDINGS_H

#include "harness/analysis/series.h"

/* The winner at each value. `limit` is the time of the job's bare pass, or 0 if unknown. */
json_t *list_winners(const struct series *series, double limit);

/* {"ranges": the kernel to use along k or p, "crossovers": between those, and between the two sides
 * of llama.cpp's rule}. */
json_t *list_switches(const struct series *series);

#endif
