/* Rows of logits from a user's file (.npy, .safetensors or a raw dump), loaded for timing. */
#ifndef HARNESS_LOGITS_H
#define HARNESS_LOGITS_H

#include "harness/util/failure.h"

/* What a file may not say about itself, as typed on the command line; NULL where not given. */
struct logits_hints {
    const char *tensor;
    /* The length of a raw dump's rows. Any other file's columns past it are padding, and one with
     * fewer is refused, unless it `keeps_width`. */
    const char *vocab;
    const char *dtype; /* read only for a raw dump, so an axis of that name can pass its text */
    bool keeps_width;
};

struct logit_rows {
    float *values;  /* [count][vocab]; the caller frees it */
    size_t count;   /* at least 1 */
    size_t *places; /* each row's number in the file */
    size_t vocab;
    tkp_dtype dtype; /* the file's own, which `values` converts back to exactly */
};

/* Loads every row as float32 or, from a file of more than `max_rows`, that many, evenly spaced.
 * A loaded row that holds a NaN or only -inf is a failure that names it. `hints` may be NULL.
 * The file is noted as an input. */
bool logits_load(const char *path, const struct logits_hints *hints, size_t max_rows,
                 struct logit_rows *rows, struct failure *failure);

#endif
