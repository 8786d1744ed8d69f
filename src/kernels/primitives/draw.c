/* Finds the first token, in id order, at which the running mass exceeds a goal. */
#include "kernels/primitives/weights.h"

#define BLOCK_TILES ((size_t)8)
#define NOT_FOUND SIZE_MAX

/* Skips whole tiles, then whole lines, then walks. */
static size_t first_past(const float *weights, size_t count, uint64_t goal) {
    size_t place = 0;
    for (size_t span = TILE_SIZE; span >= LINE_SIZE; span /= TILE_LINES) {
        for (; count - place > span; place += span) {
            uint64_t mass = sum_span(weights + place, span, MASS_BITS);
            if (mass > goal)
                break;
            goal -= mass;
        }
    }
    for (; place < count; place++) {
        uint64_t mass = mass_of(weights[place]);
        if (mass > goal)
            return place;
        goal -= mass;
    }
    return NOT_FOUND;
}

size_t PER_ISA(tkp_draw_from_list)(const struct tokens *tokens, double uniform) {
    return first_past(tokens->weights, tokens->count, draw_mass(uniform, tokens->mass));
}

VEC_INLINE void weigh_tiles(tkp_dtype dtype, const struct row *row, size_t first, size_t count,
                            struct weighing weighing, float *weights) {
    struct tiling tiling = tiling_of(row, dtype);
    for (size_t i = 0; i < count; i++)
        weigh_span(dtype, tile_at(tiling, first + i), TILE_SIZE, weighing,
                   weights + i * TILE_SIZE);
}

/* Brackets the mass before each block, and weighs only the block that the draw falls in.
 * NOT_FOUND if the brackets leave more than one token possible, which exact ones never do. */
static size_t draw_at(struct job *job, struct weighing weighing, double uniform,
                      enum precision precision) {
    const struct row *row = &job->row;
    struct bracket *before = job->scratch[1];
    struct bracket total = {0, 0};
    size_t blocks = 0;
    for (size_t tile = 0; tile < row->tiles; tile += BLOCK_TILES) {
        struct bracket mass = PER_ISA(tkp_mass_in_tiles)(
            row, tile, smaller(BLOCK_TILES, row->tiles - tile), weighing, INFINITY, precision);
        before[blocks++] = total;
        total = (struct bracket){total.low + mass.low, total.high + mass.high};
    }
    struct bracket goal = {draw_mass(uniform, total.low), draw_mass(uniform, total.high)};
    size_t block = blocks - 1;
    while (before[block].high > goal.low)
        block--;

    float *weights = job->scratch[0];
    size_t first = block * BLOCK_TILES;
    size_t tiles = smaller(BLOCK_TILES, row->tiles - first);
    WITH_DTYPE(row->dtype, weigh_tiles, row, first, tiles, weighing, weights);
    size_t earliest = first_past(weights, tiles * TILE_SIZE, goal.low - before[block].high);
    size_t latest = first_past(weights, tiles * TILE_SIZE, goal.high - before[block].low);
    if (earliest != latest || latest == NOT_FOUND)
        return NOT_FOUND;
    return first * TILE_SIZE + latest - row->lead;
}

size_t PER_ISA(tkp_draw_from_row)(struct job *job, struct weighing weighing, double uniform) {
    size_t id = draw_at(job, weighing, uniform, PRECISION_FINE);
    return id != NOT_FOUND ? id : draw_at(job, weighing, uniform, PRECISION_EXACT);
}
