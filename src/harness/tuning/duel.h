/* Measures two contenders along k or p, more finely where they cross. */
#ifndef HARNESS_DUEL_H
#define HARNESS_DUEL_H

#include "harness/measure/bench.h"

#include <jansson.h>

/* Fewer than six samples cannot give a 95% interval for a median. */
enum { MIN_PROCESSES = 6, USUAL_PROCESSES = 9, MAX_PROCESSES = 64 };

struct duel_request {
    int argc; /* the command line, to start workers with */
    const char **argv;
    const char *names[2]; /* each a contender, or CONTENDER:ISA */
    size_t processes;
    double against; /* a threshold to price, or NAN */
};

/* One duel for each vocabulary and distribution of the bench's axes. The result is what
 * `topkp crossover --json` prints; NULL on failure. */
json_t *fight_duels(struct bench *bench, const struct duel_request *request,
                    struct failure *failure);

#endif
