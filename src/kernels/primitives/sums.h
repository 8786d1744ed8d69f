/* Adds up the estimated weights of a row, a tile at a time. */
#ifndef TKP_SUMS_H
#define TKP_SUMS_H

#include "kernels/primitives/estimates.h"
#include "kernels/primitives/view.h"

/* Which tokens count, and by which estimate. */
enum summing { ROUGH_BELOW_CEILING, FINE_BELOW_CEILING, ROUGH_OF_ALL };

/* The i-th vector of a batch. A sum does not mind the order, so bfloat16 needs no widening: one
 * vector takes the even logits and the next the odd ones. */
VEC_INLINE vf load_in_any_order(const struct view *view, tkp_dtype dtype, size_t first, size_t i) {
    if (dtype != TKP_BFLOAT16)
        return view_load(dtype, view, first + i * VEC_LANES);
    vu pairs;
    memcpy(&pairs, (const uint16_t *)view->logits + first + (i - i % 2) * VEC_LANES, sizeof pairs);
    return vf_from_bits(i % 2 ? pairs & 0xFFFF0000U : pairs << 16);
}

VEC_INLINE vf estimated_batch(tkp_dtype dtype, const struct view *view, size_t first,
                              struct estimator estimator, float ceiling, enum summing summing) {
    bool fine = summing == FINE_BELOW_CEILING;
    vf weights[BATCH_VECTORS];
    UNROLL(16)
    for (size_t done = 0; done < BATCH_VECTORS; done += ABREAST) {
        vm counts[ABREAST];
        UNROLL(16)
        for (size_t i = 0; i < ABREAST; i++) {
            vf logits = load_in_any_order(view, dtype, first, done + i);
            counts[i] = vf_greater(vf_splat(ceiling), logits);
            weights[done + i] = fine ? logits - estimator.best : rough_weights(logits, estimator);
        }
        if (fine)
            polynomial_weights(weights + done, ABREAST, estimator, LEAST_POWER, false);
        UNROLL(16)
        for (size_t i = 0; i < ABREAST; i++) {
            if (summing != ROUGH_OF_ALL)
                weights[done + i] = vf_or_zero(counts[i], weights[done + i]);
        }
    }
    UNROLL(16)
    for (size_t width = BATCH_VECTORS / 2; width > 0; width /= 2) {
        UNROLL(16)
        for (size_t i = 0; i < width; i++)
            weights[i] += weights[i + width];
    }
    return weights[0];
}

/* Kahan's summation keeps the error to that of 9 additions, however long the row: three in a batch,
 * two of its own and four across the lanes. */
struct compensated_sum {
    vf sum, excess;
};

VEC_INLINE struct compensated_sum add_tile(struct compensated_sum to, tkp_dtype dtype,
                                           const struct view *view, struct estimator estimator,
                                           float ceiling, enum summing summing) {
    UNROLL(2)
    for (size_t i = 0; i < TILE_SIZE; i += BATCH_SIZE) {
        vf more = estimated_batch(dtype, view, i, estimator, ceiling, summing) - to.excess;
        vf next = to.sum + more;
        to = (struct compensated_sum){next, (next - to.sum) - more};
    }
    return to;
}

#endif
