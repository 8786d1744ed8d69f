/* AVX-512 F, BW, DQ and VL. scalar.h defines the operations. */
#include <immintrin.h>
#include <sleef.h>

#define VEC_LANES 16
#define VEC_MAX_KEEPS_NAN false

typedef float vf __attribute__((vector_size(64)));
typedef uint32_t vu __attribute__((vector_size(64)));
typedef __mmask16 vm;

VEC_INLINE vf vf_splat(float value) {
    uint32_t bits = tkp_float_bits(value);
    return __builtin_constant_p(bits) && bits ? (vf)_mm512_set1_epi32((int)immediate_bits(bits))
                                              : (vf)_mm512_set1_ps(value);
}

VEC_INLINE vu vu_lane_numbers(void) {
    return (vu)_mm512_cvtepu8_epi32(_mm_set_epi64x((int64_t)immediate_bits(0x0F0E0D0C0B0A0908),
                                                   (int64_t)immediate_bits(0x0706050403020100)));
}

VEC_INLINE vf vf_loaded_once(vf value) {
    __asm__("" : "+v"(value));
    return value;
}

VEC_INLINE vf vf_of_integers(vu value) { return _mm512_cvtepi32_ps((__m512i)value); }
VEC_INLINE vf vf_load_f16(const uint16_t *from) {
    return _mm512_cvtph_ps(_mm256_loadu_si256((const __m256i *)from));
}

VEC_INLINE vf vf_load_bf16(const uint16_t *from) {
    return (vf)((vu)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)from)) << 16);
}

VEC_INLINE vf vf_mul_add(vf a, vf b, vf c) { return _mm512_fmadd_ps(a, b, c); }
VEC_INLINE vf vf_fused(vf a, vf b, vf c) { return vf_mul_add(a, b, c); }
VEC_INLINE vf vf_max(vf a, vf b) { return _mm512_max_ps(a, b); }
VEC_INLINE vf vf_min(vf a, vf b) { return _mm512_min_ps(a, b); }
VEC_INLINE vf vf_max_positive(vf a, vf b) { return (vf)_mm512_max_epi32((__m512i)a, (__m512i)b); }

VEC_INLINE vm vf_greater(vf a, vf b) { return _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ); }
VEC_INLINE vm vf_not_less(vf a, vf b) { return _mm512_cmp_ps_mask(b, a, _CMP_NGT_UQ); }

VEC_INLINE vm vm_unless_nan(vm mask, vf a, vf b) {
    return _mm512_mask_cmp_ps_mask(mask, a, b, _CMP_ORD_Q);
}

VEC_INLINE vm vm_all(void) { return 0xFFFF; }
VEC_INLINE vm vm_and(vm a, vm b) { return _kand_mask16(a, b); }
VEC_INLINE vm vm_or(vm a, vm b) { return _kor_mask16(a, b); }
VEC_INLINE unsigned vm_lanes(vm mask) { return _cvtmask16_u32(mask); }
VEC_INLINE size_t vec_count(unsigned lanes) { return (size_t)__builtin_popcountll(lanes); }

VEC_INLINE vf vf_select(vm mask, vf yes, vf no) { return _mm512_mask_mov_ps(no, mask, yes); }

VEC_INLINE vf vf_select_bits(const uint32_t *words, size_t first, vf yes, vf no) {
    vm mask;
    memcpy(&mask, (const char *)words + first / 8, sizeof mask);
    return vf_select(mask, yes, no);
}

VEC_INLINE vf vf_or_zero(vm mask, vf value) {
    return (vf)_mm512_maskz_mov_epi32(mask, (__m512i)value);
}

VEC_INLINE vu vu_increment(vm mask, vu counts) {
    return (vu)_mm512_mask_sub_epi32((__m512i)counts, mask, (__m512i)counts, _mm512_set1_epi32(-1));
}

VEC_INLINE vu vu_set_bits(vm mask, vu value, uint32_t bits) {
    return (vu)_mm512_mask_or_epi32((__m512i)value, mask, (__m512i)value,
                                    _mm512_set1_epi32((int)bits));
}

VEC_INLINE vm vu_equal(vu a, vu b) { return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b); }
VEC_INLINE vu vu_min(vu a, vu b) { return (vu)_mm512_min_epu32((__m512i)a, (__m512i)b); }
VEC_INLINE vu vu_max(vu a, vu b) { return (vu)_mm512_max_epu32((__m512i)a, (__m512i)b); }

VEC_INLINE vu vu_max_or_min(vm takes_max, vu a, vu b) {
    return (vu)_mm512_mask_max_epu32((__m512i)vu_min(a, b), takes_max, (__m512i)a, (__m512i)b);
}

VEC_INLINE vu vu_permute(vu value, vu lanes) {
    return (vu)_mm512_permutexvar_epi32((__m512i)lanes, (__m512i)value);
}

/* In a register, since compressing to memory is microcoded on Zen 4; and merging, so that it does
 * not wait for an unrelated register's old value. */
VEC_INLINE vf vf_compressed(unsigned lanes, vf value) {
    return _mm512_mask_compress_ps(value, (__mmask16)lanes, value);
}

VEC_INLINE float vf_largest(vf value) { return _mm512_reduce_max_ps(value); }
VEC_INLINE float vf_smallest(vf value) { return _mm512_reduce_min_ps(value); }
VEC_INLINE float vf_sum(vf value) { return _mm512_reduce_add_ps(value); }

/* Not _mm512_reduce_add_epi32, whose additions are signed in GCC and must not wrap. */
VEC_INLINE uint32_t vu_sum(vu value) {
    value += (vu)_mm512_alignr_epi32((__m512i)value, (__m512i)value, 8);
    value += (vu)_mm512_alignr_epi32((__m512i)value, (__m512i)value, 4);
    value += (vu)_mm512_shuffle_epi32((__m512i)value, _MM_PERM_BADC);
    return value[0] + value[1];
}

VEC_INLINE uint32_t vu_union(vu value) { return (uint32_t)_mm512_reduce_or_epi32((__m512i)value); }

VEC_INLINE vf vf_running_sums(vf value) {
    __m512i zero = _mm512_setzero_si512();
    value += (vf)_mm512_alignr_epi32((__m512i)value, zero, 15);
    value += (vf)_mm512_alignr_epi32((__m512i)value, zero, 14);
    value += (vf)_mm512_alignr_epi32((__m512i)value, zero, 12);
    return value + (vf)_mm512_alignr_epi32((__m512i)value, zero, 8);
}

VEC_INLINE vf vf_swap_neighbours(vf value) { return _mm512_permute_ps(value, 0xB1); }

VEC_INLINE vf vf_splat_last(vf value) {
    return _mm512_permutexvar_ps(_mm512_set1_epi32(15), value);
}

#define VEC_EXP Sleef_expf16_u10avx512f
VEC_INLINE vf vf_exp(vf value) { return VEC_EXP(value); }
