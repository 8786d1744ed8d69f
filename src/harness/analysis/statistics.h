/* The one statistic behind every verdict. It rests on order statistics, so that a few disturbed
 * samples move nothing and no distribution is assumed. */
#ifndef HARNESS_STATISTICS_H
#define HARNESS_STATISTICS_H

#include "harness/model/measurement.h"

/* Two builds of the same code differ by about this much, so a smaller difference is no lead. */
#define TIE_MARGIN 0.05

/* An estimate and its 95% confidence interval. */
struct estimate {
    double value, low, high;
};

/* Of at least one positive number, which this sorts. Five give a confidence of 94%. Fewer say
 * nothing about their own scatter, so the interval then reaches half as far again on either side.
 */
struct estimate estimate_median(struct numbers numbers);

/* The median of first's time over second's, round by round, in which drift cancels. Samples that
 * share no round are paired in order. */
struct estimate estimate_ratio(struct samples first, struct samples second);

/* A weighted geometric mean, taken round by round over the rounds that all its parts have. Start it
 * zeroed. */
struct mean_of_samples {
    struct samples logs;
    double weight;
};

void add_to_mean(struct mean_of_samples *mean, struct samples part, double weight);
struct samples samples_of_mean(struct mean_of_samples mean);

/* What a ratio says about its first contender. */
enum verdict {
    VERDICT_FASTER,      /* by over TIE_MARGIN, and the interval leaves out 1 */
    VERDICT_SLOWER,      /* likewise */
    VERDICT_TIE,         /* the whole interval is within TIE_MARGIN */
    VERDICT_INCONCLUSIVE /* it needs more samples, or a quieter machine */
};

/* "faster", "slower", "tie", "inconclusive" */
extern const char *const verdict_names[];

enum verdict judge(struct estimate ratio);

#endif
