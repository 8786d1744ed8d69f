/* What measuring a cell gave. Times are microseconds a row. */
#ifndef HARNESS_MEASUREMENT_H
#define HARNESS_MEASUREMENT_H

#include "harness/model/cell.h"

enum contender_kind { CONTENDER_KERNEL, CONTENDER_PEER, CONTENDER_LIMIT, CONTENDER_PLUGIN };

extern const char *const contender_kind_names[];

/* One repetition's time. Cells that are measured together get a sample each in every round. */
struct sample {
    int64_t round;
    double time;
};

/* In rising order of round. */
struct samples {
    LIST_OF(struct sample);
};

enum { MAX_REPETITIONS = 256 };

/* It is timed if it has samples, wrong if it has a fault, and otherwise still to be measured. */
struct measurement {
    struct cell cell;
    enum contender_kind kind;
    const char *fault; /* a wrong answer, a crash or a hang; else NULL */
    struct samples samples;
    int64_t calls; /* in each repetition */
    double median; /* of the samples */
    double spread; /* the distance between their quartiles, as a share of the median */
    double tail;   /* the 95th percentile of single calls */
};

struct measurements {
    LIST_OF(struct measurement *);
};

/* NULL is not timed. */
static inline bool is_timed(const struct measurement *measurement) {
    return measurement && measurement->samples.count > 0;
}

static inline bool is_pending(const struct measurement *measurement) {
    return !measurement->fault && !is_timed(measurement);
}

/* The one with the least median. It is a wrong one only if none is timed, and NULL of none. */
const struct measurement *fastest_measurement(struct measurements measurements);

/* A time over that of a limit, which may be NULL. NAN if the limit is too short to time. */
double over_limit(double time, const struct measurement *limit);

/* A copy of the samples' times. */
struct numbers times_of(struct samples samples);

/* Works out the median and the spread from the samples. */
void summarize_samples(struct measurement *measurement);

#endif
