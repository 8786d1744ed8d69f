/* Scalar access to logits of any dtype. Exact in both directions wherever the value fits. */
#ifndef TKP_HALF_H
#define TKP_HALF_H

#include <string.h>
#include <topkp.h>

/* The bits of -inf. */
#define F16_MASKED 0xFC00
#define BF16_MASKED 0xFF80

static inline uint32_t tkp_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float tkp_bits_float(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float tkp_bf16_to_float(uint16_t half) {
    return tkp_bits_float((uint32_t)half << 16);
}

static inline float tkp_f16_to_float(uint16_t half) {
    uint32_t sign = (uint32_t)(half & 0x8000U) << 16;
    uint32_t magnitude = half & 0x7FFFU;
    if (magnitude < 0x0400U) /* denormal: a count of 2^-24 */
        return tkp_bits_float(sign | tkp_float_bits((float)magnitude * 0x1p-24F));
    uint32_t rebias = magnitude < 0x7C00U ? 127U - 15U : 255U - 31U;
    return tkp_bits_float(sign | ((magnitude << 13) + (rebias << 23)));
}

/* Drops the low `count` bits, rounding to nearest even. */
static inline uint32_t tkp_round_off(uint32_t bits, unsigned count) {
    return (bits + (1U << (count - 1)) - 1 + ((bits >> count) & 1)) >> count;
}

static inline uint16_t tkp_float_to_bf16(float value) {
    uint32_t bits = tkp_float_bits(value);
    bool is_nan = (bits & 0x7FFFFFFFU) > 0x7F800000U;
    return (uint16_t)(is_nan ? (bits >> 16) | 0x40U : tkp_round_off(bits, 16));
}

static inline uint16_t tkp_float_to_f16(float value) {
    uint32_t sign = (tkp_float_bits(value) >> 16) & 0x8000U;
    uint32_t magnitude = tkp_float_bits(value) & 0x7FFFFFFFU;
    if (magnitude >= tkp_float_bits(65536.0F))
        return (uint16_t)(sign | (magnitude > 0x7F800000U ? 0x7E00U : 0x7C00U));
    /* Floats near 0.5 are 2^-24 apart, so adding it rounds to a count of denormal steps. */
    if (magnitude < tkp_float_bits(0x1p-14F))
        return (uint16_t)(sign | (tkp_float_bits(tkp_bits_float(magnitude) + 0.5F) & 0x7FFU));
    return (uint16_t)(sign | tkp_round_off(magnitude - ((127U - 15U) << 23), 13));
}

static inline size_t tkp_dtype_size(tkp_dtype dtype) {
    return dtype == TKP_FLOAT16 || dtype == TKP_BFLOAT16 ? 2 : 4;
}

static inline float tkp_load_logit(const void *row, tkp_dtype dtype, size_t index) {
    if (dtype == TKP_FLOAT32)
        return ((const float *)row)[index];
    uint16_t half = ((const uint16_t *)row)[index];
    return dtype == TKP_FLOAT16 ? tkp_f16_to_float(half) : tkp_bf16_to_float(half);
}

static inline void tkp_store_logit(void *row, tkp_dtype dtype, size_t index, float logit) {
    if (dtype == TKP_FLOAT32)
        ((float *)row)[index] = logit;
    else
        ((uint16_t *)row)[index] =
            dtype == TKP_FLOAT16 ? tkp_float_to_f16(logit) : tkp_float_to_bf16(logit);
}

#endif
