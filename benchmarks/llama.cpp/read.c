/* Compiled once for each instruction set, over the same vector layer as the kernels. */
#include "read.h"

#include "kernels/kernel.h"
#include "kernels/vec/vec.h"

enum { CHAINS = 8, STEP = CHAINS * VEC_LANES };

/* Goes back to front, which is quicker: the row was written front to back, so its end is what the
 * nearest caches hold. */
uint32_t PER_ISA(read_row)(const float *logits, size_t vocab) {
    const uint32_t *bits = (const uint32_t *)logits;
    vu seen[CHAINS] = {0};
    for (size_t end = vocab / STEP * STEP; end > 0; end -= STEP) {
        UNROLL(8)
        for (size_t chain = 0; chain < CHAINS; chain++)
            seen[chain] ^= vu_load(bits + end - (chain + 1) * VEC_LANES);
    }
    UNROLL(8)
    for (size_t chain = 1; chain < CHAINS; chain++)
        seen[0] ^= seen[chain];
    uint32_t digest = vu_sum(seen[0]);
    for (size_t id = vocab / STEP * STEP; id < vocab; id++)
        digest ^= bits[id];
    return digest;
}
