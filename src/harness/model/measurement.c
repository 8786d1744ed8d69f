#include "harness/model/measurement.h"

#include "harness/util/quantiles.h"

#include <math.h>

const char *const contender_kind_names[] = {"kernel", "peer", "limit", "plugin", NULL};

/* Reading the clock varies by about this many microseconds. */
static const double shortest_call = 0.02;

const struct measurement *fastest_measurement(struct measurements measurements) {
    const struct measurement *fastest = NULL;
    FOR_EACH (each, measurements)
        if (!is_timed(fastest) || (is_timed(*each) && (*each)->median < fastest->median))
            fastest = *each;
    return fastest;
}

double over_limit(double time, const struct measurement *limit) {
    return is_timed(limit) && limit->median * (double)limit->cell.batch >= shortest_call
               ? time / limit->median
               : NAN;
}

struct numbers times_of(struct samples samples) {
    struct numbers times = {NEW(double, samples.count), 0, samples.count};
    FOR_EACH (sample, samples)
        APPEND(times, sample->time);
    return times;
}

void summarize_samples(struct measurement *measurement) {
    struct numbers times = times_of(measurement->samples);
    measurement->median = quantile(times, 0.5);
    measurement->spread = (quantile(times, 0.75) - quantile(times, 0.25)) / measurement->median;
}
