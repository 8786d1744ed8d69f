#include "core/threads.h"

#include "core/error.h"

#if TKP_THREADS
#include <pthread.h>
#include <pthreadpool.h>
#include <unistd.h>

static void *wait_at(void *gate) {
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

/* pthreadpool ignores a thread that fails to start, and then waits for it for ever. So this first
 * tries whether the process may have that many at once. */
static bool can_start(size_t count) {
    pthread_t threads[TKP_MAX_THREADS];
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    size_t started = 0;
    pthread_mutex_lock(&gate);
    while (started < count && pthread_create(&threads[started], NULL, wait_at, &gate) == 0)
        started++;
    pthread_mutex_unlock(&gate);
    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    return started == count;
}

tkp_status tkp_start_threads(tkp_context *context, tkp_error *error) {
    /* That is one more than the pool adds, since a joined thread may be counted a moment longer. */
    context->pool = can_start(context->threads) ? pthreadpool_create(context->threads) : NULL;
    context->pool_process = getpid();
    return context->pool
               ? TKP_OK
               : FAIL(error, TKP_ERROR_MEMORY,
                      "cannot start %zu threads: the process is at its limit of memory or threads",
                      context->threads);
}

static bool has_threads(const tkp_context *context) {
    return context->pool && context->pool_process == getpid();
}

void tkp_stop_threads(tkp_context *context) {
    if (has_threads(context))
        pthreadpool_destroy(context->pool);
}

void tkp_on_each_thread(const tkp_context *context, void (*work)(void *, size_t), void *argument) {
    /* Between two batches the model needs the cores, so the workers are asked to sleep.
     * pthreadpool's newer fork spins for a while first. */
    if (has_threads(context))
        pthreadpool_parallelize_1d(context->pool, work, argument, context->threads,
                                   PTHREADPOOL_FLAG_YIELD_WORKERS);
    else
        work(argument, 0);
}
#else
tkp_status tkp_start_threads(tkp_context *context, tkp_error *error) {
    return FAIL(error, TKP_ERROR_UNSUPPORTED, "%zu threads need a build with pthreadpool",
                context->threads);
}

void tkp_stop_threads(tkp_context *context) { (void)context; }

void tkp_on_each_thread(const tkp_context *context, void (*work)(void *, size_t), void *argument) {
    (void)context;
    work(argument, 0);
}
#endif
