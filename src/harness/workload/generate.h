/* Rows of logits made from a seed. */
#ifndef HARNESS_GENERATE_H
#define HARNESS_GENERATE_H

#include "harness/workload/workload.h"

struct row_request {
    float *logits;
    size_t vocab;
    size_t index;        /* of the row among its fellows */
    uint64_t seed, step; /* of the next random number */
};

struct generator {
    const char *name;
    enum dist_kind kind;
    void (*fill)(struct row_request *row);
    const char *summary;
};

/* Ends with a NULL name. */
extern const struct generator generators[];

#endif
