/* Where an operation's rows go: standard output, or the file that --out names, in the form that
 * its name asks for. */
#ifndef HARNESS_DESTINATION_H
#define HARNESS_DESTINATION_H

#include "harness/files/operations/listing.h"
#include "harness/files/writer.h"
#include "harness/support/output.h"

struct destination {
    enum { FORM_LISTING, FORM_IDS, FORM_LOGITS } form;
    struct output output;   /* without --out, its stream is NULL */
    struct listing listing; /* likewise when nothing is listed */
    struct writer writer;   /* for FORM_LOGITS */
    size_t width;
};

/* `width` is the number of ids in the longest row. Call destination_discard() whether or not this
 * succeeds. */
bool destination_open(struct destination *destination, const struct request *request,
                      const struct reader *source, size_t width, const uint64_t *seed,
                      struct failure *failure);

/* `row->ids` has `width` entries, of which `row->count` are listed. */
bool destination_add_row(struct destination *destination, const struct row_result *row,
                         struct failure *failure);

bool destination_commit(struct destination *destination, struct failure *failure);
void destination_discard(struct destination *destination);

#endif
