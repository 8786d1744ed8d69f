/* How a profile did on rows and values that it was not tuned on. */
#ifndef HARNESS_CHECKS_H
#define HARNESS_CHECKS_H

#include "harness/analysis/rules.h"

#include <jansson.h>

#define NO_CANDIDATE SIZE_MAX

/* The candidate that each way of choosing picks. */
struct choices {
    size_t profile, defaults, llama;
};

struct check {
    struct sheet_key key;
    double value;
    struct choices choices;
    const struct candidate *candidates;
    const double *times;        /* by candidate; INFINITY where not timed */
    const double *worst_losses; /* by candidate, on the kind of row that suits it least */
    uint64_t allowed;           /* a bit for each candidate that the profile might have chosen */
};

/* Both are NULL if memory runs out. */
json_t *describe_check(const struct check *check);
json_t *summarize_checks(const json_t *checks);

#endif
