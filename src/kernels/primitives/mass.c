/* Adds up mass: exactly, or faster within proven bounds. tests/kernels checks the bounds. */
#include "kernels/primitives/estimates.h"
#include "kernels/primitives/weights.h"

void PER_ISA(tkp_weigh)(struct tokens *tokens, float coldness) {
    if (tokens->coldness == coldness)
        return;
    struct weighing weighing = {.coldness = coldness};
    float lowest;
    PER_ISA(tkp_extent)(tokens, &lowest, &weighing.best);
    pad_list(tokens->logits, tokens->count, -INFINITY);
    tokens->mass = 0;
    tokens->coldness = coldness;
    for (size_t i = 0; i < tokens->count; i += FIXED_SUM_SPAN) {
        size_t count = smaller(FIXED_SUM_SPAN, tokens->count - i);
        weigh_span(TKP_FLOAT32, tokens->logits + i, count, weighing, tokens->weights + i);
        tokens->mass += sum_span(tokens->weights + i, count, MASS_BITS);
    }
}

VEC_INLINE uint64_t exact_mass(tkp_dtype dtype, const struct row *row, size_t first, size_t end,
                               struct weighing weighing, float ceiling) {
    struct tiling tiling = tiling_of(row, dtype);
    uint64_t mass = 0;
    for (size_t tile = first; tile < end; tile++) {
        /* Only the tokens below the ceiling pay for an exp. */
        const void *logits = tile_at(tiling, tile);
        float below[TILE_SIZE + LINE_SIZE];
        if (ceiling == INFINITY) {
            weigh_span(dtype, logits, TILE_SIZE, weighing, below);
            mass += sum_span(below, TILE_SIZE, MASS_BITS);
            continue;
        }
        size_t count = 0;
        for (size_t i = 0; i < TILE_SIZE; i += VEC_LANES) {
            vf values = vf_load_logits(logits, dtype, i);
            unsigned lanes = vm_lanes(vf_greater(vf_splat(ceiling), values));
            vf_compress(below + count, lanes, values);
            count += vec_count(lanes);
        }
        pad_list(below, count, -INFINITY);
        weigh_span(TKP_FLOAT32, below, count, weighing, below);
        mass += sum_span(below, count, MASS_BITS);
    }
    return mass;
}

/* The sum of the estimated weights. No weight passes through more than 13 float additions. */
VEC_INLINE double estimated_sum(tkp_dtype dtype, const struct row *row, size_t first, size_t end,
                                struct estimator estimator, float ceiling, bool fine) {
    struct tiling tiling = tiling_of(row, dtype);
    double total = 0;
    for (size_t tile = first; tile < end; tile++) {
        const void *logits = tile_at(tiling, tile);
        vf sums[LINE_VECTORS] = {0};
        UNROLL(2)
        for (size_t line = 0; line < TILE_LINES; line += 2) {
            UNROLL(16)
            for (size_t v = 0; v < LINE_VECTORS; v++) {
                vf pair[2];
                UNROLL(16)
                for (size_t i = 0; i < 2; i++) {
                    vf x = vf_load_logits(logits, dtype, (line + i) * LINE_SIZE + v * VEC_LANES);
                    pair[i] =
                        vf_or_zero(vf_greater(vf_splat(ceiling), x),
                                   fine ? fine_weights(x, estimator) : rough_weights(x, estimator));
                }
                sums[v] += pair[0] + pair[1];
            }
        }
        UNROLL(16)
        for (size_t width = LINE_VECTORS / 2; width > 0; width /= 2) {
            UNROLL(16)
            for (size_t v = 0; v < width; v++)
                sums[v] += sums[v + width];
        }
        total += vf_sum(sums[0]);
    }
    return total;
}

/* Rounding to whole units of mass, and the estimates' clamp, move each token by under 0.51. */
static struct bracket bracket_of(double low_sum, double high_sum, size_t tokens) {
    double rounding = 0.51 * (double)tokens + 1;
    return (struct bracket){(uint64_t)fmax(low_sum * UNIT_MASS - rounding, 0),
                            (uint64_t)(high_sum * UNIT_MASS + rounding)};
}

struct bracket PER_ISA(tkp_mass_in_tiles)(const struct row *row, size_t first, size_t count,
                                          struct weighing weighing, float ceiling,
                                          enum precision precision) {
    size_t end = first + count;
    size_t tokens = count * TILE_SIZE;
    struct estimator estimator = estimator_of(weighing);
    if (weighing.best == INFINITY && ceiling < INFINITY)
        return (struct bracket){0, 0};
    if (precision == PRECISION_EXACT || weighing.best == INFINITY) {
        uint64_t mass = WITH_DTYPE(row->dtype, exact_mass, row, first, end, weighing, ceiling);
        return (struct bracket){mass, mass};
    }
    if (precision == PRECISION_ROUGH && estimator.rough_holds) {
        double sum = WITH_DTYPE(row->dtype, estimated_sum, row, first, end, estimator, ceiling, 0);
        return bracket_of(sum * ROUGH_LEAST, sum * ROUGH_MOST, tokens);
    }
    double sum = WITH_DTYPE(row->dtype, estimated_sum, row, first, end, estimator, ceiling, 1);
    double error = sum * fine_error(sum, tokens);
    return bracket_of(sum - error, sum + error, tokens);
}

struct bracket PER_ISA(tkp_mass_below)(const struct row *row, struct weighing weighing,
                                       float ceiling, enum precision precision) {
    return PER_ISA(tkp_mass_in_tiles)(row, 0, row->tiles, weighing, ceiling, precision);
}
