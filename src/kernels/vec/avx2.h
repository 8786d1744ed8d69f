/* AVX2 with FMA and F16C. scalar.h defines the operations. */
#include "kernels/lanes.h"

#include <immintrin.h>
#include <sleef.h>

#define VEC_LANES 8
#define VEC_MAX_KEEPS_NAN false

typedef float vf __attribute__((vector_size(32)));
typedef uint32_t vu __attribute__((vector_size(32)));
typedef __m256 vm;

VEC_INLINE vf vf_splat(float value) { return _mm256_set1_ps(immediate_float(value)); }

VEC_INLINE vu vu_lane_numbers(void) {
    return (vu)_mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)immediate_bits(0x0706050403020100)));
}

VEC_INLINE vf vf_loaded_once(vf value) {
    __asm__("" : "+x"(value));
    return value;
}

VEC_INLINE vf vf_of_integers(vu value) { return _mm256_cvtepi32_ps((__m256i)value); }
VEC_INLINE vf vf_load_f16(const uint16_t *from) {
    return _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)from));
}

/* The load copies the halves to both sides of the register, so one in-lane shuffle widens them. */
VEC_INLINE vf vf_load_bf16(const uint16_t *from) {
    vu widen = {0x01008080, 0x03028080, 0x05048080, 0x07068080,
                0x09088080, 0x0B0A8080, 0x0D0C8080, 0x0F0E8080};
    __m256i halves = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)from));
    return (vf)_mm256_shuffle_epi8(halves, (__m256i)widen);
}

VEC_INLINE vf vf_mul_add(vf a, vf b, vf c) { return _mm256_fmadd_ps(a, b, c); }
VEC_INLINE vf vf_fused(vf a, vf b, vf c) { return vf_mul_add(a, b, c); }
VEC_INLINE vf vf_max(vf a, vf b) { return _mm256_max_ps(a, b); }
VEC_INLINE vf vf_min(vf a, vf b) { return _mm256_min_ps(a, b); }
VEC_INLINE vf vf_max_positive(vf a, vf b) { return (vf)_mm256_max_epi32((__m256i)a, (__m256i)b); }

VEC_INLINE vm vf_greater(vf a, vf b) { return _mm256_cmp_ps(a, b, _CMP_GT_OQ); }
VEC_INLINE vm vf_not_less(vf a, vf b) { return _mm256_cmp_ps(b, a, _CMP_NGT_UQ); }

VEC_INLINE vm vm_unless_nan(vm mask, vf a, vf b) {
    return _mm256_and_ps(mask, _mm256_cmp_ps(a, b, _CMP_ORD_Q));
}

VEC_INLINE vm vm_all(void) { return (vm)_mm256_set1_epi32(-1); }
VEC_INLINE vm vm_and(vm a, vm b) { return _mm256_and_ps(a, b); }
VEC_INLINE vm vm_or(vm a, vm b) { return _mm256_or_ps(a, b); }
VEC_INLINE unsigned vm_lanes(vm mask) { return (unsigned)_mm256_movemask_ps(mask); }
VEC_INLINE size_t vec_count(unsigned lanes) { return (size_t)__builtin_popcountll(lanes); }

VEC_INLINE vf vf_select(vm mask, vf yes, vf no) { return _mm256_blendv_ps(no, yes, mask); }

VEC_INLINE vf vf_select_bits(const uint32_t *words, size_t first, vf yes, vf no) {
    vu to_sign = (vu){31, 30, 29, 28, 27, 26, 25, 24} - (uint32_t)(first % 32);
    return _mm256_blendv_ps(no, yes,
                            (vf)((vu)_mm256_set1_epi32((int)words[first / 32]) << to_sign));
}

VEC_INLINE vf vf_or_zero(vm mask, vf value) { return _mm256_and_ps(mask, value); }
VEC_INLINE vu vu_increment(vm mask, vu counts) { return counts - (vu)mask; }
VEC_INLINE vu vu_set_bits(vm mask, vu value, uint32_t bits) {
    return value | ((vu)mask & (uint32_t)immediate_bits(bits));
}

VEC_INLINE vm vu_equal(vu a, vu b) { return (vm)_mm256_cmpeq_epi32((__m256i)a, (__m256i)b); }
VEC_INLINE vu vu_min(vu a, vu b) { return (vu)_mm256_min_epu32((__m256i)a, (__m256i)b); }
VEC_INLINE vu vu_max(vu a, vu b) { return (vu)_mm256_max_epu32((__m256i)a, (__m256i)b); }

VEC_INLINE vu vu_max_or_min(vm takes_max, vu a, vu b) {
    return (vu)vf_select(takes_max, (vf)vu_max(a, b), (vf)vu_min(a, b));
}

VEC_INLINE vu vu_permute(vu value, vu lanes) {
    return (vu)_mm256_permutevar8x32_epi32((__m256i)value, (__m256i)lanes);
}

VEC_INLINE vf vf_compressed(unsigned lanes, vf value) {
    vu order = (vu)_mm256_set1_epi32((int)tkp_lane_orders[lanes]) >> (vu_lane_numbers() << 2);
    return _mm256_permutevar8x32_ps(value, (__m256i)order);
}

/* Each swaps lanes that are that many apart. */
VEC_INLINE vf swap4(vf value) { return _mm256_permute2f128_ps(value, value, 1); }
VEC_INLINE vf swap2(vf value) { return _mm256_permute_ps(value, 0x4E); }
VEC_INLINE vf vf_swap_neighbours(vf value) { return _mm256_permute_ps(value, 0xB1); }

VEC_INLINE float vf_largest(vf value) {
    value = vf_max(value, swap4(value));
    value = vf_max(value, swap2(value));
    return vf_max(value, vf_swap_neighbours(value))[0];
}

VEC_INLINE float vf_smallest(vf value) {
    value = vf_min(value, swap4(value));
    value = vf_min(value, swap2(value));
    return vf_min(value, vf_swap_neighbours(value))[0];
}

VEC_INLINE float vf_sum(vf value) {
    value += swap4(value);
    value += swap2(value);
    return value[0] + value[1];
}

VEC_INLINE uint32_t vu_sum(vu value) {
    value += (vu)swap4((vf)value);
    value += (vu)swap2((vf)value);
    return value[0] + value[1];
}

VEC_INLINE uint32_t vu_union(vu value) {
    value |= (vu)swap4((vf)value);
    value |= (vu)swap2((vf)value);
    return value[0] | value[1];
}

VEC_INLINE vf vf_running_sums(vf value) {
    value += (vf)_mm256_slli_si256((__m256i)value, 4);
    value += (vf)_mm256_slli_si256((__m256i)value, 8);
    vf half_totals = _mm256_permute_ps(value, 0xFF);
    return value + _mm256_permute2f128_ps(half_totals, half_totals, 0x08);
}

VEC_INLINE vf vf_splat_last(vf value) {
    return _mm256_permutevar8x32_ps(value, _mm256_set1_epi32(7));
}

#define VEC_EXP Sleef_expf8_u10avx2
VEC_INLINE vf vf_exp(vf value) { return VEC_EXP(value); }
