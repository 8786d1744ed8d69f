/* Measures a few cells on the same rows, in workers. Only schedule.c needs this. */
#ifndef HARNESS_ROUNDS_H
#define HARNESS_ROUNDS_H

#include "harness/measure/repetition.h"
#include "harness/measure/schedule.h"

/* Whether two cells will be compared, and so must be timed one after the other. */
bool take_turns(const struct cell *a, const struct cell *b);

/* The time that a repetition spends on flushes, if one takes this long. */
double flushing_seconds(double flush_seconds, struct effort effort);

/* The cells that take turns are neighbours. They get all their samples, or on failure none. */
bool measure_portion(struct results *results, struct measurements portion, struct effort effort,
                     int64_t first_round, struct failure *failure);

#endif
