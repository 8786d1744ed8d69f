/* Which of several contenders is the fastest at one job. */
#ifndef HARNESS_WINNER_H
#define HARNESS_WINNER_H

#include "harness/analysis/statistics.h"

#include <stdbool.h>

struct winner {
    size_t best, runner_up; /* by median; the same index if there is one contender */
    struct estimate lead;   /* the runner-up's time over the best's */
    bool is_tie;            /* there is a runner-up, and the lead over it is not a real one */
};

/* `count` is at least 1. */
struct winner pick_winner(const struct samples *contenders, size_t count);

#endif
