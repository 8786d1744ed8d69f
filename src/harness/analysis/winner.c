#include "harness/analysis/winner.h"

#include <math.h>

/* The index of the lowest median, leaving out `skipped`; `skipped` itself if it is the only one. */
static size_t fastest(const struct samples *contenders, size_t count, size_t skipped) {
    size_t best = skipped;
    double best_time = INFINITY;
    for (size_t i = 0; i < count; i++) {
        double time = summarize(contenders[i]).median;
        if (i != skipped && time < best_time) {
            best = i;
            best_time = time;
        }
    }
    return best;
}

struct winner pick_winner(const struct samples *contenders, size_t count) {
    struct winner winner = {.best = fastest(contenders, count, count)};
    winner.runner_up = fastest(contenders, count, winner.best);
    winner.lead = estimate_ratio(contenders[winner.runner_up], contenders[winner.best]);
    winner.is_tie = count > 1 && judge_ratio(winner.lead) == TIE;
    return winner;
}
