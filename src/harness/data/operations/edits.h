/* The edits that are lists: logit biases, the prompt, the history and the allowed tokens. Each is
 * typed on the command line, or read from a file in step with the logits. */
#ifndef HARNESS_EDITS_H
#define HARNESS_EDITS_H

#include "core/parameters.h"
#include "harness/data/reader.h"
#include "harness/util/memory.h"

struct edit_row {
    const int32_t *ids;  /* or a bitmask's words */
    const float *values; /* of biases */
    size_t count;
};

struct edit {
    const struct tkp_parameter *parameter;
    size_t vocab;
    size_t row_count; /* 1 for all rows, or one for each */
    size_t first;     /* the row that `rows` starts with */
    struct edit_row *rows;
    /* Of a file, and otherwise zero: */
    struct reader reader;
    int32_t *ids;
    float *values;
};

/* `texts` are the option's arguments, then NULL. Call edit_close() whether or not this succeeds. */
bool edit_open(struct edit *edit, const struct tkp_parameter *parameter, const char **texts,
               const struct reader *logits, size_t threads, struct failure *failure);

/* The most rows that edit_read() may be asked for. */
size_t edit_window_rows(const struct edit *edit);

bool edit_read(struct edit *edit, size_t first, size_t count, struct failure *failure);

/* Points `params` at the list of a row of the last read. */
void edit_set(const struct edit *edit, size_t row, tkp_params *params);

/* Harmless on an edit that is zeroed. */
void edit_close(struct edit *edit);

#endif
