/* Summaries of timings. All rest on order statistics, so that a few disturbed samples move nothing
 * and no distribution is assumed. */
#ifndef HARNESS_STATISTICS_H
#define HARNESS_STATISTICS_H

#include <stddef.h>

#define MAX_SAMPLES 1024

/* Two builds of the same code differ by about this much, so a smaller difference is a tie whatever
 * the intervals say. */
#define TIE_MARGIN 0.05

/* Repeated timings of one thing: 1 to MAX_SAMPLES positive values, in any order and any unit. */
struct samples {
    const double *values;
    size_t count;
};

/* An estimate and its 95% confidence interval. */
struct estimate {
    double value, low, high;
};

struct summary {
    double median;
    double lower_quartile, upper_quartile;
    double spread; /* the quartiles' distance as a fraction of the median */
    double tail;   /* the 95th percentile */
};

struct summary summarize(struct samples samples);

/* Below six samples the interval is their whole range, and its confidence less than 95%. */
struct estimate estimate_median(struct samples samples);

/* The ratio of two medians. As a speed-up, `numerator` is the baseline. */
struct estimate estimate_ratio(struct samples numerator, struct samples denominator);

/* The median of the ratios of samples taken side by side, in which drift cancels. The counts are
 * equal. */
struct estimate estimate_paired_ratio(struct samples numerator, struct samples denominator);

enum verdict { FIRST_IS_FASTER = -1, TIE = 0, SECOND_IS_FASTER = 1 };

/* Judges first's time over second's. A difference is real when the interval leaves out 1 and the
 * estimate is beyond TIE_MARGIN. */
enum verdict judge_ratio(struct estimate ratio);

/* For one ratio among many, of which some will stray: the whole interval is beyond TIE_MARGIN. */
enum verdict judge_strictly(struct estimate ratio);

#endif
