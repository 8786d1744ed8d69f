/* Rows of logits made from a seed. */
#ifndef HARNESS_GENERATE_H
#define HARNESS_GENERATE_H

#include "harness/data/workload.h"

struct row_request;

struct generator {
    const char *name;
    enum dist_kind kind;
    void (*fill)(struct row_request *row);
    const char *summary;
    /* Optional. The shares of a row that tie for the best, and that can be made likely, which bound
     * its entropy from below and from above. */
    double tied_share, likely_share;
};

/* Ends with a NULL name. */
extern const struct generator generators[];

bool reaches_entropy(const struct generator *generator, int64_t vocab, double entropy);

/* Writes MIN_ROWS float32 rows for the cell. False if one of them cannot have its entropy. */
bool generate_rows(const struct generator *generator, const struct cell *cell, uint64_t seed,
                   float *logits);

#endif
