/* Counts and ranks values by comparing them all, which takes no branch on them. */
#ifndef TKP_COUNTING_H
#define TKP_COUNTING_H

#include "kernels/primitives/primitives.h"

/* The longest list to rank by counting. A sorting network wins from half of this if its code is in
 * the cache, but in an engine it is not. */
#define SHORT_LIST ((size_t)(VEC_LANES > 1 ? 12 * VEC_LANES + 32 : 24))

/* The longest list in the near arrays, which leave no room for any other way to rank it. */
#define FEW_LISTED (SHORT_LIST < FEW_TOKENS ? SHORT_LIST : FEW_TOKENS)

/* Reads on to a whole vector. */
VEC_INLINE float largest_of(const float *values, size_t count) {
    vf largest = vf_splat(-INFINITY);
    UNROLL(1)
    for (size_t i = 0; i < count; i += VEC_LANES)
        largest = vf_max(largest, vf_load(values + i));
    return vf_largest(largest);
}

/* Pads the values. */
VEC_INLINE size_t count_reaching(float *values, size_t count, float floor) {
    pad_list(values, count, -INFINITY);
    vu counts[2] = {vu_zero(), vu_zero()};
    for (size_t first = 0; first < count; first += 2 * VEC_LANES) {
        UNROLL(2)
        for (size_t i = 0; i < 2; i++)
            counts[i] = vu_increment(
                vf_not_less(vf_load(values + first + i * VEC_LANES), vf_splat(floor)), counts[i]);
    }
    return vu_sum(counts[0] + counts[1]);
}

/* How many of `values` lie above each lane of `own`. They are padded with -inf to a multiple of 4.
 */
VEC_INLINE vu count_above(const float *values, size_t count, vf own) {
    vu counts[4] = {vu_zero(), vu_zero(), vu_zero(), vu_zero()};
    for (size_t first = 0; first < count; first += 4) {
        UNROLL(4)
        for (size_t i = 0; i < 4; i++)
            counts[i] = vu_increment(vf_greater(vf_splat(values[first + i]), own), counts[i]);
    }
    return (counts[0] + counts[1]) + (counts[2] + counts[3]);
}

/* Gives each logit of a short list its rank, from 0, with equal ones in their order, and writes it
 * at that place in `ranked`. Pads the logits, and writes ranks on to a whole vector. */
VEC_INLINE void rank_by_counting(float *logits, size_t count, uint32_t *ranks, float *ranked) {
    vu bytes[(SHORT_LIST + sizeof(vu) - 1) / sizeof(vu)];
    UNROLL(8)
    for (size_t i = 0; i < sizeof bytes / sizeof(vu); i++)
        bytes[i] = vu_zero();
    uint8_t *equal_before = (uint8_t *)bytes;
    pad_list(logits, count, -INFINITY);
    UNROLL(1)
    for (size_t i = 0; i < count; i += VEC_LANES)
        vu_store(ranks + i, count_above(logits, count, vf_load(logits + i)));
    for (size_t i = 0; i < count; i++) {
        uint32_t above = ranks[i];
        uint32_t rank = above + equal_before[above]++;
        ranks[i] = rank;
        ranked[rank] = logits[i];
    }
}

#endif
