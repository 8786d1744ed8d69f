/* Fetches what a call will need, all at once, before it needs it. kernels/hot.h says why. */
#ifndef TKP_WARM_UP_H
#define TKP_WARM_UP_H

#include "core/context.h"

DECLARE_SECTION(hot);

/* A shorter row comes from no model, and may well come a million times a second. */
#define LEAST_VOCAB_TO_WARM_UP 2048

/* Works out the context's footprint, once it has a workspace. */
void tkp_note_footprint(tkp_context *context);

/* `params` are those of the first row, or NULL. */
void tkp_fetch_footprint(const tkp_context *context, const tkp_params *params);

/* Comes first in an exported function, before even the checks, so it takes any arguments. */
static inline __attribute__((always_inline)) void warm_up(const tkp_context *context,
                                                          const tkp_batch *batch,
                                                          const tkp_params *params,
                                                          size_t params_count) {
    if (!context || !batch || batch->vocab < LEAST_VOCAB_TO_WARM_UP)
        return;
    touch_range(range_of(context, sizeof *context));
    touch_range((struct memory_range)SECTION_RANGE(hot));
    tkp_fetch_footprint(context, params_count > 0 ? params : NULL);
}

#endif
