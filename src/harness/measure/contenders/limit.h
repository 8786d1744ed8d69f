/* The least that a job can cost: bare passes over a row, to time beside the kernels. */
#ifndef HARNESS_LIMIT_H
#define HARNESS_LIMIT_H

#include "harness/measure/contender.h"

void add_limits(struct contenders *contenders);

#endif
