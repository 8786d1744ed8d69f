/* A call's trip to the library, outside the GIL. */
#ifndef BINDING_RUN_H
#define BINDING_RUN_H

#include "call.h"
#include "float64.h"

/* The part of a call that the library does at once: evenly spaced rows, from row `first` on. */
struct run {
    tkp_context *context;
    tkp_batch batch;
    size_t first;
    const tkp_params *params;
    size_t params_count;
    const double *uniforms;
    void *out;
    ptrdiff_t out_stride;
    struct float64_row *float64; /* for such logits, which run a row at a time; otherwise NULL */
};

typedef tkp_status (*run_function)(const struct call *call, const struct run *run,
                                   tkp_error *error);

/* Whether the library has written its outputs, as it does for a bad row too. */
static inline bool ran(tkp_status status) {
    return status == TKP_OK || status == TKP_ERROR_ROW_NAN || status == TKP_ERROR_ROW_MASKED;
}

/* Runs every row. A bad row is no failure yet: finish_call raises it. */
bool run_call(struct call *call, run_function function);

#endif
