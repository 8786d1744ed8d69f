/* Fetches what a call will need, all at once, before it needs it. kernels/hot.h says why. */
#ifndef TKP_WARM_UP_H
#define TKP_WARM_UP_H

#include "core/context.h"

/* What a call does with the kept tokens. */
enum purpose { TO_RANK, TO_DRAW, TO_LIST };

/* A shorter row comes from no model, and may well come a million times a second. */
#define LEAST_VOCAB_TO_WARM_UP 2048

/* `params` are those of the first row, or NULL. */
void tkp_warm_up(const tkp_context *context, const tkp_batch *batch, const tkp_params *params,
                 enum purpose purpose);

/* Comes first in an exported function, before even the checks, so it takes any arguments. */
ALWAYS_INLINE void warm_up(const tkp_context *context, const tkp_batch *batch,
                           const tkp_params *params, size_t params_count, enum purpose purpose) {
    if (USUALLY(context && batch) && USUALLY(batch->vocab >= LEAST_VOCAB_TO_WARM_UP))
        tkp_warm_up(context, batch, params_count > 0 ? params : NULL, purpose);
}

#endif
