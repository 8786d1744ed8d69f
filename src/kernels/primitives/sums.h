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

/* Adds up `count` vectors in pairs, a power of two. */
VEC_INLINE vf pairwise_sum(vf *values, size_t count) {
    UNROLL(16)
    for (size_t width = count / 2; width > 0; width /= 2) {
        UNROLL(16)
        for (size_t i = 0; i < width; i++)
            values[i] += values[i + width];
    }
    return values[0];
}

VEC_INLINE vf estimated_batch(tkp_dtype dtype, const struct view *view, size_t first,
                              struct estimator estimator, float ceiling, enum summing summing) {
    bool fine = summing == FINE_BELOW_CEILING;
    /* AVX2's masks would take registers that the polynomial needs. */
    bool masks_first = fine && VEC_LANES == 8;
    vf sums[BATCH_VECTORS / ABREAST];
    UNROLL(16)
    for (size_t done = 0; done < BATCH_VECTORS; done += ABREAST) {
        vf weights[ABREAST];
        vm counts[ABREAST];
        UNROLL(16)
        for (size_t i = 0; i < ABREAST; i++) {
            vf logits = load_in_any_order(view, dtype, first, done + i);
            counts[i] = vf_greater(vf_splat(ceiling), logits);
            weights[i] = fine ? logits - estimator.best : rough_weights(logits, estimator);
            if (masks_first)
                weights[i] =
                    vf_select(counts[i], weights[i], least_distance(estimator, LEAST_POWER));
        }
        if (fine)
            polynomial_weights(weights, ABREAST, estimator, LEAST_POWER, false);
        UNROLL(16)
        for (size_t i = 0; i < ABREAST; i++) {
            if (!masks_first && summing != ROUGH_OF_ALL)
                weights[i] = vf_or_zero(counts[i], weights[i]);
        }
        sums[done / ABREAST] = pairwise_sum(weights, ABREAST);
    }
    return pairwise_sum(sums, BATCH_VECTORS / ABREAST);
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
