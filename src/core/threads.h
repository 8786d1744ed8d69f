/* A context's threads, where the build has pthreadpool. */
#ifndef TKP_THREADS_H
#define TKP_THREADS_H

#include "core/context.h"

tkp_status tkp_start_threads(tkp_context *context, tkp_error *error);
void tkp_stop_threads(tkp_context *context);

/* Calls `work` once for each thread, by number, or only for thread 0 where there is no pool. */
void tkp_on_each_thread(const tkp_context *context, void (*work)(void *, size_t), void *argument);

#endif
