/* The measuring call, and what it needs: a pinned thread and a workload. */
#ifndef HARNESS_BENCH_H
#define HARNESS_BENCH_H

#include "harness/measure/axes.h"
#include "harness/measure/contender.h"
#include "harness/measure/machine.h"
#include "harness/results/measurement.h"

#include <signal.h>

struct bench {
    struct axes axes;
    struct machine machine;
    struct workload *workload;
    struct placement *placement;
    uint64_t seed;
    bool placement_reported; /* the first measuring says if there is one CPU, or no pinning */
    /* Further contenders that cells may name. They come before the built-in ones. */
    const struct contender *extras;
    size_t extra_count;
    /* Optional: once a signal handler sets this, measure_cells() fails at its next step. */
    const volatile sig_atomic_t *interrupted;
};

/* Reads the options (NULL for none) and pins the thread, if it may.
 * `program` is argv[0], which locates the datasets. */
struct bench *bench_open(const char *program, const struct axis_options *options,
                         struct failure *failure);
void bench_close(struct bench *bench);

struct effort {
    size_t repetitions; /* 1 to MAX_REPETITIONS */
    /* The wall time that a cell's repetitions should take in all. A repetition goes through the
     * rows a whole number of times; a cell too slow for that takes the next few rows each time. */
    double seconds;
    bool all_rows; /* every repetition visits every row, however long that takes */
};

/* Checks each cell's answer, then times the right ones in rounds: one repetition of each, in random
 * order. Set `cell` in each item, and the rest is filled in; a cell may appear twice. All of them
 * hold their workspace at once, so pass dozens, not thousands. A wrong answer is an outcome, not
 * a failure. It starts no lasting thread, so it also works in a forked child. */
bool measure_cells(struct bench *bench, struct effort effort, struct measurement *items,
                   size_t count, struct failure *failure);

#endif
