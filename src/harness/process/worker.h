/* Measures cells in a new process. Where code and data land in memory moves a kernel's time by a
 * few percent for a whole process's life, and a fork would inherit the same places. */
#ifndef HARNESS_WORKER_H
#define HARNESS_WORKER_H

#include "harness/measure/bench.h"

#define WORKER_OPTION "worker"

/* Runs the command line `argv` again with --worker and this seed, and has it do measure_cells(). */
bool measure_in_worker(int argc, const char **argv, uint64_t seed, struct effort effort,
                       struct measurement *items, size_t count, struct failure *failure);

/* The other end: what a command does when it is given --worker. */
bool serve_as_worker(struct bench *bench, struct failure *failure);

#endif
