#ifndef TKP_CONTEXT_H
#define TKP_CONTEXT_H

#include "core/choice.h"

#include <sys/types.h>

/* The code and data that every call touches, and what four kinds of call add, as in kernels/hot.h.
 */
struct footprint {
    struct memory_range always[9], list[3], top_p[3], edits[4], min_p;
};

struct tkp_context {
    size_t size; /* with the choices */
    size_t max_vocab;
    const struct isa *isa;
    const struct primitives *ops; /* its own */
    struct bucket_scale buckets;
    bool owns_memory;
    char *workspace; /* an equal, aligned share for each thread, which starts with its job */
    size_t share;
    size_t capacity; /* the largest vocabulary that the jobs can take */
    size_t threads;
    struct pthreadpool *pool;
    pid_t pool_process;           /* a forked child has the pool but not its threads */
    uint16_t first_choices[2][3]; /* by slot and dtype: where the scan can start */
    struct footprint footprint;
    struct choice choices[];
};

static inline struct job *job_of_thread(const tkp_context *context, size_t thread) {
    return (struct job *)(context->workspace + thread * context->share);
}

static inline const struct choice *first_choice(const tkp_context *context, tkp_slot slot,
                                                tkp_dtype dtype) {
    return context->choices + context->first_choices[slot][dtype];
}

tkp_status tkp_grow_workspace(tkp_context *context, size_t vocab, tkp_error *error);

/* Makes sure that each thread's job can take this vocabulary. */
static inline tkp_status reserve(tkp_context *context, size_t vocab, tkp_error *error) {
    return vocab <= context->capacity ? TKP_OK : tkp_grow_workspace(context, vocab, error);
}

#endif
