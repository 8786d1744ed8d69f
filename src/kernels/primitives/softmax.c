/* Softmax: one exp pass, whose total is an integer, then one pass to scale. */
#include "kernels/primitives/weights.h"

/* Finer than mass: 2^22 tokens may each round by 2^-45, and the sum must be within 1e-6. */
#define TOTAL_BITS 44

VEC_INLINE double write_weights(tkp_dtype dtype, const struct row *row, struct weighing weighing,
                                float *out) {
    struct tiling tiling = tiling_of(row, dtype);
    /* The total can reach 2^66, so it is kept in two parts. */
    uint64_t high = 0;
    uint64_t low = 0;
    for (size_t tile = 0; tile < row->tiles; tile++) {
        float edge[TILE_SIZE];
        bool is_edge = tile == 0 || tile == row->tiles - 1;
        float *weights = is_edge ? edge : out + (tile * TILE_SIZE - row->lead);
        weigh_span(dtype, tile_at(tiling, tile), TILE_SIZE, weighing, weights);
        uint64_t sum = sum_span(weights, TILE_SIZE, TOTAL_BITS);
        high += sum >> 32;
        low += sum & UINT32_MAX;
        if (is_edge) {
            struct tile_span span = row_span(row, tile);
            memcpy(out + span.first_id, edge + span.padding, span.count * sizeof *out);
        }
    }
    return ldexp((double)(high + (low >> 32)), 32 - TOTAL_BITS) +
           ldexp((double)(low & UINT32_MAX), -TOTAL_BITS);
}

double PER_ISA(tkp_softmax)(const struct row *row, struct weighing weighing, double total,
                            float *out) {
    double sum = WITH_DTYPE(row->dtype, write_weights, row, weighing, out);
    float scale = (float)(1 / (total > 0 ? total : sum));
    size_t vocab = row->vocab;
    for (size_t i = 0; i < vocab; i++)
        out[i] = (out[i] < LEAST_WEIGHT ? 0 : out[i]) * scale;
    return sum;
}
