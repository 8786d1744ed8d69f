/* The definitions of kernels/mass.h, a vector at a time. */
#ifndef TKP_WEIGHTS_H
#define TKP_WEIGHTS_H

#include "kernels/primitives/primitives.h"

/* Below this, exp would be a denormal, which is slow to make and far too small to matter. A masked
 * token therefore has a tiny weight, and no mass at all. */
#define LEAST_EXPONENT (-87.0F)

/* inf - inf is NaN, which the minimum turns into 0: tokens at +inf share all the mass. */
VEC_INLINE vf distance_below(vf logits, float best) { return vf_min(logits - best, vf_splat(0)); }

VEC_INLINE void write_exponents(tkp_dtype dtype, const void *logits, size_t count,
                                struct weighing weighing, float *exponents) {
    for (size_t i = 0; i < count; i += VEC_LANES) {
        vf below_best = distance_below(vf_load_logits(logits, dtype, i), weighing.best);
        vf_store(exponents + i,
                 vf_max(below_best * weighing.inverse_temperature, vf_splat(LEAST_EXPONENT)));
    }
}

/* The calls to SLEEF get a long loop of their own, because each one spills every vector register,
 * and any work beside them stops the processor from overlapping them. */
VEC_INLINE void exponentiate(const float *exponents, size_t count, float *weights) {
    for (size_t i = 0; i < count; i += VEC_LANES)
        vf_store(weights + i, vf_exp(vf_load(exponents + i)));
}

/* Reads and writes on to a whole vector. */
VEC_INLINE void weigh_span(const float *logits, size_t count, struct weighing weighing,
                           float *weights) {
    write_exponents(TKP_FLOAT32, logits, count, weighing, weights);
    exponentiate(weights, count, weights);
}

/* Rows are weighed in blocks of this many tiles, which stay in the first-level cache. */
#define BLOCK_TILES ((size_t)8)

VEC_INLINE void weigh_tiles(tkp_dtype dtype, const struct row *row, size_t first, size_t count,
                            struct weighing weighing, float *weights) {
    struct tiling tiling = tiling_of(row, dtype);
    _Alignas(64) float exponents[BLOCK_TILES * TILE_SIZE];
    size_t i = 0;
    for (; i < count; i++)
        write_exponents(dtype, tile_at(tiling, first + i), TILE_SIZE, weighing,
                        exponents + i * TILE_SIZE);
    exponentiate(exponents, i * TILE_SIZE, weights);
}

/* Adds weights as fixed-point numbers of `bits` bits without 64-bit lanes, which AVX2 cannot
 * convert to. Adding a constant of the right size rounds a float to a multiple of a power of two
 * and leaves that multiple in its low bits; two such steps give a high and a low half. */
struct fixed_sum {
    vu high, low;
};

/* The most weights that one fixed_sum of MASS_BITS bits can take. */
#define FIXED_SUM_SPAN ((size_t)2048)
_Static_assert(FIXED_SUM_SPAN >= BLOCK_TILES * TILE_SIZE, "a block is summed in one go");

VEC_INLINE float high_rounder(int bits) { return 0x1p23F / (float)(1 << bits / 2); }
VEC_INLINE float low_rounder(int bits) {
    return 1.5F * high_rounder(bits) / (float)(1 << bits / 2);
}

VEC_INLINE struct fixed_sum fixed_add(struct fixed_sum sum, vf weights, int bits) {
    vf high = weights + high_rounder(bits);
    /* The rounders' sum is exact, and so is taking `high` from it. */
    vf low = weights + ((high_rounder(bits) + low_rounder(bits)) - high);
    return (struct fixed_sum){sum.high + vf_bits(high), sum.low + vf_bits(low)};
}

/* `count` is the number of weights added: each brought the rounders' own bits along. */
VEC_INLINE uint64_t fixed_total(struct fixed_sum sum, size_t count, int bits) {
    uint32_t high = vu_sum(sum.high) - (uint32_t)count * tkp_float_bits(high_rounder(bits));
    uint32_t low = vu_sum(sum.low) - (uint32_t)count * tkp_float_bits(low_rounder(bits));
    return ((uint64_t)high << bits / 2) + (uint64_t)(int64_t)(int32_t)low;
}

/* Reads on to a whole vector, so a list's weights must be padded with 0. */
VEC_INLINE uint64_t sum_span(const float *weights, size_t count, int bits) {
    struct fixed_sum sum = {vu_zero(), vu_zero()};
    size_t i = 0;
    for (; i < count; i += VEC_LANES)
        sum = fixed_add(sum, vf_load(weights + i), bits);
    return fixed_total(sum, i, bits);
}

#endif
