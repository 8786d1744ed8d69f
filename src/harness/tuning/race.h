/* Times the tuner's candidates against each other, spending effort only on the close ones. */
#ifndef HARNESS_TUNING_RACE_H
#define HARNESS_TUNING_RACE_H

#include "harness/tuning/deployment.h"

#include <jansson.h>

typedef uint64_t candidate_set; /* a bit for each index */

#define CANDIDATE(index) ((candidate_set)1 << (index))

struct track {
    struct bench *bench;
    const char *best_isa; /* of those allowed */
    size_t candidate_count;
    struct candidate candidates[MAX_CANDIDATES];
    candidate_set able[SLOT_COUNT]; /* those with code for the slot */
    candidate_set allowed;          /* by --kernel */
    candidate_set barred;           /* a kernel that gave a wrong answer, under every set */
    json_t *faults;                 /* {"kernel", "cell", "fault"} for each of those kernels */
    size_t finals, measured_again, still_noisy;
};

/* The caller releases `faults`, also after a failure. */
bool track_open(struct track *track, struct bench *bench, struct failure *failure);

/* The candidate that runs this kernel under `isa`, or else under any; 0 if there is none. */
candidate_set find_candidate(const struct track *track, const char *kernel, const char *isa);

/* One value of k or p. */
struct heat {
    double value;
    candidate_set entrants;
    candidate_set favourites; /* further entrants, which no single timing may put out */
    /* The geometric mean over the mix, so that every kind of row counts alike; INFINITY for those
     * that did not run. */
    double times[MAX_CANDIDATES];
    /* On the kind of row that suits it least: its extra time over the fastest allowed. */
    double worst_losses[MAX_CANDIDATES];
};

/* `is_open` says that the entrants may include very slow ones, to be weeded out on a few rows. */
bool run_heats(struct track *track, const struct mix *mix, struct heat *heats, size_t count,
               bool is_open, struct failure *failure);

/* Those that a measured sheet shows to have a chance at `value` in rows of `vocab` logits. */
candidate_set likely_entrants(const struct sheet *guide, size_t vocab, double value);

/* How steady the timings were. NULL if memory runs out. */
json_t *describe_noise(const struct track *track);

#endif
