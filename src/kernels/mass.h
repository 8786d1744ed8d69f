/* Weights and mass. Every answer rests on these definitions, so they must never change.
 *
 * A token's weight is SLEEF's exp of (logit - best) * (1 / temperature), all in float32. Its mass
 * is 2^40 times that, rounded to nearest. Integers add up to the same total in any order, which is
 * why no kernel or vector width can change an answer; 2^22 tokens stay below 2^63. */
#ifndef TKP_MASS_H
#define TKP_MASS_H

#include "kernels/keys.h"
#include "kernels/tile.h"

#define MASS_BITS 40
#define UNIT_MASS 0x1p40

/* A token this far below the best, at temperature 1, has no mass. */
#define NO_MASS_BELOW 30

/* A sum "reaches" its goal within this factor, so that 0.5 + 0.3 reaches 0.8. */
#define REACH (1 - 0x1p-21)

struct weighing {
    float best;                /* the row's largest logit */
    float inverse_temperature; /* 1 / temperature */
};

/* A mass known only to lie between two values, both included. */
struct bracket {
    uint64_t low, high;
};

/* A sum of rough weights that was begun before the best logit was known. */
struct rough_total {
    struct weighing guess; /* its best is some logit of the row */
    float sum;
};

static inline struct bracket bracket_sum(struct bracket a, struct bracket b) {
    return (struct bracket){a.low + b.low, a.high + b.high};
}

static inline uint64_t mass_of(float weight) {
    return (uint64_t)llrintf(weight * (float)UNIT_MASS);
}

/* The mass that the nucleus must reach. It never falls as `total` grows. */
static inline uint64_t nucleus_mass(double p, uint64_t total) {
    uint64_t mass = (uint64_t)ceil(p * REACH * (double)total);
    return mass > 0 ? mass : 1;
}

/* The draw is the first token at which the running mass exceeds this. It never falls as `total`
 * grows. */
static inline uint64_t draw_mass(double uniform, uint64_t total) {
    uint64_t mass = (uint64_t)(uniform * (double)total);
    return mass < total || total == 0 ? mass : total - 1;
}

/* The least logit that is not masked and reaches best + offset. */
static inline float floor_from_best(float best, double offset) {
    double floor = at_least(best + offset, immediate_double(LOWEST_LOGIT));
    float rounded = (float)floor;
    return rounded < floor ? next_above(rounded) : rounded;
}

#define LN_2 0.6931471805599453

/* Within 0.001 of the natural logarithm of a normal float: its exponent, and two terms of a series
 * for the rest. Floors need no more, and libm's is on a page that is in no cache. */
static inline double rough_log(float value) {
    uint32_t bits = tkp_float_bits(value);
    int exponent = (int)((bits + 0x00400000U) >> 23) - 127;
    double rest = tkp_bits_float(bits - ((uint32_t)exponent << 23)); /* from 0.75 to 1.5 */
    double ratio = (rest - 1) / (rest + 1);
    return exponent * LN_2 + ratio * (2 + ratio * ratio * (2.0 / 3));
}

/* About where a token has this mass, for choosing floors. */
static inline float logit_of_mass(struct weighing weighing, double mass) {
    return (float)(weighing.best +
                   rough_log((float)(mass / UNIT_MASS)) / weighing.inverse_temperature);
}

/* The other way round: a straight line between powers of two. It is up to
 * 7% too high, and this margin covers the roundings that could leave it too low. */
#define ROUGH_MASS_MARGIN 1.001

static inline double rough_mass_at(struct weighing weighing, float logit) {
    double power = (logit < weighing.best ? (double)logit - weighing.best : 0) *
                   weighing.inverse_temperature / LN_2;
    return tkp_bits_float((uint32_t)(at_least(power + MASS_BITS + 127, 1) * 0x1p23));
}

/* A logit that every token of the nucleus reaches, given at most the row's total mass: all the
 * tokens below it together weigh less than 1 - p of that. */
static inline float nucleus_floor(struct weighing weighing, double p, uint64_t total,
                                  size_t vocab) {
    /* Half a unit of mass may round up; the 1% covers the errors of exp, log and their arguments.
     */
    double mass = at_least((1 - p) * (double)total / (double)vocab - 0.5, 0.5) * 0.99;
    float floor = logit_of_mass(weighing, mass);
    return floor > LOWEST_LOGIT ? next_below(floor) : LOWEST_LOGIT;
}

#endif
