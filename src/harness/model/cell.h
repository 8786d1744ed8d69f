/* A cell is one thing to time: a contender doing a job on a kind of row. It is a plain value, with
 * a member for each axis of axis_table.h. */
#ifndef HARNESS_CELL_H
#define HARNESS_CELL_H

#include "harness/util/memory.h"

#include <topkp.h>

enum job {
    JOB_TOP_K,   /* the best k, in rank order */
    JOB_TOP_P,   /* top-p, then a draw */
    JOB_CHAIN,   /* top-k, temperature and top-p, then a draw */
    JOB_REQUEST, /* logit biases and penalties, then the chain */
    JOB_MIN_P,   /* min-p, then a draw */
    JOB_DRAW,    /* a draw with no filter */
    JOB_APPLY,   /* top-k and top-p, written out as a masked row */
    JOB_SOFTMAX, /* the vector primitives */
    JOB_CUMSUM,
    JOB_LIMIT, /* a bare pass over the row; its contenders are "read", "exp" and "copy" */
    JOB_COUNT
};

/* Sets of jobs. */
#define JOB(name) (1U << JOB_##name)
#define DRAWING_JOBS (JOB(TOP_P) | JOB(CHAIN) | JOB(REQUEST) | JOB(MIN_P) | JOB(DRAW))

static inline bool job_is_in(enum job job, unsigned jobs) { return jobs >> job & 1U; }

enum cache_state {
    CACHE_WARM,  /* the contender has just run, and the row has just been written */
    CACHE_COLD,  /* nothing is cached, not even the row */
    CACHE_ENGINE /* as after a model's pass: only the row is cached */
};

/* Thresholds are chosen on one half of the rows and checked on the other. */
enum half { HALF_TUNING, HALF_VALIDATION, HALF_COUNT };

/* Each of these ends with NULL. */
extern const char *const job_names[], *const cache_state_names[], *const half_names[];

struct range {
    double low, high;
};

/* Names are never NULL, and live until the program ends. They may be users' text. */
struct cell {
#define AXIS(c_type, member, ...) c_type member;
#include "harness/model/axis_table.h"
#undef AXIS
};

struct cells {
    LIST_OF(struct cell);
};

/* The job with its usual parameters: "auto" on the best instruction set, and one warm float32 row
 * of 128,256 model-like logits. */
struct cell usual_cell(enum job job);

/* The name of the limit that a job's time is read against: "read", "exp" or "copy". */
const char *job_limit(enum job job);

/* That bare pass over the same rows as `cell`. */
struct cell limit_cell(const struct cell *cell, const char *limit);

/* The instruction set that the contender may use. */
const char *cell_isa(const struct cell *cell);

/* The filters and the temperature. */
tkp_params cell_params(const struct cell *cell);

/* Such as "top_k/radix/avx2/vocab:32000/k:40/dist:model", followed by each other axis that is off
 * its usual value. Equal cells, and only they, have equal names. */
const char *cell_name(const struct cell *cell);

/* For people: "top-k". */
const char *job_title(enum job job);

/* The contender with its settings, as it is typed: "bucket128:buckets=64", "radix:avx2". */
const char *contender_title(const struct cell *cell);

#endif
