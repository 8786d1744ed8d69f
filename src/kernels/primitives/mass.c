/* Adds up mass: exactly, or faster within proven bounds. tests/kernels checks the bounds. */
#include "kernels/primitives/sums.h"
#include "kernels/primitives/weights.h"

/* From here up to 0, exp rounds to 1. */
#define LEVEL_EXPONENT (-0x1p-26F)

/* Weighs a whole span without an exp, if its logits are all but equal to the best. Any other span
 * is usually refused at its first vector. */
OUT_OF_LINE static bool weigh_level_span(const float *logits, struct weighing weighing,
                                         float *weights) {
    float depth = LEVEL_EXPONENT / weighing.inverse_temperature;
    for (size_t i = 0; i < FIXED_SUM_SPAN; i += VEC_LANES) {
        if (vm_lanes(vf_greater(vf_splat(depth), vf_load(logits + i) - weighing.best)))
            return false;
        vf_store(weights + i, vf_splat(1));
    }
    return true;
}

HOT_CUTS void PER_ISA(tkp_weigh)(struct tokens *tokens, struct weighing weighing) {
    if (tokens->weighing.inverse_temperature == weighing.inverse_temperature)
        return;
    pad_list(tokens->logits, tokens->count, -INFINITY);
    tokens->mass = 0;
    tokens->weighing = weighing;
    for (size_t i = 0; i < tokens->count; i += FIXED_SUM_SPAN) {
        size_t count = smaller(FIXED_SUM_SPAN, tokens->count - i);
        if (RARELY(count == FIXED_SUM_SPAN) &&
            weigh_level_span(tokens->logits + i, weighing, tokens->weights + i)) {
            tokens->mass += FIXED_SUM_SPAN << MASS_BITS;
            continue;
        }
        weigh_span(tokens->logits + i, count, weighing, tokens->weights + i);
        tokens->mass += sum_span(tokens->weights + i, count, MASS_BITS);
    }
}

/* Appends the tile's logits that lie below the ceiling. */
VEC_INLINE size_t append_below(tkp_dtype dtype, const void *logits, float ceiling, float *below,
                               size_t count) {
    for (size_t first = 0; first < TILE_SIZE; first += BATCH_SIZE) {
        vf values[BATCH_VECTORS];
        UNROLL(16)
        for (size_t i = 0; i < BATCH_VECTORS; i++)
            values[i] = vf_load_logits(logits, dtype, first + i * VEC_LANES);
        UNROLL(16)
        for (size_t i = 0; i < BATCH_VECTORS; i++) {
            unsigned lanes = vm_lanes(vf_greater(vf_splat(ceiling), values[i]));
            vf_compress(below + count, lanes, values[i]);
            count += vec_count(lanes);
        }
    }
    return count;
}

/* Only the tokens below the ceiling pay for an exp. */
VEC_INLINE uint64_t exact_mass(tkp_dtype dtype, const struct row *row, size_t first, size_t end,
                               struct weighing weighing, float ceiling) {
    struct tiling tiling = tiling_of(row, dtype);
    _Alignas(64) float weights[FIXED_SUM_SPAN + BATCH_SIZE];
    uint64_t mass = 0;
    for (size_t tile = first; tile < end;) {
        size_t count = 0;
        if (ceiling == INFINITY) {
            size_t tiles = smaller(BLOCK_TILES, end - tile);
            weigh_tiles(dtype, row, tile, tiles, weighing, weights);
            count = tiles * TILE_SIZE;
            tile += tiles;
        } else {
            while (tile < end && count <= FIXED_SUM_SPAN - TILE_SIZE)
                count = append_below(dtype, tile_at(tiling, tile++), ceiling, weights, count);
            pad_list(weights, count, -INFINITY);
            weigh_span(weights, count, weighing, weights);
        }
        mass += sum_span(weights, count, MASS_BITS);
    }
    return mass;
}

VEC_INLINE double estimated_sum(tkp_dtype dtype, const struct row *row, size_t first, size_t end,
                                struct estimator estimator, float ceiling, bool fine) {
    struct viewer viewer = viewer_of(row, dtype);
    struct compensated_sum total = {vf_splat(0), vf_splat(0)};
    for (size_t tile = first; tile < end; tile++) {
        fetch_next_row(row, dtype, tile);
        struct view view;
        if (view_tile(dtype, viewer, tile, &view))
            total = add_tile(total, dtype, &view, estimator, ceiling,
                             fine ? FINE_BELOW_CEILING : ROUGH_BELOW_CEILING);
    }
    return vf_sum(total.sum);
}

OUT_OF_LINE static uint64_t exact_mass_of_any(const struct row *row, size_t first, size_t end,
                                              struct weighing weighing, float ceiling) {
    return WITH_DTYPE(row->dtype, exact_mass, row, first, end, weighing, ceiling);
}

OUT_OF_LINE static double estimated_sum_of_any(const struct row *row, size_t first, size_t end,
                                               struct estimator estimator, float ceiling,
                                               bool fine) {
    return fine ? WITH_VIEW(row, estimated_sum, row, first, end, estimator, ceiling, true)
                : WITH_VIEW(row, estimated_sum, row, first, end, estimator, ceiling, false);
}

HOT_TOP_P struct bracket PER_ISA(tkp_mass_in_tiles)(const struct row *row, size_t first,
                                                    size_t count, struct weighing weighing,
                                                    float ceiling, enum precision precision) {
    size_t end = first + count;
    size_t tokens = count * TILE_SIZE;
    struct estimator estimator = estimator_of(weighing);
    if (weighing.best == INFINITY && ceiling < INFINITY)
        return (struct bracket){0, 0};
    if (precision == PRECISION_EXACT || weighing.best == INFINITY) {
        uint64_t mass = exact_mass_of_any(row, first, end, weighing, ceiling);
        return (struct bracket){mass, mass};
    }
    bool fine = precision == PRECISION_FINE || !estimator.rough_holds;
    double sum = row->dtype == TKP_FLOAT32 && !fine
                     ? estimated_sum(TKP_FLOAT32, row, first, end, estimator, ceiling, false)
                     : estimated_sum_of_any(row, first, end, estimator, ceiling, fine);
    return fine ? fine_bracket(sum, tokens) : rough_bracket(sum, sum, tokens);
}

/* So far above the guess, 2^22 rough weights still add up to a float. */
#define MOST_POWER 100.0F

/* The listed tokens get the very weights that they had in the total, so their errors cancel. */
HOT_TOP_P bool PER_ISA(tkp_unlisted_mass)(struct job *job, const struct rough_total *total,
                                          float best, struct bracket *mass) {
    struct tokens *tokens = &job->tokens;
    struct estimator estimator = estimator_of(total->guess);
    if (RARELY(!estimator.rough_holds) ||
        RARELY(!((best - estimator.best) * estimator.slope <= immediate_float(MOST_POWER))))
        return false;
    pad_list(tokens->logits, tokens->count, -INFINITY);
    vf listed = vf_splat(0);
    size_t additions = 16; /* 9 in the total, 4 across these lanes, and some to spare */
    for (size_t i = 0; i < tokens->count; i += VEC_LANES, additions++)
        listed += rough_weights(vf_load(tokens->logits + i), estimator);
    double rest = (double)total->sum - vf_sum(listed);
    double error = total->sum * (double)(int64_t)additions * immediate_double(0x1p-24);
    vf weight_of_guess = vf_splat(estimator.best - best);
    polynomial_weights(&weight_of_guess, 1, estimator, -MOST_POWER - 1, false);
    double scale = vf_largest(weight_of_guess);
    *mass =
        rough_bracket((rest - error) * scale, (rest + error) * scale, job->row.tiles * TILE_SIZE);
    return true;
}
