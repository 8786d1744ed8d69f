/* Order statistics, which a few disturbed timings do not move. */
#ifndef HARNESS_QUANTILES_H
#define HARNESS_QUANTILES_H

#include "harness/util/memory.h"

/* For qsort. */
int order_doubles(const void *left, const void *right);

/* Sorts the numbers, of which there is at least one, and interpolates between them. */
double quantile(struct numbers numbers, double fraction);

#endif
