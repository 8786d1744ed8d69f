#include "harness/analysis/steadiness.h"

#include "harness/util/quantiles.h"

const char *const machine_state_names[] = {"steady", "busy", "noisy"};

static const double busy_share = 0.05;
static const double noisy_spread = 0.10;

struct steadiness steadiness_of(const struct results *results) {
    const struct interference *interference = &results->interference;
    struct steadiness steadiness = {.knows_preemption =
                                        interference->calls > 0 && interference->seconds > 0};
    struct numbers spreads = {0};
    FOR_EACH (measurement, results->measurements)
        if ((*measurement)->samples.count > 1 || (*measurement)->spread > 0)
            APPEND(spreads, (*measurement)->spread);
    if (spreads.count > 0)
        steadiness.spread = quantile(spreads, 0.5);
    if (steadiness.knows_preemption) {
        steadiness.lost_share = MIN(interference->lost_seconds / interference->seconds, 1);
        steadiness.preempted_share =
            (double)interference->preempted_calls / (double)interference->calls;
    }
    steadiness.state = steadiness.spread > noisy_spread     ? MACHINE_NOISY
                       : steadiness.lost_share > busy_share ? MACHINE_BUSY
                                                            : MACHINE_STEADY;
    return steadiness;
}
