/* Ranks a few values by comparing each with all the others, which takes no branch on them. */
#ifndef TKP_COUNTING_H
#define TKP_COUNTING_H

#include "kernels/primitives/primitives.h"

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

#endif
