/* Two cheap stand-ins for exp, with bounds on their error. They only ever bracket a sum: an answer
 * is taken from them when both ends of the bracket give the same one. */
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
    float slope = (float)(weighing.coldness * 1.4426950408889634);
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

/* The minimax polynomial of degree 5 for 2^f on [0, 1]. */
VEC_INLINE vf fine_weights(vf logits, struct estimator estimator) {
    vf power = vf_max((logits - estimator.best) * estimator.slope, vf_splat(LEAST_POWER));
    vf f = vf_fraction(power);
    vf value = vf_mul_add(f, vf_splat(0.00187757669F), vf_splat(0.00898934063F));
    value = vf_mul_add(value, f, vf_splat(0.0558263175F));
    value = vf_mul_add(value, f, vf_splat(0.240153611F));
    value = vf_mul_add(value, f, vf_splat(0.693153083F));
    value = vf_mul_add(value, f, vf_splat(0.99999994F));
    return vf_scale(value, power);
}

/* The relative error of a sum of fine weights, against SLEEF's.
 *
 * The polynomial as evaluated is within 2e-7, its argument adds 0.5e-7, SLEEF 1.2e-7, and 13 float
 * additions 7.8e-7. The two exponents differ by three roundings, 1.8e-7 of their size; by Jensen's
 * inequality, the weighted mean of that size is at most log(tokens / sum). */
static inline double fine_error(double sum, size_t tokens) {
    /* Bounds the logarithm by the float's exponent, which is quicker than calling it. */
    float ratio = (float)((double)tokens / (sum + 0x1p-70));
    return 1.2e-6 + 1.8e-7 * 0.7 * ((double)(tkp_float_bits(ratio) >> 23) - 126);
}

#endif
