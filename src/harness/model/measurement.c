#include "harness/model/measurement.h"

#include "harness/util/quantiles.h"

const char *const contender_kind_names[] = {"kernel", "peer", "limit", "plugin", NULL};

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
