#include "harness/analysis/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct sorted {
    double values[MAX_SAMPLES];
    size_t count;
};

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static void sort_samples(struct samples samples, struct sorted *sorted) {
    sorted->count = samples.count < MAX_SAMPLES ? samples.count : MAX_SAMPLES;
    memcpy(sorted->values, samples.values, sorted->count * sizeof(double));
    qsort(sorted->values, sorted->count, sizeof(double), ascending);
}

static double quantile(const struct sorted *sorted, double fraction) {
    double place = fraction * (double)(sorted->count - 1);
    double below = sorted->values[(size_t)floor(place)];
    double above = sorted->values[(size_t)ceil(place)];
    return below + (above - below) * (place - floor(place));
}

struct summary summarize(struct samples samples) {
    struct sorted sorted;
    sort_samples(samples, &sorted);
    struct summary summary = {.median = quantile(&sorted, 0.5),
                              .lower_quartile = quantile(&sorted, 0.25),
                              .upper_quartile = quantile(&sorted, 0.75),
                              .tail = quantile(&sorted, 0.95)};
    summary.spread = (summary.upper_quartile - summary.lower_quartile) / summary.median;
    return summary;
}

/* The number of samples below the true median is binomial. This is how many may be dropped from
 * each end while the chance that the median lies beyond that end stays under 2.5%. */
static size_t droppable(size_t count) {
    double term = ldexp(1, -(int)count);
    double chance = term;
    for (size_t dropped = 0;; dropped++) {
        term *= (double)(count - dropped) / (double)(dropped + 1);
        chance += term;
        if (chance > 0.025)
            return dropped;
    }
}

struct estimate estimate_median(struct samples samples) {
    struct sorted sorted;
    sort_samples(samples, &sorted);
    size_t dropped = droppable(sorted.count);
    return (struct estimate){quantile(&sorted, 0.5), sorted.values[dropped],
                             sorted.values[sorted.count - 1 - dropped]};
}

/* The two medians are independent, so on a log scale their errors add in quadrature. */
struct estimate estimate_ratio(struct samples numerator, struct samples denominator) {
    struct estimate top = estimate_median(numerator);
    struct estimate bottom = estimate_median(denominator);
    double ratio = top.value / bottom.value;
    double down = hypot(log(top.value / top.low), log(bottom.high / bottom.value));
    double up = hypot(log(top.high / top.value), log(bottom.value / bottom.low));
    return (struct estimate){ratio, ratio * exp(-down), ratio * exp(up)};
}

struct estimate estimate_paired_ratio(struct samples numerator, struct samples denominator) {
    double ratios[MAX_SAMPLES];
    size_t count = numerator.count < MAX_SAMPLES ? numerator.count : MAX_SAMPLES;
    for (size_t i = 0; i < count; i++)
        ratios[i] = numerator.values[i] / denominator.values[i];
    return estimate_median((struct samples){ratios, count});
}

enum verdict judge_ratio(struct estimate ratio) {
    if (ratio.low > 1 && ratio.value > 1 + TIE_MARGIN)
        return SECOND_IS_FASTER;
    if (ratio.high < 1 && ratio.value < 1 / (1 + TIE_MARGIN))
        return FIRST_IS_FASTER;
    return TIE;
}

enum verdict judge_strictly(struct estimate ratio) {
    if (ratio.high < 1 / (1 + TIE_MARGIN))
        return FIRST_IS_FASTER;
    return ratio.low > 1 + TIE_MARGIN ? SECOND_IS_FASTER : TIE;
}
