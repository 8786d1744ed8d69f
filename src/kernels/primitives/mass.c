/* Adds up mass: exactly, or faster within proven bounds. tests/kernels checks the bounds. */
#include "kernels/primitives/estimates.h"
#include "kernels/primitives/view.h"
#include "kernels/primitives/weights.h"

HOT_LIST void PER_ISA(tkp_weigh)(struct tokens *tokens, struct weighing weighing) {
    if (tokens->weighing.inverse_temperature == weighing.inverse_temperature)
        return;
    pad_list(tokens->logits, tokens->count, -INFINITY);
    tokens->mass = 0;
    tokens->weighing = weighing;
    for (size_t i = 0; i < tokens->count; i += FIXED_SUM_SPAN) {
        size_t count = smaller(FIXED_SUM_SPAN, tokens->count - i);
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

/* The i-th vector of a batch. A sum does not mind the order, so bfloat16 needs no widening: one
 * vector takes the even logits and the next the odd ones. */
VEC_INLINE vf load_in_any_order(const struct view *view, tkp_dtype dtype, size_t first, size_t i) {
    if (dtype != TKP_BFLOAT16)
        return view_load(dtype, view, first + i * VEC_LANES);
    vu pairs;
    memcpy(&pairs, (const uint16_t *)view->logits + first + (i - i % 2) * VEC_LANES, sizeof pairs);
    return vf_from_bits(i % 2 ? pairs & 0xFFFF0000U : pairs << 16);
}

VEC_INLINE vf estimated_batch(tkp_dtype dtype, const struct view *view, size_t first,
                              struct estimator estimator, float ceiling, bool fine) {
    vf weights[BATCH_VECTORS];
    UNROLL(16)
    for (size_t done = 0; done < BATCH_VECTORS; done += ABREAST) {
        vm counts[ABREAST];
        UNROLL(16)
        for (size_t i = 0; i < ABREAST; i++) {
            vf logits = load_in_any_order(view, dtype, first, done + i);
            counts[i] = vf_greater(vf_splat(ceiling), logits);
            weights[done + i] = fine ? logits - estimator.best : rough_weights(logits, estimator);
        }
        if (fine)
            polynomial_weights(weights + done, ABREAST, estimator, LEAST_POWER, false);
        UNROLL(16)
        for (size_t i = 0; i < ABREAST; i++)
            weights[done + i] = vf_or_zero(counts[i], weights[done + i]);
    }
    UNROLL(16)
    for (size_t width = BATCH_VECTORS / 2; width > 0; width /= 2) {
        UNROLL(16)
        for (size_t i = 0; i < width; i++)
            weights[i] += weights[i + width];
    }
    return weights[0];
}

/* Kahan's summation keeps the error to that of 9 additions, however long the row: three in a batch,
 * two of its own and four across the lanes. */
VEC_INLINE double estimated_sum(tkp_dtype dtype, const struct row *row, size_t first, size_t end,
                                struct estimator estimator, float ceiling, bool fine) {
    struct viewer viewer = viewer_of(row, dtype);
    vf sum = vf_splat(0);
    vf excess = vf_splat(0);
    for (size_t tile = first; tile < end; tile++) {
        fetch_next_row(row, dtype, tile);
        struct view view;
        if (!view_tile(dtype, viewer, tile, &view))
            continue;
        UNROLL(2)
        for (size_t i = 0; i < TILE_SIZE; i += BATCH_SIZE) {
            vf more = estimated_batch(dtype, &view, i, estimator, ceiling, fine) - excess;
            vf next = sum + more;
            excess = (next - sum) - more;
            sum = next;
        }
    }
    return vf_sum(sum);
}

/* Rounding to whole units of mass, and the estimates' clamp, move each token by under 0.51. */
static struct bracket bracket_of(double low_sum, double high_sum, size_t tokens) {
    double rounding = 0.51 * (double)tokens + 1;
    return (struct bracket){(uint64_t)at_least(low_sum * UNIT_MASS - rounding, 0),
                            (uint64_t)(high_sum * UNIT_MASS + rounding)};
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
    if (!fine)
        return bracket_of(sum * ROUGH_LEAST, sum * ROUGH_MOST, tokens);
    double error = sum * fine_error(sum, tokens);
    return bracket_of(sum - error, sum + error, tokens);
}
