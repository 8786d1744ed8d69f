/* Prints the decode loop's timings as CSV. */
#ifndef BENCHMARK_TABLE_H
#define BENCHMARK_TABLE_H

#include "contenders.h"

enum { MAX_CONTENDERS = 64, MAX_STEPS = 1000 };

/* Microseconds, at each step of the text. */
struct timings {
    double model[MAX_STEPS], first[MAX_STEPS], again[MAX_STEPS];
};

/* One model's run. The bare read comes first, and a job's contenders stand together. */
struct run {
    size_t vocab, steps, count;
    struct contender contenders[MAX_CONTENDERS];
    struct timings timings[MAX_CONTENDERS];
};

/* A summary has a row for each job, and the full table one for each contender. */
void print_titles(bool summary);

/* Sorts the timings. */
void print_rows(struct run *run, bool summary);

#endif
