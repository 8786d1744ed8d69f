/* Running sums. Only a short block is summed in float32; the sum before it is kept in float64, so
 * no result passes through more than ten float32 roundings, however long the row. */
#include "kernels/primitives/primitives.h"

#define BLOCK_SIZE ((size_t)4 * VEC_LANES)

VEC_INLINE double sum_block(tkp_dtype dtype, const void *values, double before, float *out) {
    vf base = vf_splat((float)before);
    vf in_block = vf_splat(0);
    UNROLL(4)
    for (size_t i = 0; i < BLOCK_SIZE; i += VEC_LANES) {
        vf sums = vf_running_sums(vf_load_logits(values, dtype, i));
        if (i > 0)
            sums += in_block;
        vf_store(out + i, sums + base);
        in_block = vf_splat_last(sums);
    }
    float block_sum;
    memcpy(&block_sum, &in_block, sizeof block_sum);
    return before + block_sum;
}

VEC_INLINE void cumsum(tkp_dtype dtype, const char *values, size_t count, float *out) {
    size_t size = tkp_dtype_size(dtype);
    double before = 0;
    size_t done = 0;
    for (; count - done >= BLOCK_SIZE; done += BLOCK_SIZE)
        before = sum_block(dtype, values + done * size, before, out + done);
    float rest[BLOCK_SIZE] = {0};
    for (size_t i = done; i < count; i++)
        rest[i - done] = tkp_load_logit(values, dtype, i);
    sum_block(TKP_FLOAT32, rest, before, rest);
    memcpy(out + done, rest, (count - done) * sizeof *out);
}

void PER_ISA(tkp_cumsum)(const void *values, tkp_dtype dtype, size_t count, float *out) {
    WITH_STORED_DTYPE(dtype, cumsum, values, count, out);
}
