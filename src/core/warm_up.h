/* Fetches what a call will need, all at once, before it needs it. kernels/hot.h says why. */
#ifndef TKP_WARM_UP_H
#define TKP_WARM_UP_H

#include "core/context.h"

/* A shorter row comes from no model, and may well come a million times a second. */
#define LEAST_VOCAB_TO_WARM_UP 2048

void tkp_warm_up(tkp_context *context, size_t vocab);

/* Comes first in an exported function, before even the checks, so it takes any arguments. */
ALWAYS_INLINE void warm_up(tkp_context *context, const tkp_batch *batch) {
    if (USUALLY(context && batch) && USUALLY(batch->vocab >= LEAST_VOCAB_TO_WARM_UP))
        tkp_warm_up(context, batch->vocab);
}

#endif
