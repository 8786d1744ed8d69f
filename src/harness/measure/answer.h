/* Checks a contender's answer against the float64 reference. */
#ifndef HARNESS_ANSWER_H
#define HARNESS_ANSWER_H

#include "harness/measure/contender.h"

/* Overwrites the room for the answer, so that no contender passes on another's. */
void spoil_answer(const struct call *call);

/* Judges the call that the contender has just run. NULL if it was right, else what was wrong. What
 * the reference expects is kept for the next contender at the same task. */
const char *find_fault(const struct contender *contender, void *state, struct call *call);

#endif
