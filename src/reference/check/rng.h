/* Seeded choices for test inputs (SplitMix64). They use exact arithmetic only, so that a seed
 * means the same input on every platform. Draw once per statement: C leaves the order of two
 * calls in one expression to the compiler. */
#ifndef REFERENCE_RNG_H
#define REFERENCE_RNG_H

#include <stddef.h>
#include <stdint.h>

#define LENGTH_OF(array) (sizeof(array) / sizeof *(array))
#define RNG_PICK(rng, array) ((array)[rng_below(rng, LENGTH_OF(array))])

struct rng {
    uint64_t state;
};

static inline uint64_t scramble(uint64_t bits) {
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31U);
}

static inline uint64_t rng_bits(struct rng *rng) {
    return scramble(rng->state += 0x9E3779B97F4A7C15U);
}

/* For a limit below 2^32. */
static inline size_t rng_below(struct rng *rng, size_t limit) {
    return (size_t)((rng_bits(rng) >> 32U) * limit >> 32U);
}

static inline int rng_percent(struct rng *rng, size_t percent) {
    return rng_below(rng, 100) < percent;
}

static inline double rng_unit(struct rng *rng) { return (double)(rng_bits(rng) >> 11U) * 0x1p-53; }

/* From 1 to `limit`, each order of magnitude about equally often. */
static inline size_t rng_size(struct rng *rng, size_t limit) {
    size_t octaves = 0;
    while (limit >> octaves)
        octaves++;
    size_t top = limit >> rng_below(rng, octaves);
    return top - rng_below(rng, (top + 1) / 2);
}

/* A bell of deviation 1: the sum of four uniforms. */
static inline double rng_bell(struct rng *rng) {
    uint64_t bits = rng_bits(rng);
    uint64_t sum =
        (bits & 0xFFFFU) + (bits >> 16U & 0xFFFFU) + (bits >> 32U & 0xFFFFU) + (bits >> 48U);
    return ((double)sum - 131070) / 37837;
}

#endif
