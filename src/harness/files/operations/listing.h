/* Prints results a row at a time, as text or JSON. A result can be larger than memory, so the JSON
 * is streamed; it holds only numbers and fixed words. */
#ifndef HARNESS_LISTING_H
#define HARNESS_LISTING_H

#include "harness/files/layout.h"
#include "harness/files/operations/request.h"

#include <stdio.h>

struct listing {
    FILE *stream; /* the caller checks it for errors */
    bool json;
    enum operation operation;
    size_t rows_listed;
};

struct row_result {
    tkp_status status;
    size_t count;       /* of each of the next two */
    const int32_t *ids; /* NULL if there are none to list */
    const void *logits; /* likewise */
    enum stored_type type;
};

/* `seed` is NULL where none was used. */
void listing_begin(const struct listing *listing, const struct layout *layout,
                   const uint64_t *seed);
void listing_add_row(struct listing *listing, const struct row_result *row);
void listing_end(const struct listing *listing);

#endif
