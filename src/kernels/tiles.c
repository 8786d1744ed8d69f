/* tiles: one pass keeps the largest logit of each tile, and of each of a few hundred groups. The
 * groups give a floor, and the tiles say where to read again. Little more than one read of the row;
 * the fastest for small k, and for top-p.
 *
 * Top-k: the k-th largest of the groups' maxima is a floor that k tokens reach.
 * Top-p: only the tokens above a floor get an exact weight. The mass below it is bracketed, ever
 * more finely, until both ends of the bracket give the same cut. */
#include "kernels/kernel.h"
#include "kernels/vec/vec.h"

/* With six groups for each token wanted, about one token in twelve is collected in vain. */
#define GROUPS_A_TOKEN 6

/* Enough that few of top-p's heavy tokens share a group. */
#define GROUPS_FOR_TOP_P 2048

/* Top-p samples a line for so many tokens, and at least so many lines. */
#define TOKENS_A_SAMPLED_LINE 1024
#define LEAST_SAMPLED_LINES 64

/* A token is too heavy to be judged from the sample if this many like it, there, would stand for
 * the whole mass. */
#define HEAVY_IN_SAMPLE 16

/* Halvings of the range in which top-p looks for its floor. */
#define FLOOR_STEPS 6

/* A tile is light if, at its heaviest, this many like it weigh no more than top-p may drop. */
#define LIGHT_TILES 48

/* A draw from a shorter list than this is usually settled by a rough bracket. */
#define ROUGH_HEAD_TO_DRAW 1024

/* The nearest number of groups that find_maxima() can fill. */
static size_t groups_for(const struct row *row, size_t wanted) {
    return smaller((wanted + LINE_SIZE - 1) / LINE_SIZE, row->tiles) * LINE_SIZE;
}

/* Under a bitmask that allows less, the caller's best logits say too little. */
#define LEAST_ALLOWED_SHARE 0.2F

/* Top-k looks one token further down for so many ids that the edits list. */
#define LISTED_FOR_A_SPARE_TOKEN 32

/* How many of the caller's best logits very likely hold the best k edited ones. */
static size_t rank_before_edits(const struct job *job, size_t k) {
    size_t listed = listed_for_patches(job->edits.params);
    float share = job->edits.allowed_share;
    /* Penalties fall on likely tokens. A short list pushes about a quarter of the best out, and a
     * long one makes a generous floor cheap beside a second look at it. */
    size_t wanted = k + smaller(listed, k) / 4 + listed / LISTED_FOR_A_SPARE_TOKEN;
    return (size_t)(((float)wanted + 2 * sqrtf((float)wanted * (1 - share))) / share) + 1;
}

/* Makes the maxima of the caller's logits hold for the patches too, as upper bounds. */
static void cover_patches(float *restrict maxima, const float *restrict of_patches, size_t tiles) {
    for (size_t first = 0; first < tiles; first += VEC_LANES)
        vf_store(maxima + first, vf_max(vf_load(maxima + first), vf_load(of_patches + first)));
}

/* Most edits leave most of the best tokens alone. So this takes a floor from the caller's logits,
 * a little lower than k needs, and edits only what may reach it. That is enough if k tokens do. */
HOT_EDITS static bool top_k_unpatched(struct job *job, size_t k) {
    if (job->edits.allowed_share < LEAST_ALLOWED_SHARE)
        return false;
    size_t rank = rank_before_edits(job, k);
    float *groups = job->scratch[1];
    size_t group_count = groups_for(&job->row, GROUPS_A_TOKEN * rank);
    if (rank >= group_count || isnan(job->ops->stored_maxima(job, groups, group_count)))
        return false;
    while (rank < group_count) {
        float floor = job->ops->floor_of_best(job, groups, group_count, rank, rank / 8);
        job->ops->patch_above(job, floor);
        if (job->edits.patches.hold_nan)
            return false;
        cover_patches(job->maxima, job->edits.patches.maxima, job->row.tiles);
        job->ops->collect(job, job->maxima, floor, k);
        if (job->tokens.count >= k)
            return true;
        rank = rank * 2 * (k + 1) / (job->tokens.count + 1);
    }
    return false;
}

HOT static tkp_status top_k(struct job *job, size_t k) {
    if (is_short(&job->row))
        return job->ops->short_top_k(job, k);
    float *groups = job->scratch[1];
    size_t group_count = groups_for(&job->row, GROUPS_A_TOKEN * k);
    float best = job->ops->find_maxima(job, groups, group_count);
    if (!(best > -INFINITY))
        return status_of_unusable(best);
    float floor = k > 1 ? job->ops->floor_of_best(job, groups, group_count, k, k / 8) : best;
    return job->ops->collect(job, job->maxima, floor, k);
}

static double rough_mass(const struct job *job, const struct row *row, struct weighing weighing,
                         float ceiling) {
    return (double)mass_below(job->ops, row, weighing, ceiling, PRECISION_ROUGH).high;
}

/* A floor that the nucleus very likely reaches, and few other tokens do. */
HOT_TOP_P static float guess_floor(struct job *job, struct weighing weighing, double p,
                                   size_t groups) {
    size_t vocab = job->row.vocab;
    struct row maxima;
    struct row sample;
    size_t size = job->ops->take_sample(
        &job->row, larger(vocab / TOKENS_A_SAMPLED_LINE, LEAST_SAMPLED_LINES), job->scratch[0]);
    job->ops->open_row(&sample, job->scratch[0], TKP_FLOAT32, size);
    job->ops->open_row(&maxima, job->scratch[1], TKP_FLOAT32, groups);
    double stands_for = (double)vocab / (double)size;

    /* The groups' maxima include most heavy tokens, which a sample meets only by luck; the sample
     * measures the light ones. Too low a total only lowers the floor. */
    double total = rough_mass(job, &maxima, weighing, INFINITY);
    float heavy = logit_of_mass(weighing, total / stands_for / HEAVY_IN_SAMPLE);
    total += at_least(stands_for * rough_mass(job, &sample, weighing, heavy) -
                          rough_mass(job, &maxima, weighing, heavy),
                      0);

    float low = nucleus_floor(weighing, p, (uint64_t)total, vocab);
    float high = weighing.best;
    for (int step = 0; step < FLOOR_STEPS; step++) {
        float floor = low / 2 + high / 2;
        double below = stands_for * rough_mass(job, &sample, weighing, floor);
        double one_more = stands_for * rough_mass_at(weighing, floor);
        bool fits = below + 2 * sqrt(below * one_more) + one_more <= (1 - p) * total;
        *(fits ? &low : &high) = floor;
    }
    return at_most(low, weighing.best);
}

/* Brackets the mass below the floor by reading only the heavy tiles: each of the others weighs from
 * one to TILE_SIZE times its maximum. False unless that is both cheap and small beside `spare`, the
 * mass that top-p may drop, as it is for a confident row. */
HOT_TOP_P static bool tail_from_maxima(const struct job *job, struct weighing weighing, float floor,
                                       double spare, struct bracket *tail) {
    const struct row *row = &job->row;
    struct row maxima;
    float light = at_most(logit_of_mass(weighing, spare / TILE_SIZE / LIGHT_TILES), floor);
    job->ops->open_row(&maxima, job->maxima, TKP_FLOAT32, row->tiles);
    *tail = mass_below(job->ops, &maxima, weighing, light, PRECISION_ROUGH);
    tail->high *= TILE_SIZE;
    size_t heavy_count = 0;
    for (size_t tile = 0; tile < row->tiles; tile++)
        heavy_count += job->maxima[tile] >= light;
    if ((double)tail->high > spare || heavy_count > row->tiles / 4)
        return false;
    for (size_t tile = 0; tile < row->tiles; tile++) {
        if (job->maxima[tile] >= light)
            *tail = bracket_sum(
                *tail, job->ops->mass_in_tiles(row, tile, 1, weighing, floor, PRECISION_ROUGH));
    }
    return true;
}

enum verdict { SETTLED, UNSETTLED, FLOOR_TOO_HIGH };

HOT_TOP_P static enum verdict try_cut(struct job *job, double p, struct bracket tail,
                                      struct cut *nucleus) {
    uint64_t head = job->tokens.mass;
    uint64_t least = nucleus_mass(p, head + tail.low);
    if (least > head)
        return FLOOR_TOO_HIGH;
    *nucleus = job->ops->cut_by_mass(job, least);
    uint64_t most = nucleus_mass(p, head + tail.high);
    if (nucleus->mass >= most)
        return SETTLED;
    if (!job->uniform)
        return UNSETTLED;
    /* The nucleus may pass its goal by one more token, which is no heavier than the last one here.
     */
    uint64_t last =
        (uint64_t)(rough_mass_at(job->tokens.weighing, nucleus->logit) * ROUGH_MASS_MARGIN) + 2;
    return job->ops->draw_holds(&job->tokens, *nucleus, *job->uniform, most - nucleus->mass + last)
               ? SETTLED
               : UNSETTLED;
}

/* The cheapest pass over the tail that is likely to settle the cut. */
static enum precision first_precision(const struct job *job) {
    /* A rough bracket is wider than the light tokens at the end of a long nucleus. A draw more
     * often lands on a heavy one. */
    size_t head = job->tokens.count;
    if (head < (job->uniform ? ROUGH_HEAD_TO_DRAW : TILE_SIZE))
        return PRECISION_ROUGH;
    return head < job->row.vocab / 2 ? PRECISION_FINE : PRECISION_EXACT;
}

/* Looks for the nucleus among the tokens that reach `floor`. If it needs more than those, returns
 * false with a lower bound on the row's mass in `total`. */
HOT_TOP_P static bool cut_above(struct job *job, struct weighing weighing, double p, float floor,
                                uint64_t *total, struct cut *nucleus) {
    struct tokens *head = &job->tokens;
    size_t vocab = job->row.vocab;
    job->ops->collect(job, job->maxima, floor, vocab);
    job->ops->weigh(head, weighing);
    struct bracket tail = {0, 0};
    enum verdict verdict = UNSETTLED;
    if (head->count == vocab ||
        (head->count < TILE_SIZE &&
         tail_from_maxima(job, weighing, floor, (1 - p) * (double)head->mass, &tail)))
        verdict = try_cut(job, p, tail, nucleus);
    for (enum precision precision = first_precision(job); verdict == UNSETTLED; precision++) {
        tail = mass_below(job->ops, &job->row, weighing, floor, precision);
        verdict = try_cut(job, p, tail, nucleus);
    }
    *total = head->mass + tail.low;
    return verdict == SETTLED;
}

/* Weighing all of a short row costs less than choosing a floor. */
OUT_OF_LINE static tkp_status short_top_p(struct job *job, double p, float inverse_temperature,
                                          struct cut *nucleus) {
    tkp_status status = job->ops->short_top_k(job, job->row.vocab);
    if (job->tokens.count > 0) {
        job->ops->weigh(&job->tokens, weighing_of_list(job, inverse_temperature));
        *nucleus = job->ops->cut_by_mass(job, nucleus_mass(p, job->tokens.mass));
    }
    return status;
}

HOT_TOP_P static tkp_status top_p(struct job *job, double p, float inverse_temperature,
                                  struct cut *nucleus) {
    if (is_short(&job->row))
        return short_top_p(job, p, inverse_temperature, nucleus);
    size_t groups = groups_for(&job->row, GROUPS_FOR_TOP_P);
    struct weighing weighing = {job->ops->find_maxima(job, job->scratch[1], groups),
                                inverse_temperature};
    if (!(weighing.best > -INFINITY))
        return status_of_unusable(weighing.best);
    uint64_t total = 0;
    float floor = weighing.best < INFINITY ? guess_floor(job, weighing, p, groups) : FLT_MAX;
    if (!cut_above(job, weighing, p, floor, &total, nucleus)) {
        floor = nucleus_floor(weighing, p, total, job->row.vocab);
        cut_above(job, weighing, p, floor, &total, nucleus);
    }
    return TKP_OK;
}

KERNEL(tiles) = {
    .summary = "notes the best logit of each block, and reads again only where a winner can be",
    .top_k = top_k,
    .top_p = top_p,
    .top_k_unpatched = top_k_unpatched,
};
