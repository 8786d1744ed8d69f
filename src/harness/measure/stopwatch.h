/* Times one call, and sees whether the thread lost its CPU meanwhile. */
#ifndef HARNESS_STOPWATCH_H
#define HARNESS_STOPWATCH_H

#include "harness/measure/contender.h"

struct timing {
    double seconds; /* without the clock's own cost */
    bool succeeded;
    bool was_preempted; /* so `seconds` is no sample */
};

/* Once in each worker, before it times anything. */
void start_stopwatch(void);

struct timing time_call(const struct contender *contender, void *state, struct call *call);

/* The CPU time that this thread has had. */
double cpu_seconds(void);

#endif
