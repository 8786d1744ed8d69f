/* The table of peers: each line is one job, with topkp, its peers and its limit measured together.
 */
#ifndef HARNESS_RACE_H
#define HARNESS_RACE_H

#include "harness/measure/grid.h"

#include <stdio.h>

/* Our scalar heap is what some engines do, so it also runs as a peer. */
#define HEAP_KERNEL "partial_sort"

enum { MAX_RACERS = 20 };

struct race {
    /* Ours, the read, the job's own limit, then the peers and the yardstick where there is one. */
    struct measurement racers[MAX_RACERS];
    size_t count;
    double target; /* how many times faster than the best peer ours is meant to be; 0 if none */
    /* A second target: ours takes at most `bound` times the time of something else. */
    const char *yardstick; /* NULL if there is none */
    size_t yardstick_racer;
    double bound;
};

enum { RACER_OURS, RACER_READ, RACER_LIMIT, FIRST_OTHER_RACER };

struct races {
    struct race *lines;
    size_t count;
};

/* The headline jobs, or what the bench's options make of them. The caller frees `lines`. */
bool races_run(struct bench *bench, struct effort effort, struct races *races,
               struct failure *failure);

/* With `each_peer`, a second table gives every peer, not only each library's best. */
bool print_races(const struct races *races, const struct machine *machine, bool each_peer,
                 FILE *stream, struct failure *failure);

/* NULL if memory runs out. */
json_t *races_to_json(const struct races *races, const struct machine *machine);

#endif
