/* Searches each vocabulary and dtype of a deployment, derives the rules, and then measures them on
 * rows and values that the search did not use. */
#ifndef HARNESS_TUNE_H
#define HARNESS_TUNE_H

#include "harness/measure/schedule.h"
#include "harness/plan/deployment.h"

/* A kernel that gives a wrong answer is no failure: the rules leave it out. */
bool tune(struct bench *bench, const struct tuning_plan *plan, struct tuning *tuning,
          struct failure *failure);

#endif
