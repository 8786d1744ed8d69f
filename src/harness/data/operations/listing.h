/* Prints results a row at a time, as text or JSON. A result can be larger than memory, so the JSON
 * is streamed; it holds only numbers and fixed words. */
#ifndef HARNESS_LISTING_H
#define HARNESS_LISTING_H

#include "harness/data/layout.h"

#include <stdio.h>

struct listing {
    FILE *stream; /* the caller checks it for errors */
    bool json;
    size_t rows_listed;
};

/* Each pointer is NULL where there is nothing of its kind to list. */
struct row_result {
    tkp_status status;
    const int32_t *token; /* the drawn one */
    const float *logprob; /* its log-probability */
    size_t count;         /* of each of the next two */
    const int32_t *ids;
    const void *values; /* logits, or with a token the likeliest tokens' log-probabilities */
    enum stored_type type;
};

/* `seed` is NULL unless one seed draws every row. */
void listing_begin(const struct listing *listing, const struct layout *layout,
                   const uint64_t *seed);
void listing_add_row(struct listing *listing, const struct row_result *row);
void listing_end(const struct listing *listing);

#endif
