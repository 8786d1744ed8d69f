/* A cell is one thing to time: a contender doing a job on a kind of row. It is a plain value. */
#ifndef HARNESS_CELL_H
#define HARNESS_CELL_H

#include <topkp.h>

enum job {
    JOB_TOP_K,   /* the best k, in rank order */
    JOB_TOP_P,   /* top-p, then a draw */
    JOB_CHAIN,   /* top-k, temperature and top-p, then a draw */
    JOB_MIN_P,   /* min-p, then a draw */
    JOB_DRAW,    /* a draw with no filter */
    JOB_APPLY,   /* top-k and top-p, written out as a masked row */
    JOB_SOFTMAX, /* the vector primitives */
    JOB_CUMSUM,
    JOB_LIMIT, /* a bare pass over the row; its contenders are "read", "exp" and "copy" */
    JOB_COUNT
};

enum contender_kind { CONTENDER_KERNEL, CONTENDER_PEER, CONTENDER_LIMIT };

enum cache_state { CACHE_WARM, CACHE_COLD, CACHE_STATE_COUNT };

/* Thresholds are chosen on one half of the rows and checked on the other. A generated
 * distribution has different seeds for the two. */
enum half { HALF_TUNING, HALF_VALIDATION, HALF_COUNT };

enum { CONTENDER_NAME_SIZE = 48, ISA_NAME_SIZE = 16, DIST_NAME_SIZE = 96, CELL_NAME_SIZE = 512 };

struct cell {
    enum job job;
    char contender[CONTENDER_NAME_SIZE]; /* a kernel, "auto", a peer or a limit */
    char isa[ISA_NAME_SIZE];             /* what it may use; scalar code runs under any */
    char dist[DIST_NAME_SIZE];           /* a user's file name can stand here: treat it as text */
    enum half half;
    size_t vocab;
    int64_t k;          /* 0 is off */
    double p;           /* 1 is off */
    double min_p;       /* 0 is off */
    double temperature; /* 1 is off */
    tkp_dtype dtype;
    size_t batch, threads;
    enum cache_state cache;
    size_t bucket_count; /* of bucket128 and llama_bucket */
    double bucket_low, bucket_high;
};

/* Each of these ends with NULL. */
extern const char *const job_names[];
extern const char *const cache_state_names[];
extern const char *const half_names[];

/* The position of `name` in such a list, or -1. */
int name_index(const char *const *names, const char *name);

/* The job with its usual parameters: "auto" on the best instruction set, one warm float32 row of
 * 128,256 model-like logits from the tuning half. */
struct cell cell_default(enum job job);

void cell_set_contender(struct cell *cell, const char *name);
void cell_set_isa(struct cell *cell, const char *name);
void cell_set_dist(struct cell *cell, const char *name);

/* The bare pass `limit` ("read", "exp" or "copy") over the same rows as `cell`. */
struct cell cell_limit(const struct cell *cell, const char *limit);

/* The limit that a job's time is read against. */
const char *job_limit(enum job job);

bool job_uses_k(enum job job);
bool job_uses_p(enum job job);
bool job_draws(enum job job);
bool cell_uses_buckets(const struct cell *cell);

tkp_params cell_params(const struct cell *cell);

/* Such as "top_k/radix/avx2/vocab:32000/k:40/dist:model", followed by each other axis that is off
 * its default. Equal cells, and only they, have equal names. */
void cell_name(const struct cell *cell, char name[CELL_NAME_SIZE]);

/* The name without the contender and its bucket parameters. */
void cell_task_name(const struct cell *cell, char name[CELL_NAME_SIZE]);

/* Whether the two run on the same rows. */
bool cell_same_rows(const struct cell *a, const struct cell *b);

bool cell_equal(const struct cell *a, const struct cell *b);

/* Equal but for the contender and its bucket parameters: their times can be compared. */
bool cell_same_task(const struct cell *a, const struct cell *b);

#endif
