/* Everything that an operation's options say about each row, parsed and checked. */
#ifndef HARNESS_PARAMETERS_H
#define HARNESS_PARAMETERS_H

#include "harness/data/operations/edits.h"
#include "harness/data/operations/operation.h"
#include "harness/data/operations/row_values.h"

struct parameters {
    /* As in tkp_parameters. Each that was given is in one of the two. */
    struct row_values scalars[TKP_PARAMETER_COUNT];
    struct edit edits[TKP_PARAMETER_COUNT];
    struct row_values listed; /* each clamped to the vocabulary */
    size_t most_listed;
    struct row_values uniforms, seeds, steps;
    tkp_logprobs_of logprobs_of;
    size_t window_rows; /* the most that can be read at once, of the logits and of every edit */
    tkp_params *params; /* for the rows of the last read */
};

/* Checks every row's values, so that none is refused once output has begun. Call
 * parameters_close() whether or not this succeeds. */
bool parameters_open(struct parameters *parameters, const struct operation *operation,
                     const struct reader *logits, struct failure *failure);

bool parameters_read(struct parameters *parameters, size_t first, size_t count,
                     struct failure *failure);

double uniform_for_row(const struct parameters *parameters, size_t row);

/* Harmless on parameters that are zeroed. */
void parameters_close(struct parameters *parameters);

#endif
