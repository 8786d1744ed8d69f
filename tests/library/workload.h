/* A batch whose rows differ in every way, and all the operations run on it. */
#ifndef TESTS_LIBRARY_WORKLOAD_H
#define TESTS_LIBRARY_WORKLOAD_H

#include "support.h"

enum operation_name {
    TOP_K,
    APPLY,
    SAMPLE,
    LOGPROBS,
    CANDIDATES,
    SOFTMAX,
    CUMSUM,
    OPERATION_COUNT
};

struct workload {
    tkp_batch batch;
    tkp_params *params;
    int64_t *k;
    double *uniforms;
    size_t setting_count; /* of `params` and `k`: 1, or one a row */
    size_t width;         /* of top_k, log-probabilities and candidates */
    ptrdiff_t out_stride;
    tkp_logprobs_of logprobs_of;
    int32_t *wanted; /* how many log-probabilities each row lists */
};

/* The outputs of any one operation. They point into `block`, which starts as GUARD_FILL. */
struct outputs {
    tkp_status *row_status;
    int32_t *ids, *counts, *kept, *tokens;
    float *probabilities, *drawn;
    void *values, *rows;
    void *block;
    size_t size;
};

/* Good and bad rows, some with edits, at a stride of either sign with 99 between them. Lives in
 * scratch memory. */
struct workload make_workload(struct rng *rng, size_t rows, size_t vocab);

/* Good, contiguous float32 rows with ordinary parameters for each. */
struct workload plain_workload(size_t rows, size_t vocab);

struct outputs make_outputs(const struct workload *workload);

/* Neither of these allocates or asserts, so any thread or child process may call them. */
tkp_status run_operation(enum operation_name operation, tkp_context *context,
                         const struct workload *workload, const struct outputs *outputs,
                         tkp_error *error);
bool same_outputs(const struct outputs *one, const struct outputs *other);

/* The outputs that one call for each row gives. */
struct outputs run_row_by_row(enum operation_name operation, tkp_context *context,
                              const struct workload *workload);

#endif
