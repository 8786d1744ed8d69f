/* Two cheap stand-ins for exp, with bounds on their error. For mass they only bracket a sum: an
 * answer is taken from them when both ends of the bracket give the same one. */
#ifndef TKP_ESTIMATES_H
#define TKP_ESTIMATES_H

#include "kernels/primitives/primitives.h"

/* Both work in powers of two, and stop falling at one that is far below a unit of mass. */
#define LEAST_POWER (-60.0F)

/* Floats from 2^15 up have 8 bits of fraction. Adding this to a power therefore leaves, 15 bits too
 * low, the exponent and mantissa of a straight-line 2^power. */
#define ROUGH_BIAS (0x1p15F + 127)

struct estimator {
    float best, slope, rough_offset;
    bool rough_holds; /* the offset is small enough to keep those 8 bits */
};

static inline struct estimator estimator_of(struct weighing weighing) {
    float slope = (float)(weighing.inverse_temperature * immediate_double(1.4426950408889634));
    double best_power = (double)weighing.best * slope;
    bool rough_holds = fabs(best_power) < 0x1p14;
    return (struct estimator){weighing.best, slope,
                              rough_holds ? (float)(ROUGH_BIAS - best_power) : 0, rough_holds};
}

/* 2^f / (1 + f) lies in [0.942, 1], and three roundings to 2^-9 move it by 0.41% at most. */
#define ROUGH_LEAST 0.935
#define ROUGH_MOST 1.006

VEC_INLINE vf rough_weights(vf logits, struct estimator estimator) {
    vf biased = vf_mul_add(logits, vf_splat(estimator.slope), vf_splat(estimator.rough_offset));
    return vf_from_bits(vf_bits(vf_max_positive(biased, vf_splat(ROUGH_BIAS + LEAST_POWER))) << 15);
}

/* Adding this rounds a power to a whole number, and leaves that in the low bits. */
#define FINE_BIAS 0x1.8p23F

VEC_INLINE vf multiply_add(vf a, vf b, vf c, bool fused) {
    return fused ? vf_fused(a, b, c) : vf_mul_add(a, b, c);
}

/* The polynomial takes this many vectors through each step together. One at a time, its long chain
 * of steps fills the processor's queues and leaves half of the arithmetic units idle. */
#define ABREAST ((size_t)(VEC_LANES == 16 ? 8 : 4))

/* A long loop is short of registers, and does better to read its constants from the pool. */
VEC_INLINE vf constant_for(size_t vectors, float value) {
    return vectors == 1 ? vf_splat(value) : vf_splat(0) + value;
}

VEC_INLINE vf least_distance(struct estimator estimator, float least_power) {
    return vf_splat(immediate_float(least_power) / estimator.slope);
}

/* Turns up to ABREAST vectors of distances below the best into weights: that whole power of two,
 * times the minimax polynomial of degree 5 for the rest, among those that give the best token
 * exactly 1. With `fused`, the bits are the same on every instruction set. */
VEC_INLINE void polynomial_weights(vf *values, size_t count, struct estimator estimator,
                                   float least_power, bool fused) {
    static const float terms[] = {0.00132647273F, 0.00967151299F, 0.0555073358F,
                                  0.240222424F,   0.693147004F,   1};
    vf slope = vf_splat(estimator.slope);
    vf biased[ABREAST];
    vf rest[ABREAST];
    UNROLL(16)
    for (size_t i = 0; i < count; i++) {
        values[i] = vf_max(values[i], least_distance(estimator, least_power));
        biased[i] = multiply_add(values[i], slope, constant_for(count, FINE_BIAS), fused);
    }
    UNROLL(16)
    for (size_t i = 0; i < count; i++) {
        rest[i] = multiply_add(values[i], slope, constant_for(count, FINE_BIAS) - biased[i], fused);
        values[i] = constant_for(count, terms[0]);
    }
    UNROLL(16)
    for (size_t term = 1; term < sizeof terms / sizeof *terms; term++) {
        UNROLL(16)
        for (size_t i = 0; i < count; i++)
            values[i] = vf_loaded_once(
                multiply_add(values[i], rest[i], constant_for(count, terms[term]), fused));
    }
    UNROLL(16)
    for (size_t i = 0; i < count; i++)
        values[i] = vf_from_bits(vf_bits(values[i]) + (vf_bits(biased[i]) << 23));
}

/* The relative error of a sum of fine weights, against SLEEF's.
 *
 * The polynomial as evaluated is within 2.5e-7, its argument adds 0.3e-7, SLEEF 1.2e-7, and 9 float
 * additions 5.4e-7. The two exponents differ by three roundings, 1.8e-7 of their size; by Jensen's
 * inequality, the weighted mean of that size is at most log(tokens / sum). */
static inline double fine_error(double sum, size_t tokens) {
    /* Bounds the logarithm by the float's exponent, which is quicker than calling it. */
    float ratio = (float)((double)tokens / (sum + 0x1p-70));
    return 1e-6 + 1.8e-7 * 0.7 * ((double)(tkp_float_bits(ratio) >> 23) - 126);
}

/* Rounding to whole units of mass, the estimates' clamp and the softmax's own rounding move each
 * token by under 0.54. */
static inline struct bracket bracket_of(double low_sum, double high_sum, size_t tokens) {
    double rounding = 0.54 * (double)tokens + 1;
    return (struct bracket){(uint64_t)at_least(low_sum * UNIT_MASS - rounding, 0),
                            (uint64_t)(high_sum * UNIT_MASS + rounding)};
}

VEC_INLINE struct bracket rough_bracket(double low_sum, double high_sum, size_t tokens) {
    return bracket_of(low_sum * ROUGH_LEAST, high_sum * ROUGH_MOST, tokens);
}

static inline struct bracket fine_bracket(double sum, size_t tokens) {
    double error = sum * fine_error(sum, tokens);
    return bracket_of(sum - error, sum + error, tokens);
}

#endif
