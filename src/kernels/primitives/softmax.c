/* Softmax: one pass of a polynomial exp, whose total is an integer, then one pass to scale.
 *
 * No token is kept or drawn by these weights, so they need not be SLEEF's. They need only their
 * tolerance, and the same bits on every instruction set. */
#include "kernels/primitives/estimates.h"
#include "kernels/primitives/short.h"
#include "kernels/primitives/weights.h"

/* Finer than mass: 2^22 tokens may each round by 2^-45, and the sum must be within 1e-6. */
#define TOTAL_BITS 44
#define TOTAL_UNIT 0x1p-44
#define TOTAL_TILES ((size_t)2) /* the most that a fixed_sum of those bits can take */

/* Weights stop falling here, since denormals are slow. One that does is written as 0. */
#define LEAST_SOFTMAX_POWER (-125.0F)
#define LEAST_SOFTMAX_WEIGHT 0x1.01p-125F

/* A short row goes in steps of this many vectors, so as to weigh little of its padding. */
#define SHORT_ABREAST ((size_t)2)

/* Adds weights to `sum`, and stores them unless `weights` is NULL. Goes on to a whole step of
 * `abreast` vectors. `is_finite` vouches for the best logit, which saves a step. */
VEC_INLINE struct fixed_sum add_span(tkp_dtype dtype, const void *logits, size_t count,
                                     size_t abreast, struct estimator estimator, bool is_finite,
                                     struct fixed_sum sum, float *weights) {
    size_t first = 0;
    UNROLL(1)
    do {
        vf values[ABREAST];
        UNROLL(16)
        for (size_t i = 0; i < abreast; i++) {
            vf own = vf_load_logits(logits, dtype, first + i * VEC_LANES);
            values[i] = is_finite ? own - estimator.best : distance_below(own, estimator.best);
        }
        polynomial_weights(values, abreast, estimator, LEAST_SOFTMAX_POWER, true);
        UNROLL(16)
        for (size_t i = 0; i < abreast; i++) {
            if (weights)
                vf_store(weights + first + i * VEC_LANES, values[i]);
            sum = fixed_add(sum, values[i], TOTAL_BITS);
        }
        first += abreast * VEC_LANES;
    } while (first < count);
    return sum;
}

VEC_INLINE struct fixed_sum write_tile(tkp_dtype dtype, const struct row *row, size_t tile,
                                       struct estimator estimator, bool is_finite,
                                       struct fixed_sum sum, float *out) {
    float edge[TILE_SIZE];
    struct tile_span span = row_span(row, tile);
    bool is_whole = span.count == TILE_SIZE;
    sum = add_span(dtype, tile_at(tiling_of(row, dtype), tile), TILE_SIZE, ABREAST, estimator,
                   is_finite, sum, is_whole ? out + span.first_id : edge);
    if (!is_whole)
        memcpy(out + span.first_id, edge + span.padding, span.count * sizeof *out);
    return sum;
}

/* Unless `blocks` is NULL, it receives a bracket on the mass of each block. */
VEC_INLINE double sum_weights(tkp_dtype dtype, const struct row *row, struct estimator estimator,
                              bool is_finite, bool writes, float *out, struct bracket *blocks) {
    struct tiling tiling = tiling_of(row, dtype);
    /* The total can reach 2^66, so it is kept in two parts. */
    uint64_t high = 0;
    uint64_t low = 0;
    uint64_t in_block = 0;
    for (size_t first = 0; first < row->tiles; first += TOTAL_TILES) {
        struct fixed_sum sum = {vu_zero(), vu_zero()};
        size_t end = smaller(first + TOTAL_TILES, row->tiles);
        UNROLL(1)
        for (size_t tile = first; tile < end; tile++)
            sum = writes ? write_tile(dtype, row, tile, estimator, is_finite, sum, out)
                         : add_span(dtype, tile_at(tiling, tile), TILE_SIZE, ABREAST, estimator,
                                    is_finite, sum, NULL);
        uint64_t more = fixed_total(sum, (end - first) * TILE_SIZE, TOTAL_BITS);
        high += more >> 32;
        low += more & UINT32_MAX;
        in_block += more;
        if (blocks && (end % BLOCK_TILES == 0 || end == row->tiles)) {
            *blocks++ =
                fine_bracket((double)(int64_t)in_block * TOTAL_UNIT, BLOCK_TILES * TILE_SIZE);
            in_block = 0;
        }
    }
    double total = (double)(high + (low >> 32)) * 0x1p32 + (double)(low & UINT32_MAX);
    return total * TOTAL_UNIT;
}

/* For a row whose best logit is +inf, whatever its dtype. `out` may be NULL. */
OUT_OF_LINE static double sum_beside_infinity(const struct row *row, struct weighing weighing,
                                              float *out, struct bracket *blocks) {
    return sum_weights(row->dtype, row, estimator_of(weighing), false, out != NULL, out, blocks);
}

double PER_ISA(tkp_total_weight)(const struct row *row, struct weighing weighing,
                                 struct bracket *blocks) {
    if (weighing.best == INFINITY)
        return sum_beside_infinity(row, weighing, NULL, blocks);
    return WITH_DTYPE(row->dtype, sum_weights, row, estimator_of(weighing), true, false, NULL,
                      blocks);
}

VEC_INLINE vf scaled(vf weights, float scale) {
    return vf_or_zero(vf_not_less(weights, vf_splat(LEAST_SOFTMAX_WEIGHT)), weights) * scale;
}

/* `out` may be `weights`. The last vector overlaps the one before it. */
VEC_INLINE void scale_span(const float *weights, size_t count, float scale, float *out) {
    if (count < VEC_LANES) {
        float few[VEC_LANES] = {0};
        memcpy(few, weights, count * sizeof *few);
        vf_store(few, scaled(vf_load(few), scale));
        memcpy(out, few, count * sizeof *few);
        return;
    }
    vf last = vf_load(weights + count - VEC_LANES);
    for (size_t i = 0; i < count - VEC_LANES; i += VEC_LANES)
        vf_store(out + i, scaled(vf_load(weights + i), scale));
    vf_store(out + count - VEC_LANES, scaled(last, scale));
}

void PER_ISA(tkp_softmax)(const struct row *row, struct weighing weighing, double total,
                          float *out) {
    double sum = weighing.best == INFINITY
                     ? sum_beside_infinity(row, weighing, out, NULL)
                     : WITH_STORED_DTYPE(row->dtype, sum_weights, row, estimator_of(weighing), true,
                                         true, out, NULL);
    float scale = (float)(1 / (total > 0 ? total : sum));
    /* From the end, which is still in the cache. */
    size_t left = row->vocab;
    for (; left >= 2 * TILE_SIZE; left -= TILE_SIZE)
        scale_span(out + left - TILE_SIZE, TILE_SIZE, scale, out + left - TILE_SIZE);
    scale_span(out, left, scale, out);
}

VEC_INLINE tkp_status short_softmax(tkp_dtype dtype, const struct row *row, float *out) {
    const void *logits = tile_at(tiling_of(row, dtype), 0);
    float columns[LINE_SIZE];
    float best = short_maxima(dtype, logits, row->vocab, columns);
    if (!(best > -INFINITY))
        return status_of_best(best);
    _Alignas(64) float weights[TILE_SIZE];
    size_t step = SHORT_ABREAST * VEC_LANES;
    size_t count = (row->vocab + step - 1) / step * step;
    struct fixed_sum sum =
        add_span(dtype, logits, row->vocab, SHORT_ABREAST, estimator_of((struct weighing){best, 1}),
                 false, (struct fixed_sum){vu_zero(), vu_zero()}, weights);
    double total = (double)(int64_t)fixed_total(sum, count, TOTAL_BITS);
    scale_span(weights, row->vocab, (float)(1 / TOTAL_UNIT / total), out);
    return TKP_OK;
}

tkp_status PER_ISA(tkp_short_softmax)(const struct row *row, float *out) {
    return WITH_STORED_DTYPE(row->dtype, short_softmax, row, out);
}
