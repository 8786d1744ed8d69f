/* What measuring a cell gave. A plain value: it can be copied, or sent through a pipe. */
#ifndef HARNESS_MEASUREMENT_H
#define HARNESS_MEASUREMENT_H

#include "harness/workload/cell.h"

enum { MAX_REPETITIONS = 64 };

enum outcome {
    OUTCOME_PENDING,
    OUTCOME_TIMED,
    OUTCOME_WRONG,      /* its answer failed the check, so it has no times */
    OUTCOME_UNSUPPORTED /* the contender has no code for this cell; never saved */
};

/* Times are microseconds a row. */
struct measurement {
    struct cell cell;
    enum contender_kind kind;
    enum outcome outcome;
    char fault[240]; /* what was wrong */
    /* The mean of each repetition. Sample i of cells measured together is from the same round. */
    size_t sample_count;
    double samples[MAX_REPETITIONS];
    size_t calls;  /* in each repetition */
    double median; /* of the samples */
    double spread; /* of the samples, as a share of the median */
    double tail;   /* the 95th percentile of single calls */
};

#endif
