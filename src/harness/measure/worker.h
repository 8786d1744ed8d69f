/* Runs work in a process of its own, so that a crash or a hang there ends nothing else. */
#ifndef HARNESS_WORKER_H
#define HARNESS_WORKER_H

#include "harness/util/failure.h"

#include <stddef.h>

enum { HANG_SECONDS = 10 };

/* Zeroed memory through which a worker answers. */
void *share_memory(size_t bytes);
void unshare_memory(void *memory, size_t bytes);

/* Forks, and waits for `work`, whose standard output goes to standard error. It fails only if no
 * process can be started, or after a signal that catch_interrupts() caught. `*mishap` is NULL if
 * the work returned, and otherwise says what happened, as in "crashed (Segmentation fault)". */
bool run_worker(void (*work)(void *data), void *data, const char **mishap, struct failure *failure);

/* In a worker, before and after each call of code that may hang: if it is not back within
 * HANG_SECONDS, the worker is killed, and the mishap starts with "hung". */
void watch_for_hang(bool watch);

/* The first SIGINT, SIGTERM or SIGHUP from now on fails run_worker(), and ends nothing. */
void catch_interrupts(void);

#endif
