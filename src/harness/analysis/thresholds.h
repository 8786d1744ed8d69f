/* The one threshold optimiser: it divides the range of k or p among contenders so that least is
 * lost. Times between measured values are interpolated, and totals are taken on the scale of
 * scale.h, so extra values near a threshold sharpen it without giving it more weight. */
#ifndef HARNESS_THRESHOLDS_H
#define HARNESS_THRESHOLDS_H

#include "harness/analysis/series.h"

/* A stretch of the range that one contender gets. */
struct stretch {
    const struct line *line;
    double up_to; /* the last value that it keeps: the threshold, or the end of the range */
};

/* In rising order. */
struct division {
    LIST_OF(struct stretch);
};

#define ANY_NUMBER SIZE_MAX

/* The best division into at most so many stretches; none, if that leaves a value with no timed
 * contender. A switch is made only where it gains more than a tie, so noise does not chop the range
 * up. The stretches point into the series. */
struct division divide_range(const struct series *series, size_t most_stretches);

/* `below` up to the threshold and `above` after it; `below` throughout if `above` is NULL. */
struct division divide_at(const struct series *series, const struct line *below, double threshold,
                          const struct line *above);

/* The contender for a value. The first and last stretches are open-ended. */
const struct line *line_for(struct division division, double value);

/* Where one stretch gives way to the next. */
struct crossing {
    const struct line *below, *above;
    struct estimate threshold; /* its interval runs for as long as their ratio's holds 1 */
    double tie_low, tie_high;  /* the band in which neither leads */
};

struct crossings {
    LIST_OF(struct crossing);
};

struct crossings crossings_of(const struct series *series, struct division division);

/* Extra time, as a fraction of the fastest contender's. */
struct loss {
    double mean; /* over the measured range */
    double worst, worst_at;
};

struct loss loss_of(const struct series *series, struct division division);

/* A line's loss at one of the series' values; INFINITY if it was not timed there. */
double loss_at(const struct series *series, const struct line *line, size_t index);

#endif
