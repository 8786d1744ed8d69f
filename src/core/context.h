#ifndef TKP_CONTEXT_H
#define TKP_CONTEXT_H

#include "core/choice.h"

#include <sys/types.h>

struct tkp_context {
    size_t size; /* with the choices */
    size_t max_vocab;
    const struct isa *isa;
    struct bucket_scale buckets;
    bool owns_memory;
    char *workspace; /* an equal, aligned share for each thread */
    size_t share;
    size_t threads;
    struct pthreadpool *pool;
    pid_t pool_process; /* a forked child has the pool but not its threads */
    struct choice choices[];
};

/* Makes sure that each thread's share holds a job for this vocabulary. */
tkp_status tkp_reserve(tkp_context *context, size_t vocab, tkp_error *error);

#endif
