/* The cells that two sweeps share, each with its ratio and an interval that allows for the noise
 * between runs. */
#ifndef HARNESS_PAIRS_H
#define HARNESS_PAIRS_H

#include "harness/analysis/series.h"

struct pair {
    const struct measurement *before, *after;
    struct estimate ratio; /* after's time over before's, if both were timed */
};

struct pairs {
    struct pair *items; /* in the order of a cell_index; the caller frees them */
    size_t count;
    /* On a log scale: */
    double deviation; /* of a typical cell from run to run */
    double scatter;   /* how far the worst cell strays by chance */
    double drift;     /* how far the whole machine's speed moved */
};

bool pair_results(const struct results *before, const struct results *after, struct pairs *pairs,
                  struct failure *failure);

bool pair_is_timed(const struct pair *pair);

/* The median ratio of a contender's cells. Its interval allows for drift, for one deviation and,
 * below six cells, for scatter. `count` receives their number, which is 0 if there is no estimate.
 */
struct estimate typical_ratio(const struct pairs *pairs, const char *contender, size_t *count);

#endif
