/* Compiled once for each instruction set, over the same vector layer as the kernels. */
#include "harness/limits/limits.h"
#include "kernels/kernel.h"
#include "kernels/vec/vec.h"

#define CHAINS 8

/* Reads the bytes as they are, with no conversion and no chain of dependent instructions. */
static float read_row(const void *logits, tkp_dtype dtype, size_t vocab) {
    struct row row;
    tkp_row_open(&row, logits, dtype, vocab);
    struct tiling tiling = tiling_of(&row, dtype);
    size_t words = TILE_SIZE * tkp_dtype_size(dtype) / sizeof(uint32_t);
    vu seen[CHAINS] = {0};
    for (size_t tile = 0; tile < row.tiles; tile++) {
        const uint32_t *bits = tile_at(tiling, tile);
        for (size_t i = 0; i < words; i += (size_t)CHAINS * VEC_LANES) {
            UNROLL(8)
            for (size_t chain = 0; chain < CHAINS; chain++)
                seen[chain] ^= vu_load(bits + i + chain * VEC_LANES);
        }
    }
    UNROLL(8)
    for (size_t chain = 1; chain < CHAINS; chain++)
        seen[0] ^= seen[chain];
    return (float)vu_sum(seen[0]);
}

/* Clamped, as in a softmax, because denormal results are slow. */
VEC_INLINE float sum_exps(tkp_dtype dtype, const struct row *row) {
    struct tiling tiling = tiling_of(row, dtype);
    vf sum = vf_splat(0);
    for (size_t tile = 0; tile < row->tiles; tile++) {
        const void *logits = tile_at(tiling, tile);
        for (size_t i = 0; i < TILE_SIZE; i += VEC_LANES)
            sum += vf_exp(vf_max(vf_load_logits(logits, dtype, i), vf_splat(-80)));
    }
    return vf_sum(sum);
}

static float exp_row(const void *logits, tkp_dtype dtype, size_t vocab) {
    struct row row;
    tkp_row_open(&row, logits, dtype, vocab);
    return WITH_DTYPE(dtype, sum_exps, &row);
}

const struct limit_passes PER_ISA(limit_passes) = {read_row, exp_row};
