/* AArch64 Advanced SIMD. scalar.h defines the operations. */
#include <arm_neon.h>
#include <sleef.h>

#define VEC_LANES 4
#define VEC_MAX_KEEPS_NAN true

typedef float32x4_t vf;
typedef uint32x4_t vu;
typedef uint32x4_t vm;

VEC_INLINE vf vf_splat(float value) { return vdupq_n_f32(immediate_float(value)); }
VEC_INLINE vu vu_lane_numbers(void) { return (vu){0, 1, 2, 3}; }
VEC_INLINE vf vf_loaded_once(vf value) { return value; }

VEC_INLINE vf vf_of_integers(vu value) { return vcvtq_f32_u32(value); }
VEC_INLINE vf vf_load_f16(const uint16_t *from) {
    return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(from)));
}

VEC_INLINE vf vf_load_bf16(const uint16_t *from) { return (vf)vshll_n_u16(vld1_u16(from), 16); }

VEC_INLINE vf vf_mul_add(vf a, vf b, vf c) { return vfmaq_f32(c, a, b); }
VEC_INLINE vf vf_fused(vf a, vf b, vf c) { return vf_mul_add(a, b, c); }
VEC_INLINE vf vf_max(vf a, vf b) { return vmaxq_f32(a, b); }
VEC_INLINE vf vf_min(vf a, vf b) { return vminnmq_f32(a, b); }
VEC_INLINE vf vf_max_positive(vf a, vf b) { return (vf)vmaxq_s32((int32x4_t)a, (int32x4_t)b); }

VEC_INLINE vm vf_greater(vf a, vf b) { return vcgtq_f32(a, b); }
VEC_INLINE vm vf_not_less(vf a, vf b) { return ~vcltq_f32(a, b); }

VEC_INLINE vm vm_unless_nan(vm mask, vf a, vf b) {
    return mask & vceqq_f32(a, a) & vceqq_f32(b, b);
}

VEC_INLINE vm vm_all(void) { return vdupq_n_u32(UINT32_MAX); }
VEC_INLINE vm vm_and(vm a, vm b) { return a & b; }
VEC_INLINE vm vm_or(vm a, vm b) { return a | b; }

/* A narrowing shift fits the mask in a general register, and the product gathers one bit of each
 * lane at the top. */
VEC_INLINE unsigned vm_lanes(vm mask) {
    uint64_t narrowed = vget_lane_u64(vreinterpret_u64_u16(vshrn_n_u32(mask, 16)), 0);
    return (unsigned)((narrowed & 0x0001000100010001U) * 0x1000200040008000U >> 60);
}

/* A table of sixteen nibbles, since a population count would go through the vector unit. */
VEC_INLINE size_t vec_count(unsigned lanes) { return (0x4332322132212110U >> (4 * lanes)) & 7; }

VEC_INLINE vf vf_select(vm mask, vf yes, vf no) { return vbslq_f32(mask, yes, no); }

VEC_INLINE vf vf_select_bits(const uint32_t *words, size_t first, vf yes, vf no) {
    vu lane_bits = (vu){1, 2, 4, 8} << (uint32_t)(first % 32);
    return vf_select(vtstq_u32(vdupq_n_u32(words[first / 32]), lane_bits), yes, no);
}

VEC_INLINE vf vf_or_zero(vm mask, vf value) { return (vf)(mask & (vu)value); }
VEC_INLINE vu vu_increment(vm mask, vu counts) { return counts - mask; }
VEC_INLINE vu vu_set_bits(vm mask, vu value, uint32_t bits) { return value | ((vu)mask & bits); }

VEC_INLINE vm vu_equal(vu a, vu b) { return vceqq_u32(a, b); }
VEC_INLINE vu vu_min(vu a, vu b) { return vminq_u32(a, b); }
VEC_INLINE vu vu_max(vu a, vu b) { return vmaxq_u32(a, b); }

VEC_INLINE vu vu_max_or_min(vm takes_max, vu a, vu b) {
    return vbslq_u32(takes_max, vu_max(a, b), vu_min(a, b));
}

VEC_INLINE vu vu_permute(vu value, vu lanes) {
    return (vu)vqtbl1q_u8((uint8x16_t)value, (uint8x16_t)(lanes * 0x04040404U + 0x03020100U));
}

/* For each choice of lanes, the numbers of their bytes in order. */
#define LANE(i) (0x03020100U + (i)*0x04040404U)

static const uint32_t lane_orders[16][4] = {
    {0},
    {LANE(0)},
    {LANE(1)},
    {LANE(0), LANE(1)},
    {LANE(2)},
    {LANE(0), LANE(2)},
    {LANE(1), LANE(2)},
    {LANE(0), LANE(1), LANE(2)},
    {LANE(3)},
    {LANE(0), LANE(3)},
    {LANE(1), LANE(3)},
    {LANE(0), LANE(1), LANE(3)},
    {LANE(2), LANE(3)},
    {LANE(0), LANE(2), LANE(3)},
    {LANE(1), LANE(2), LANE(3)},
    {LANE(0), LANE(1), LANE(2), LANE(3)},
};

VEC_INLINE vf vf_compressed(unsigned lanes, vf value) {
    return (vf)vqtbl1q_u8((uint8x16_t)value, (uint8x16_t)vld1q_u32(lane_orders[lanes]));
}

VEC_INLINE float vf_largest(vf value) { return vmaxvq_f32(value); }
VEC_INLINE float vf_smallest(vf value) { return vminvq_f32(value); }
VEC_INLINE float vf_sum(vf value) { return vaddvq_f32(value); }
VEC_INLINE uint32_t vu_sum(vu value) { return vaddvq_u32(value); }

VEC_INLINE uint32_t vu_union(vu value) {
    uint64_t pair =
        vget_lane_u64(vreinterpret_u64_u32(vget_low_u32(value) | vget_high_u32(value)), 0);
    return (uint32_t)(pair | pair >> 32);
}

VEC_INLINE vf vf_running_sums(vf value) {
    value += vextq_f32(vf_splat(0), value, 3);
    return value + vextq_f32(vf_splat(0), value, 2);
}

VEC_INLINE vf vf_swap_neighbours(vf value) { return vrev64q_f32(value); }
VEC_INLINE vf vf_splat_last(vf value) { return vdupq_laneq_f32(value, 3); }

#define VEC_EXP Sleef_expf4_u10advsimd
VEC_INLINE vf vf_exp(vf value) { return VEC_EXP(value); }
