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

static float *room_for_groups(struct job *job, size_t count) {
    return count <= FEW_GROUPS ? job->near.groups : job->scratch[1];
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
    return (size_t)(((float)wanted + 2 * sqrtf((float)wanted * (immediate_float(1) - share))) /
                    share) +
           1;
}

/* Lists the tokens that reach `floor` after their edits, by patching only what may. False at a NaN.
 */
HOT_PATCHES static bool collect_patched(struct job *job, float floor, size_t k) {
    job->ops->patch_above(job, floor);
    if (job->edits.patches.hold_nan)
        return false;
    /* The maxima of the caller's logits must hold for the patches too, as upper bounds. */
    float *maxima = job->maxima;
    const float *of_patches = job->edits.patches.maxima;
    for (size_t first = 0; first < job->row.tiles; first += VEC_LANES)
        vf_store(maxima + first, vf_max(vf_load(maxima + first), vf_load(of_patches + first)));
    job->ops->collect(job, maxima, floor, k);
    return true;
}

/* Most edits leave most of the best tokens alone. So this takes a floor from the caller's logits,
 * a little lower than k needs, and edits only what may reach it. That is enough if k tokens do. */
HOT_EDITS static bool top_k_unpatched(struct job *job, size_t k) {
    if (job->edits.allowed_share < immediate_float(LEAST_ALLOWED_SHARE))
        return false;
    size_t rank = rank_before_edits(job, k);
    size_t group_count = groups_for(&job->row, GROUPS_A_TOKEN * rank);
    float *groups = room_for_groups(job, group_count);
    if (rank >= group_count || isnan(job->ops->stored_maxima(job, groups, group_count)))
        return false;
    while (rank < group_count) {
        float floor = job->ops->floor_of_best(job, groups, group_count, rank, rank / 8);
        bool are_few = USUALLY(rank <= job->ops->most_k_of_few) && USUALLY(edit_few_can_do(job->edits.params)) &&
                       USUALLY(job->ops->edit_few(job, floor));
        if (!are_few && !collect_patched(job, floor, k))
            return false;
        if (USUALLY(job->tokens.count >= k))
            return true;
        rank = rank * 2 * (k + 1) / (job->tokens.count + 1);
    }
    return false;
}

HOT static tkp_status top_k(struct job *job, size_t k) {
    if (RARELY(is_short(&job->row)))
        return job->ops->short_top_k(job, k);
    size_t group_count = groups_for(&job->row, GROUPS_A_TOKEN * k);
    float *groups = room_for_groups(job, group_count);
    float best = job->ops->find_maxima(job, groups, group_count);
    if (RARELY(status_of_best(best) != TKP_OK))
        return status_of_unusable(best);
    float floor =
        USUALLY(k > 1) ? job->ops->floor_of_best(job, groups, group_count, k, k / 8) : best;
    return collect_above(job, floor, k);
}

static double rough_mass(const struct job *job, const struct row *row, struct weighing weighing,
                         float ceiling) {
    return (double)mass_below(job->ops, row, weighing, ceiling, PRECISION_ROUGH).high;
}

/* What top-p's first pass leaves, beside the tiles' maxima: groups, or else a rough total. */
struct survey {
    struct weighing weighing;
    const float *groups; /* the tiles' maxima stand in for them */
    size_t group_count;
    bool has_total;
    struct rough_total total;
    struct bracket mass; /* the total's */
};

/* Estimates a row's mass. The groups' maxima include most heavy tokens, which a sample meets only
 * by luck; the sample measures the light ones. */
OUT_OF_LINE static double total_from_groups(const struct job *job, const struct survey *survey,
                                            const struct row *sample, double stands_for) {
    struct weighing weighing = survey->weighing;
    struct row maxima;
    job->ops->open_row(&maxima, survey->groups, TKP_FLOAT32, survey->group_count);
    double total = rough_mass(job, &maxima, weighing, INFINITY);
    float heavy = logit_of_mass(weighing, total / stands_for / HEAVY_IN_SAMPLE);
    return total + at_least(stands_for * rough_mass(job, sample, weighing, heavy) -
                                rough_mass(job, &maxima, weighing, heavy),
                            0);
}

/* A floor that the nucleus very likely reaches, and few other tokens do. */
HOT_TOP_P static float guess_floor(struct job *job, const struct survey *survey, double p) {
    struct weighing weighing = survey->weighing;
    size_t vocab = job->row.vocab;
    struct row sample;
    size_t lines = larger(vocab / TOKENS_A_SAMPLED_LINE, LEAST_SAMPLED_LINES);
    size_t size =
        job->ops->take_sample(&job->row, lines / TILE_LINES * TILE_LINES, job->scratch[0]);
    job->ops->open_row(&sample, job->scratch[0], TKP_FLOAT32, size);
    double stands_for = (double)vocab / (double)size;
    /* Too low a total only lowers the floor. */
    double total = survey->has_total ? (double)survey->mass.high
                                     : total_from_groups(job, survey, &sample, stands_for);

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

/* The maximum from which a tile is heavy, given `spare`, the mass that top-p may drop. */
static float least_heavy(struct weighing weighing, float floor, double spare) {
    return at_most(logit_of_mass(weighing, spare / TILE_SIZE / LIGHT_TILES), floor);
}

static size_t count_heavy_tiles(const struct job *job, float heavy) {
    struct tokens maxima = {.logits = job->maxima, .count = job->row.tiles};
    return job->ops->cut_by_logit(&maxima, heavy).count;
}

/* Brackets the mass below the floor by reading only the heavy tiles: each of the others weighs from
 * one to TILE_SIZE times its maximum. False unless that is small beside `spare`. */
OUT_OF_LINE static bool tail_from_maxima(const struct job *job, struct weighing weighing,
                                         float floor, double spare, struct bracket *tail) {
    const struct row *row = &job->row;
    struct row maxima;
    float heavy = least_heavy(weighing, floor, spare);
    job->ops->open_row(&maxima, job->maxima, TKP_FLOAT32, row->tiles);
    *tail = mass_below(job->ops, &maxima, weighing, heavy, PRECISION_ROUGH);
    tail->high *= TILE_SIZE;
    if ((double)tail->high > spare)
        return false;
    for (size_t tile = 0; tile < row->tiles; tile++) {
        if (job->maxima[tile] >= heavy)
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
 * false with a lower bound on the row's mass in `least`. */
HOT_TOP_P static bool cut_above(struct job *job, const struct survey *survey, double p, float floor,
                                uint64_t *least, struct cut *nucleus) {
    struct weighing weighing = survey->weighing;
    struct tokens *head = &job->tokens;
    size_t vocab = job->row.vocab;
    job->ops->collect(job, job->maxima, floor, vocab);
    job->ops->weigh(head, weighing);
    double spare = (1 - p) * (double)head->mass;
    enum precision precision = first_precision(job);
    size_t heavy_tiles = head->count < TILE_SIZE
                             ? count_heavy_tiles(job, least_heavy(weighing, floor, spare))
                             : vocab;
    job->rough_tails |= precision == PRECISION_ROUGH && heavy_tiles > job->row.tiles / 16;

    struct bracket tail = {0, 0};
    bool has_tail = head->count == vocab;
    if (!has_tail && survey->has_total && precision == PRECISION_ROUGH) {
        has_tail = job->ops->unlisted_mass(job, &survey->total, weighing.best, &tail);
        precision = PRECISION_FINE;
    } else if (!has_tail && heavy_tiles <= job->row.tiles / 4) {
        has_tail = tail_from_maxima(job, weighing, floor, spare, &tail);
    }
    enum verdict verdict = has_tail ? try_cut(job, p, tail, nucleus) : UNSETTLED;
    for (; verdict == UNSETTLED; precision++) {
        tail = mass_below(job->ops, &job->row, weighing, floor, precision);
        verdict = try_cut(job, p, tail, nucleus);
    }
    *least = head->mass + tail.low;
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

/* Adding up rough weights in the first pass costs a third of what a second pass does. But a very
 * confident row needs neither, and a flat one a finer pass. The last two rows say what to expect.
 */
VEC_INLINE void survey_row(struct job *job, float inverse_temperature, struct survey *survey) {
    bool adds_up = job->rough_tails & 3;
    job->rough_tails <<= 1;
    float best;
    if (USUALLY(adds_up)) {
        survey->groups = job->maxima;
        survey->group_count = job->row.tiles;
        best = job->ops->find_total(job, inverse_temperature, &survey->total);
    } else {
        survey->groups = job->scratch[1];
        survey->group_count = groups_for(&job->row, GROUPS_FOR_TOP_P);
        best = job->ops->find_maxima(job, job->scratch[1], survey->group_count);
    }
    survey->weighing = (struct weighing){best, inverse_temperature};
    survey->has_total =
        adds_up && job->ops->unlisted_mass(job, &survey->total, best, &survey->mass);
}

HOT_TOP_P static tkp_status top_p(struct job *job, double p, float inverse_temperature,
                                  struct cut *nucleus) {
    if (RARELY(is_short(&job->row)))
        return short_top_p(job, p, inverse_temperature, nucleus);
    struct survey survey;
    survey_row(job, inverse_temperature, &survey);
    float best = survey.weighing.best;
    if (RARELY(status_of_best(best) != TKP_OK))
        return status_of_unusable(best);
    uint64_t least = 0;
    float floor = USUALLY(best < INFINITY) ? guess_floor(job, &survey, p) : FLT_MAX;
    if (RARELY(!cut_above(job, &survey, p, floor, &least, nucleus))) {
        floor = nucleus_floor(survey.weighing, p, least, job->row.vocab);
        cut_above(job, &survey, p, floor, &least, nucleus);
    }
    return TKP_OK;
}

KERNEL(tiles) = {
    .summary = "notes the best logit of each block, and reads again only where a winner can be",
    .top_k = top_k,
    .top_p = top_p,
    .top_k_unpatched = top_k_unpatched,
};
