/* Where an operation's rows go: standard output, or the file that --out names, in the form that
 * its name asks for. */
#ifndef HARNESS_DESTINATION_H
#define HARNESS_DESTINATION_H

#include "harness/data/operations/listing.h"
#include "harness/data/operations/parameters.h"
#include "harness/data/writer.h"
#include "harness/util/output.h"

struct destination {
    enum { FORM_LISTING, FORM_IDS, FORM_LOGITS } form;
    struct output output;   /* without --out, its stream is NULL */
    struct listing listing; /* likewise when nothing is listed */
    struct writer writer;   /* for FORM_LOGITS */
    size_t width;           /* of a row of FORM_IDS */
};

/* Call destination_discard() whether or not this succeeds. */
bool destination_open(struct destination *destination, const struct operation *operation,
                      const struct reader *source, const struct parameters *parameters,
                      struct failure *failure);

/* The row's arrays are whole, padding included, though only `row->count` entries are listed. */
bool destination_add_row(struct destination *destination, const struct row_result *row,
                         struct failure *failure);

bool destination_commit(struct destination *destination, struct failure *failure);
void destination_discard(struct destination *destination);

#endif
