/* The vector layer: the only code that knows an instruction set. Meson names one header in
 * VEC_HEADER for each build of the vector code; scalar.h says what each operation must do.
 * Arithmetic and shifts use C's operators, which GCC and Clang apply lane by lane. */
#ifndef TKP_VEC_H
#define TKP_VEC_H

#include "kernels/immediate.h"

#define VEC_INLINE ALWAYS_INLINE

#include VEC_HEADER

/* Kernels work in lines of 16 logits on every instruction set, so narrower vectors get several
 * independent accumulators. */
#define LINE_VECTORS (16 / VEC_LANES)
#define ALL_LANES ((1U << VEC_LANES) - 1)

#define PRAGMA(text) _Pragma(#text)

#ifdef __has_feature
#define IS_SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define IS_SANITIZED 0
#endif

/* Unrolled loops with a sanitizer's check on every access take Clang minutes to compile. */
#if IS_SANITIZED
#define UNROLL(times)
#else
#define UNROLL(times) PRAGMA(GCC unroll times)
#endif

/* Typed, unlike memcpy, so that the compiler knows a store leaves pointers and counts alone. */
typedef vf vf_unaligned __attribute__((aligned(4)));
typedef vu vu_unaligned __attribute__((aligned(4)));

VEC_INLINE vu vu_load(const uint32_t *from) { return *(const vu_unaligned *)from; }
VEC_INLINE vf vf_load(const float *from) { return vf_loaded_once(*(const vf_unaligned *)from); }
VEC_INLINE void vu_store(uint32_t *to, vu value) { *(vu_unaligned *)to = value; }
VEC_INLINE void vf_store(float *to, vf value) { *(vf_unaligned *)to = value; }

VEC_INLINE vu vf_bits(vf value) {
    vu bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

VEC_INLINE vf vf_from_bits(vu bits) {
    vf value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

VEC_INLINE vu vu_zero(void) { return vf_bits(vf_splat(0)); }

/* These write the chosen lanes side by side, but need room for a whole vector. */
VEC_INLINE void vf_compress(float *to, unsigned lanes, vf value) {
    vf_store(to, vf_compressed(lanes, value));
}

VEC_INLINE void vu_compress(uint32_t *to, unsigned lanes, vu value) {
    vu_store(to, vf_bits(vf_compressed(lanes, vf_from_bits(value))));
}

VEC_INLINE vf vf_load_logits(const void *logits, tkp_dtype dtype, size_t index) {
    if (tkp_dtype_size(dtype) == sizeof(float))
        return vf_load((const float *)logits + index);
    const uint16_t *halves = (const uint16_t *)logits + index;
    return dtype == TKP_FLOAT16 ? vf_load_f16(halves) : vf_load_bf16(halves);
}

#endif
