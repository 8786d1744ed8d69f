/* The answers to the question in a crossover's results. */
#ifndef HARNESS_CROSSOVER_H
#define HARNESS_CROSSOVER_H

#include "harness/analysis/pairs.h"
#include "harness/analysis/settings.h"
#include "harness/analysis/steadiness.h"

/* "Use `below` up to the threshold, and `above` after it", and what that loses. */
struct priced_switch {
    const struct line *below, *above;
    double threshold;
    struct loss loss;
};

/* One task, and one setting of the two contenders. */
struct crossover {
    struct series series;       /* two lines: the first contender, then the second */
    struct cell setting;        /* the task, with the settings that the study gave the contenders */
    struct crossings crossings; /* every change of lead */
    /* The one switch that loses least, and its price; NULL if none pays. */
    const struct crossing *best;
    struct priced_switch best_price;
    /* Without one: FASTER or SLOWER says to use the first or the second throughout. */
    enum verdict overall;
    size_t inconclusive;                 /* values with that verdict */
    const struct priced_switch *against; /* NULL if no threshold was asked about */
};

struct study {
    const struct results *results;
    struct {
        LIST_OF(struct crossover);
    } crossovers;     /* by their settings, in rising order */
    axis_set varied;  /* the axes in which their settings differ */
    size_t processes; /* the fewest samples behind a point */
    struct best_settings best_settings;
    struct steadiness steadiness;
};

/* `pair` has two lines. `against` is a threshold to price, or negative. */
struct crossover find_crossover(struct series pair, double against);

/* It has no crossovers if the results hold no question. */
struct study study_crossovers(const struct results *results);

#endif
