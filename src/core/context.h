#ifndef TKP_CONTEXT_H
#define TKP_CONTEXT_H

#include "core/choice.h"

#include <sys/types.h>

/* An everyday call needs nothing outside this but the row. */
struct tkp_context {
    size_t capacity; /* the largest vocabulary that the jobs can take */
    size_t threads;
    size_t size; /* with the choices */
    size_t max_vocab;
    const struct isa *isa;
    struct bucket_scale buckets;
    bool owns_memory;
    void *workspace; /* the other threads' jobs, and then the long arrays of all */
    struct pthreadpool *pool;
    pid_t pool_process;    /* a forked child has the pool but not its threads */
    struct primitives ops; /* a copy of the instruction set's */
    struct job job;        /* the calling thread's */
    struct choice choices[];
};

static inline struct job *job_of_thread(tkp_context *context, size_t thread) {
    return thread == 0 ? &context->job : (struct job *)context->workspace + (thread - 1);
}

tkp_status tkp_grow_workspace(tkp_context *context, size_t vocab, tkp_error *error);

/* Makes sure that each thread's job can take this vocabulary. */
static inline tkp_status reserve(tkp_context *context, size_t vocab, tkp_error *error) {
    return USUALLY(vocab <= context->capacity) ? TKP_OK : tkp_grow_workspace(context, vocab, error);
}

#endif
