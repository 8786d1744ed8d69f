/* Compiled once for each instruction set, over the same vector layer as the kernels. */
#include "harness/measure/contenders/passes.h"

#include "kernels/kernel.h"
#include "kernels/vec/vec.h"

/* Scalar code gets enough chains for the compiler to make several vectors of them. */
#define CHAINS ((size_t)(VEC_LANES > 1 ? 8 : 32))
#define STEP (CHAINS * VEC_LANES)

/* Reads the bytes as they are, with no conversion and no chain of dependent instructions. It calls
 * nothing, because after a model's pass each further page of code is a cache miss. The last vector
 * may reach into the batch's padding. */
static float read_batch(const tkp_batch *batch) {
    const uint32_t *words = batch->logits;
    size_t bytes = batch->rows * batch->vocab * tkp_dtype_size(batch->dtype);
    size_t steps = bytes / sizeof *words / STEP;
    vu seen[CHAINS] = {0};
    for (size_t step = 0; step < steps; step++) {
        UNROLL(32)
        for (size_t chain = 0; chain < CHAINS; chain++)
            seen[chain] ^= vu_load(words + step * STEP + chain * VEC_LANES);
    }
    UNROLL(32)
    for (size_t chain = 1; chain < CHAINS; chain++)
        seen[0] ^= seen[chain];
    for (size_t word = steps * STEP; word * sizeof *words < bytes; word += VEC_LANES)
        seen[0] ^= vu_load(words + word);
    return (float)vu_sum(seen[0]);
}

/* Clamped, as in a softmax, because denormal results are slow. */
VEC_INLINE float sum_exps(tkp_dtype dtype, const void *logits, size_t count) {
    vf sum = vf_splat(0);
    for (size_t i = 0; i < count; i += VEC_LANES)
        sum += vf_exp(vf_max(vf_load_logits(logits, dtype, i), vf_splat(-80)));
    return vf_sum(sum);
}

static float exp_batch(const tkp_batch *batch) {
    return WITH_STORED_DTYPE(batch->dtype, sum_exps, batch->logits, batch->rows * batch->vocab);
}

const struct limit_passes PER_ISA(limit_passes) = {read_batch, exp_batch};
