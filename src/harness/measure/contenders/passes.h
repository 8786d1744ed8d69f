/* The limits' vector code, which exists once for each instruction set. */
#ifndef HARNESS_PASSES_H
#define HARNESS_PASSES_H

#include <topkp.h>

/* Takes the batch of a struct call, and returns a value that depends on every logit. */
typedef float batch_pass(const tkp_batch *batch);

struct limit_passes {
    batch_pass *read, *exp;
};

#endif
