/* Rows of logits from a user's file (.npy, .safetensors or a raw dump), loaded for timing. */
#ifndef HARNESS_LOGITS_H
#define HARNESS_LOGITS_H

#include "harness/support/failure.h"

#include <topkp.h>

/* What a file may not say about itself, as typed on the command line; NULL where not given.
 * `vocab` and `dtype` are read only for a raw dump, so a command that has --vocab and --dtype as
 * axes passes on the same text. */
struct logits_hints {
    char *tensor;
    char *vocab;
    char *dtype;
};

/* Entries of a popt table. */
#define LOGITS_TENSOR_OPTION(hints)                                                                \
    {                                                                                              \
        "tensor", 0, POPT_ARG_STRING, &(hints).tensor, 0, "which tensor of a .safetensors file",   \
            "NAME"                                                                                 \
    }
#define LOGITS_RAW_OPTIONS(hints)                                                                  \
    {"vocab", 0, POPT_ARG_STRING, &(hints).vocab, 0, "logits in each row of a raw dump", "N"}, {   \
        "dtype", 0, POPT_ARG_STRING, &(hints).dtype, 0,                                            \
            "a raw dump's type: float32, float16, bfloat16 or float64", "TYPE"                     \
    }

struct logit_rows {
    float *values; /* [count][vocab]; the caller frees it */
    size_t count;  /* at least 1 */
    size_t vocab;
    tkp_dtype dtype; /* the file's own, which `values` converts back to exactly */
};

/* Loads every row as float32 or, from a file of more than `max_rows`, that many, evenly spaced.
 * A loaded row that holds a NaN or only -inf is a failure that names it. `hints` may be NULL. */
bool logits_load(const char *path, const struct logits_hints *hints, size_t max_rows,
                 struct logit_rows *rows, struct failure *failure);

#endif
