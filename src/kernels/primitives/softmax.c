/* Softmax: one exp pass, whose total is an integer, then one pass to scale. */
#include "kernels/primitives/weights.h"

/* Finer than mass: 2^22 tokens may each round by 2^-45, and the sum must be within 1e-6. */
#define TOTAL_BITS 44
#define TOTAL_SPAN ((size_t)512) /* the most weights that a fixed_sum of those bits can take */

/* It can reach 2^66, so it is kept in two parts. */
struct total {
    uint64_t high, low;
};

static void add_weights(struct total *total, const float *weights, size_t count) {
    for (size_t i = 0; i < count; i += TOTAL_SPAN) {
        uint64_t sum = sum_span(weights + i, smaller(TOTAL_SPAN, count - i), TOTAL_BITS);
        total->low += sum & UINT32_MAX;
        total->high += (sum >> 32) + (total->low >> 32);
        total->low &= UINT32_MAX;
    }
}

static double write_weights(const struct row *row, struct weighing weighing, float *out) {
    struct total total = {0, 0};
    for (size_t tile = 0, count = 0; tile < row->tiles; tile += count) {
        float edge[TILE_SIZE];
        bool is_edge = tile == 0 || tile == row->tiles - 1;
        struct tile_span span = row_span(row, tile);
        float *weights = is_edge ? edge : out + span.first_id;
        count = is_edge ? 1 : smaller(BLOCK_TILES, row->tiles - 1 - tile);
        WITH_DTYPE(row->dtype, weigh_tiles, row, tile, count, weighing, weights);
        add_weights(&total, weights, count * TILE_SIZE);
        if (is_edge)
            memcpy(out + span.first_id, edge + span.padding, span.count * sizeof *out);
    }
    return ((double)total.high * 0x1p32 + (double)total.low) / (double)((uint64_t)1 << TOTAL_BITS);
}

VEC_INLINE void scale_span(float *weights, size_t count, float scale) {
    for (size_t i = 0; i < count; i++)
        weights[i] = (weights[i] < LEAST_WEIGHT ? 0 : weights[i]) * scale;
}

double PER_ISA(tkp_softmax)(const struct row *row, struct weighing weighing, double total,
                            float *out) {
    double sum = write_weights(row, weighing, out);
    float scale = (float)(1 / (total > 0 ? total : sum));
    /* From the end, which is still in the cache. */
    size_t left = row->vocab;
    for (; left >= TILE_SIZE; left -= TILE_SIZE)
        scale_span(out + left - TILE_SIZE, TILE_SIZE, scale);
    scale_span(out, left, scale);
    return sum;
}
