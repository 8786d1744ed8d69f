/* How steady the machine was while it measured. */
#ifndef HARNESS_STEADINESS_H
#define HARNESS_STEADINESS_H

#include "harness/model/results.h"

enum machine_state {
    MACHINE_STEADY,
    MACHINE_BUSY, /* other work took over 5% of the timed core, yet the repetitions agree */
    MACHINE_NOISY /* a typical cell's repetitions spread by over 10% */
};

/* "steady", "busy", "noisy" */
extern const char *const machine_state_names[];

struct steadiness {
    enum machine_state state;
    double spread;          /* of the median cell */
    bool knows_preemption;  /* false for results of format 1, which leaves the next two at 0 */
    double lost_share;      /* of the timed core's time, that went to other work */
    double preempted_share; /* of the calls; these were taken again */
};

struct steadiness steadiness_of(const struct results *results);

#endif
