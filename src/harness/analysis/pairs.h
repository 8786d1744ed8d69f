/* Finds the two contenders of a crossover's question among its results. */
#ifndef HARNESS_PAIRS_H
#define HARNESS_PAIRS_H

#include "harness/analysis/series.h"

/* A series of two lines for each task, and for each setting that the study gave the contenders. Its
 * `task` holds that setting. */
struct series_list pairs_in_question(const struct results *results);

/* The pair of contenders with these titles; it has no values if either is missing. */
struct series pair_named(const struct series *series, const char *first, const char *second);

#endif
