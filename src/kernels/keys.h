/* Integers that sort as logits do. */
#ifndef TKP_KEYS_H
#define TKP_KEYS_H

#include "kernels/half.h"

/* A larger logit has a larger key, and -0 has the key of +0. */
static inline uint32_t key_of(float logit) {
    uint32_t bits = tkp_float_bits(logit);
    uint32_t negative = 0U - (bits >> 31);
    return 0x80000000U + (((bits & 0x7FFFFFFFU) ^ negative) - negative);
}

static inline float logit_of_key(uint32_t key) {
    return tkp_bits_float(key >= 0x80000000U ? key - 0x80000000U : 0U - key);
}

/* The neighbouring floats. Neither is for an infinity on its own side. */
static inline float next_above(float logit) { return logit_of_key(key_of(logit) + 1); }
static inline float next_below(float logit) { return logit_of_key(key_of(logit) - 1); }

/* The bits that a number needs; at least 1. */
static inline unsigned bit_length(uint32_t number) {
    return 32 - (unsigned)__builtin_clz(number | 1);
}

#endif
