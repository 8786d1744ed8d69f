/* Seeded choices for test inputs (SplitMix64). They use exact arithmetic only, so that a seed
 * means the same input on every platform. Throw once per statement: C leaves the order of two
 * calls in one expression to the compiler. */
#ifndef REFERENCE_DICE_H
#define REFERENCE_DICE_H

#include <stddef.h>
#include <stdint.h>

#define LENGTH_OF(array) (sizeof(array) / sizeof *(array))
#define DICE_PICK(dice, array) ((array)[dice_below(dice, LENGTH_OF(array))])

struct dice {
    uint64_t state;
};

static inline uint64_t scramble(uint64_t bits) {
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31U);
}

static inline uint64_t dice_bits(struct dice *dice) {
    return scramble(dice->state += 0x9E3779B97F4A7C15U);
}

/* For a limit below 2^32. */
static inline size_t dice_below(struct dice *dice, size_t limit) {
    return (size_t)((dice_bits(dice) >> 32U) * limit >> 32U);
}

static inline int dice_percent(struct dice *dice, size_t percent) {
    return dice_below(dice, 100) < percent;
}

static inline double dice_unit(struct dice *dice) {
    return (double)(dice_bits(dice) >> 11U) * 0x1p-53;
}

/* From 1 to `limit`, each order of magnitude about equally often. */
static inline size_t dice_size(struct dice *dice, size_t limit) {
    size_t octaves = 0;
    while (limit >> octaves)
        octaves++;
    size_t top = limit >> dice_below(dice, octaves);
    return top - dice_below(dice, (top + 1) / 2);
}

/* A bell of deviation 1: the sum of four uniforms. */
static inline double dice_bell(struct dice *dice) {
    uint64_t bits = dice_bits(dice);
    uint64_t sum =
        (bits & 0xFFFFU) + (bits >> 16U & 0xFFFFU) + (bits >> 32U & 0xFFFFU) + (bits >> 48U);
    return ((double)sum - 131070) / 37837;
}

#endif
