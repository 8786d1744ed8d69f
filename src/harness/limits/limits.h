/* The least that a job can cost: bare passes over a row, to time beside the kernels. */
#ifndef HARNESS_LIMITS_H
#define HARNESS_LIMITS_H

#include <topkp.h>

struct limit_passes {
    /* Each returns a value that depends on every logit. */
    float (*read)(const void *row, tkp_dtype dtype, size_t vocab);
    float (*exp)(const void *row, tkp_dtype dtype, size_t vocab); /* one SLEEF exp a logit */
};

/* `isa` is a name from tkp_isa_name(). */
const struct limit_passes *limit_passes_for(const char *isa);

#endif
