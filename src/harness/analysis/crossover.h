/* Where one contender overtakes another along k or p. Times between measured points are
 * interpolated, and totals are taken over the axis of axis.h, so extra points near a crossing
 * sharpen it without giving it more weight. */
#ifndef HARNESS_CROSSOVER_H
#define HARNESS_CROSSOVER_H

#include "harness/analysis/statistics.h"

#include <topkp.h>

#define MAX_DUEL_POINTS 256

struct duel_point {
    double value; /* k or p */
    struct samples first, second;
};

struct duel {
    tkp_slot slot;
    const struct duel_point *points; /* 1 to MAX_DUEL_POINTS, in rising order of value */
    size_t count;
    bool is_paired; /* at each point, sample i of both was taken side by side */
};

struct crossing {
    struct estimate at;       /* rounded by axis_round(), the interval outwards */
    double tie_low, tie_high; /* the band in which neither is really faster */
    enum verdict above;       /* who is faster after the crossing */
};

struct crossover {
    /* Each change from a real lead for one to a real lead for the other, in rising order. */
    struct crossing crossings[MAX_DUEL_POINTS];
    size_t crossing_count;
    /* The one switch that loses least total time. It is crossings[chosen] if `has_threshold`. */
    bool has_threshold;
    size_t chosen;
    /* Without a threshold: the one to use throughout, or TIE if neither ever leads. */
    enum verdict overall;
};

void find_crossover(const struct duel *duel, struct crossover *crossover);

/* First's time over second's at one point. */
struct estimate duel_ratio(const struct duel *duel, size_t point);

/* Extra time as a fraction of the faster contender's. */
struct switch_cost {
    double mean; /* over the measured range */
    double worst, worst_at;
};

/* The cost of using `above` past `threshold`, and the other contender up to it. */
struct switch_cost cost_of_switch(const struct duel *duel, double threshold, enum verdict above);

#endif
