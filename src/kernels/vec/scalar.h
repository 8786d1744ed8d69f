/* One lane, in plain C: runs anywhere, and defines the operations for the other headers. */
#include <math.h>

#define VEC_LANES 1

typedef float vf;    /* float lanes */
typedef uint32_t vu; /* integer lanes */
typedef bool vm;     /* a truth value for each lane */

VEC_INLINE vf vf_splat(float value) { return value; }
VEC_INLINE vu vu_lane_numbers(void) { return 0; }
VEC_INLINE vf vf_of_integers(vu value) { return (float)(int32_t)value; } /* below 2^31 */
VEC_INLINE vf vf_load_f16(const uint16_t *from) { return tkp_f16_to_float(*from); }
VEC_INLINE vf vf_load_bf16(const uint16_t *from) { return tkp_bf16_to_float(*from); }

/* Stops an x86 compiler from loading a value again for each use, which halves a scan's speed. */
VEC_INLINE vf vf_loaded_once(vf value) { return value; }

/* Fused or not, so only for estimates. */
VEC_INLINE vf vf_mul_add(vf a, vf b, vf c) { return a * b + c; }

/* Rounded once, unless the processor cannot: libm would then take a hundred times as long. */
VEC_INLINE vf vf_fused(vf a, vf b, vf c) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("fma"))
        return a * b + c;
#endif
    return fmaf(a, b, c);
}

/* Where VEC_MAX_KEEPS_NAN is true, a NaN on either side wins, and scans need no test for one. */
#define VEC_MAX_KEEPS_NAN false
VEC_INLINE vf vf_max(vf a, vf b) { return a > b ? a : b; }

/* Where `a` is a quiet NaN, this gives `b`. */
VEC_INLINE vf vf_min(vf a, vf b) { return a < b ? a : b; }

/* vf_max for a positive `b` and no NaN, in the integer units, which are otherwise idle. */
VEC_INLINE vf vf_max_positive(vf a, vf b) { return vf_max(a, b); }

VEC_INLINE vm vf_greater(vf a, vf b) { return a > b; }
VEC_INLINE vm vf_not_less(vf a, vf b) { return !(a < b); } /* true for NaN */

/* Clears the lanes in which either is NaN. */
VEC_INLINE vm vm_unless_nan(vm mask, vf a, vf b) {
    /* The empty statement keeps this a branch. As arithmetic, GCC spills every answer. */
    if (RARELY(isunordered(a, b))) {
        __asm__ volatile("");
        return false;
    }
    return mask;
}

VEC_INLINE vm vm_all(void) { return true; }
VEC_INLINE vm vm_and(vm a, vm b) { return a & b; }
VEC_INLINE vm vm_or(vm a, vm b) { return a | b; }
VEC_INLINE unsigned vm_lanes(vm mask) { return mask; } /* bit i is lane i */
VEC_INLINE size_t vec_count(unsigned lanes) { return lanes; }

VEC_INLINE vf vf_select(vm mask, vf yes, vf no) { return mask ? yes : no; }

/* Lane i goes by bit `first` + i of the words. `first` is a multiple of the lanes. */
VEC_INLINE vf vf_select_bits(const uint32_t *words, size_t first, vf yes, vf no) {
    return words[first / 32] >> first % 32 & 1 ? yes : no;
}

VEC_INLINE vf vf_or_zero(vm mask, vf value) { return mask ? value : 0; }
VEC_INLINE vu vu_increment(vm mask, vu counts) { return counts + mask; }
VEC_INLINE vu vu_set_bits(vm mask, vu value, uint32_t bits) { return value | (bits & (0U - mask)); }

VEC_INLINE vm vu_equal(vu a, vu b) { return a == b; }
VEC_INLINE vu vu_min(vu a, vu b) { return a < b ? a : b; }
VEC_INLINE vu vu_max(vu a, vu b) { return a > b ? a : b; }
VEC_INLINE vu vu_max_or_min(vm takes_max, vu a, vu b) { return (a > b) == takes_max ? a : b; }

/* Lane i gets the lane whose number `lanes` holds at i. */
VEC_INLINE vu vu_permute(vu value, vu lanes) {
    (void)lanes;
    return value;
}

/* The chosen lanes first, in order; anything after them. */
VEC_INLINE vf vf_compressed(unsigned lanes, vf value) {
    (void)lanes;
    return value;
}

VEC_INLINE float vf_largest(vf value) { return value; }
VEC_INLINE float vf_smallest(vf value) { return value; }
VEC_INLINE float vf_sum(vf value) { return value; } /* as a tree */
VEC_INLINE uint32_t vu_sum(vu value) { return value; }
VEC_INLINE uint32_t vu_union(vu value) { return value; }
VEC_INLINE vf vf_running_sums(vf value) { return value; }
VEC_INLINE vf vf_swap_neighbours(vf value) { return value; } /* lanes 0 and 1, 2 and 3, ... */
VEC_INLINE vf vf_splat_last(vf value) { return value; }

/* SLEEF's exp gives the same bits on every instruction set that has FMA: in SLEEF 3 these names
 * are aliases of the deterministic "finz" ones. sleef.h hides the scalar one from code built
 * without FMA. */
float Sleef_expf1_u10purecfma(float);
float Sleef_expf1_u10purec(float);

#define VEC_EXP Sleef_expf1_u10purecfma
VEC_INLINE vf vf_exp(vf value) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("fma") || !__builtin_cpu_supports("avx2"))
        return Sleef_expf1_u10purec(value);
#endif
    return VEC_EXP(value);
}
