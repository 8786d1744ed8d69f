/* Rows that fit one tile, such as a classifier's or a router's.
 *
 * They come many to a batch, and there is nothing in them to skip. So their steps read only the
 * lines that the row fills, and set up none of what finds the way through a long row. */
#ifndef TKP_SHORT_H
#define TKP_SHORT_H

#include "kernels/primitives/primitives.h"

/* Returns the largest logit, or NaN, and stores the largest of each of the LINE_SIZE columns. */
VEC_INLINE float short_maxima(tkp_dtype dtype, const void *logits, size_t vocab, float *columns) {
    vf largest[LINE_VECTORS];
    vm numbers = vm_all();
    UNROLL(16)
    for (size_t v = 0; v < LINE_VECTORS; v++)
        largest[v] = vf_splat(-INFINITY);
    for (size_t first = 0; first < vocab; first += 2 * LINE_SIZE) {
        UNROLL(16)
        for (size_t v = 0; v < LINE_VECTORS; v++) {
            vf a = vf_load_logits(logits, dtype, first + v * VEC_LANES);
            vf b = vf_load_logits(logits, dtype, first + v * VEC_LANES + LINE_SIZE);
            numbers = vm_unless_nan(numbers, a, b);
            largest[v] = vf_max(largest[v], vf_max(a, b));
        }
    }
    vf best = largest[0];
    UNROLL(16)
    for (size_t v = 0; v < LINE_VECTORS; v++) {
        vf_store(columns + v * VEC_LANES, largest[v]);
        best = v > 0 ? vf_max(best, largest[v]) : best;
    }
    return VEC_MAX_KEEPS_NAN || vm_lanes(numbers) == ALL_LANES ? vf_largest(best) : NAN;
}

#endif
