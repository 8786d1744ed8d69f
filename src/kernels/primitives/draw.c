/* Finds the first token, in id order, at which the running mass exceeds a goal. */
#include "kernels/primitives/weights.h"

#define NOT_FOUND SIZE_MAX

/* The weights to draw from, and which of them count: all, unless there are logits. */
struct stretch {
    const float *weights, *logits;
    float floor;
    bool takes_ties; /* whether a token at the floor counts */
};

VEC_INLINE uint64_t mass_from(struct stretch stretch, size_t first, size_t count) {
    if (!stretch.logits)
        return sum_span(stretch.weights + first, count, MASS_BITS);
    struct fixed_sum sum = {vu_zero(), vu_zero()};
    vf floor = vf_splat(stretch.floor);
    for (size_t i = first; i < first + count; i += VEC_LANES) {
        vf logits = vf_load(stretch.logits + i);
        vf weights = vf_load(stretch.weights + i);
        sum = fixed_add(sum,
                        stretch.takes_ties ? vf_or_zero(vf_not_less(logits, floor), weights)
                                           : vf_or_zero(vf_greater(logits, floor), weights),
                        MASS_BITS);
    }
    return fixed_total(sum, count, MASS_BITS);
}

/* The shortest span that is skipped by its mass. */
#define SHORT_SPAN (FIXED_SUM_SPAN / 64)

/* Skips long spans, then short ones, and returns the place where the goal is near. */
HOT_CUTS static size_t skip_spans(const struct stretch *stretch, size_t place, size_t end,
                                  uint64_t *goal) {
    for (size_t span = FIXED_SUM_SPAN; span >= SHORT_SPAN; span /= 8) {
        for (; end - place > span; place += span) {
            uint64_t mass = mass_from(*stretch, place, span);
            if (mass > *goal)
                break;
            *goal -= mass;
        }
    }
    return place;
}

/* Takes the mass that it passes off the goal. */
VEC_INLINE size_t first_past(struct stretch stretch, size_t place, size_t end, uint64_t *goal) {
    if (end - place > 2 * SHORT_SPAN)
        place = skip_spans(&stretch, place, end, goal);
    for (; place < end; place++) {
        bool counts =
            !stretch.logits || (stretch.logits[place] > stretch.floor) |
                                   (stretch.takes_ties & (stretch.logits[place] == stretch.floor));
        uint64_t mass = counts * mass_of(stretch.weights[place]);
        if (mass > *goal)
            return place;
        *goal -= mass;
    }
    return NOT_FOUND;
}

/* The place of the first tie that the cut leaves out. Searches from the end, since a cut through a
 * long run of ties usually keeps most of them. */
OUT_OF_LINE static size_t end_of_ties(const struct tokens *tokens, struct cut cut) {
    size_t place = tokens->count;
    size_t left = cut.surplus;
    for (; place > BATCH_SIZE; place -= BATCH_SIZE) {
        uint32_t ties = 0;
        for (size_t i = 0; i < BATCH_SIZE; i++)
            ties += tokens->logits[place - BATCH_SIZE + i] == cut.logit;
        if (ties >= left)
            break;
        left -= ties;
    }
    while (left > 0)
        left -= tokens->logits[--place] == cut.logit;
    return place;
}

/* `into` receives how far the goal lies into the drawn token's own mass. */
HOT_CUTS static size_t draw_within(const struct tokens *tokens, struct cut cut, double uniform,
                                   uint64_t *into) {
    *into = draw_mass(uniform, cut.mass);
    size_t middle = cut.surplus ? end_of_ties(tokens, cut) : tokens->count;
    struct stretch stretch = {tokens->weights, tokens->logits, cut.logit, true};
    size_t place = first_past(stretch, 0, middle, into);
    stretch.takes_ties = false;
    return place != NOT_FOUND ? place : first_past(stretch, middle, tokens->count, into);
}

HOT_CUTS size_t PER_ISA(tkp_draw_from_list)(const struct tokens *tokens, struct cut cut,
                                            double uniform) {
    uint64_t into;
    return draw_within(tokens, cut, uniform, &into);
}

/* More mass moves the goal on by the uniform's share of it. If it stands before the token, it moves
 * the token on by all of it. */
HOT_CUTS bool PER_ISA(tkp_draw_holds)(const struct tokens *tokens, struct cut cut, double uniform,
                                      uint64_t more) {
    uint64_t into;
    uint64_t own = mass_of(tokens->weights[draw_within(tokens, cut, uniform, &into)]);
    uint64_t moved = draw_mass(uniform, more);
    /* Each goal is a product of doubles, rounded down. */
    uint64_t rounding = 4 + ((cut.mass + more) >> 50);
    return into + moved + rounding < own && into + moved >= more + rounding;
}

/* Finds the block that the draw falls in from brackets on each one's mass, and weighs only that.
 * NOT_FOUND if the brackets leave more than one token possible, which exact ones never do. */
static size_t draw_by_blocks(struct job *job, struct weighing weighing, double uniform,
                             struct bracket *masses) {
    const struct row *row = &job->row;
    struct bracket *before = masses;
    struct bracket total = {0, 0};
    size_t blocks = (row->tiles + BLOCK_TILES - 1) / BLOCK_TILES;
    for (size_t block = 0; block < blocks; block++) {
        struct bracket mass = masses[block];
        before[block] = total;
        total = bracket_sum(total, mass);
    }
    struct bracket goal = {draw_mass(uniform, total.low), draw_mass(uniform, total.high)};
    size_t block = blocks - 1;
    while (before[block].high > goal.low)
        block--;

    float *weights = job->scratch[0];
    size_t first = block * BLOCK_TILES;
    size_t tiles = smaller(BLOCK_TILES, row->tiles - first);
    WITH_DTYPE(row->dtype, weigh_tiles, row, first, tiles, weighing, weights);
    struct stretch stretch = {.weights = weights};
    goal = (struct bracket){goal.low - before[block].high, goal.high - before[block].low};
    size_t earliest = first_past(stretch, 0, tiles * TILE_SIZE, &goal.low);
    size_t latest = first_past(stretch, 0, tiles * TILE_SIZE, &goal.high);
    if (earliest != latest || latest == NOT_FOUND)
        return NOT_FOUND;
    return first * TILE_SIZE + latest - row->lead;
}

static void bracket_blocks(const struct row *row, struct weighing weighing,
                           enum precision precision, struct bracket *masses) {
    for (size_t tile = 0; tile < row->tiles; tile += BLOCK_TILES)
        *masses++ = PER_ISA(tkp_mass_in_tiles)(row, tile, smaller(BLOCK_TILES, row->tiles - tile),
                                               weighing, INFINITY, precision);
}

size_t PER_ISA(tkp_draw_from_row)(struct job *job, struct weighing weighing, double uniform,
                                  double *total) {
    struct bracket *masses = job->scratch[1];
    if (total)
        *total = PER_ISA(tkp_total_weight)(&job->row, weighing, masses);
    else
        bracket_blocks(&job->row, weighing, PRECISION_FINE, masses);
    size_t id = draw_by_blocks(job, weighing, uniform, masses);
    if (id != NOT_FOUND)
        return id;
    bracket_blocks(&job->row, weighing, PRECISION_EXACT, masses);
    return draw_by_blocks(job, weighing, uniform, masses);
}
