/* The logit biases and the penalties that the `request` job adds to each row. */
#ifndef HARNESS_REQUEST_H
#define HARNESS_REQUEST_H

#include "harness/data/workload.h"

enum { REQUEST_BIASES = 4 };

struct request {
    tkp_params params; /* the cell's, with the edits */
    int32_t biased_ids[REQUEST_BIASES];
};

/* One for each of the rows, the same for every contender. One free() releases them all. */
struct request *make_requests(const struct cell *cell, const struct rows *rows);

#endif
