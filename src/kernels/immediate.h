/* Constants that an instruction carries with it.
 *
 * Compilers keep floating-point constants in a pool that the linker spreads over several pages.
 * Hot code cannot fetch those ahead, and would wait for each. */
#ifndef TKP_IMMEDIATE_H
#define TKP_IMMEDIATE_H

#include "kernels/half.h"
#include "kernels/hints.h"

/* Hides the value from the compiler, which must then build it in a general register. */
ALWAYS_INLINE uint64_t immediate_bits(uint64_t bits) {
    __asm__("" : "+r"(bits));
    return bits;
}

/* Both leave alone a value that is no constant. */
ALWAYS_INLINE float immediate_float(float value) {
    uint32_t bits = tkp_float_bits(value);
    return __builtin_constant_p(bits) && bits ? tkp_bits_float((uint32_t)immediate_bits(bits))
                                              : value;
}

ALWAYS_INLINE double immediate_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (__builtin_constant_p(bits) && bits) {
        bits = immediate_bits(bits);
        memcpy(&value, &bits, sizeof value);
    }
    return value;
}

#endif
