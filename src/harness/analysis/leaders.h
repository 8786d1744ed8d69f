/* Divides the range of k or p among several rivals, so that least time is lost. */
#ifndef HARNESS_LEADERS_H
#define HARNESS_LEADERS_H

#include "harness/analysis/crossover.h"

struct timetable {
    tkp_slot slot;
    const double *values; /* of k or p, rising; at most MAX_DUEL_POINTS */
    size_t count;
    size_t rival_count;
    const double *times; /* [count][rival_count]; INFINITY where a rival was not timed */
};

/* A stretch that one rival leads. */
struct span {
    size_t rival;
    size_t first, last; /* its measured points */
    double up_to;       /* the last value that it keeps, interpolated towards the next span */
};

/* Fills `spans`, which has room for one a point, and returns their number. A switch is made only
 * if it gains more than a tie, so noise does not chop the range up. Every point has a time. */
size_t choose_spans(const struct timetable *table, struct span *spans);

/* The rival whose span holds `value`; the first and last spans are open-ended. */
size_t rival_at(const struct span *spans, size_t count, double value);

/* A rival's extra time at a point, as a fraction of the fastest's. */
double loss_at(const struct timetable *table, size_t point, size_t rival);

#endif
