/* The tiles kernel's top-p. Only the tokens above a floor are listed. The mass below it is
 * bracketed, ever more finely, until both ends of the bracket give the same cut or the same draw.
 */
#include "kernels/tiles_top_p.h"

#include "kernels/primitives/counting.h"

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

/* A nucleus of few tokens seldom ends on one so light that this many would weigh less than top-p
 * may drop. */
#define LIGHTEST_OF_FEW 160

static double rough_mass(const struct job *job, const struct row *row, struct weighing weighing,
                         float ceiling) {
    return (double)mass_below(job->ops, row, weighing, ceiling, PRECISION_ROUGH).high;
}

/* What the first pass leaves, beside the tiles' maxima. */
struct survey {
    struct weighing weighing;
    size_t groups; /* in the near arrays; 0 if there are none */
    bool has_total;
    struct rough_total total;
    struct bracket mass; /* the total's */
};

/* Estimates a row's mass. The maxima include the heaviest tokens, which a sample meets only
 * by luck; the sample measures the light ones. */
HOT_CUTS static double total_from_sample(const struct job *job, const struct survey *survey,
                                         const struct row *sample, double stands_for) {
    struct weighing weighing = survey->weighing;
    struct row maxima;
    job->ops->open_row(&maxima, survey->groups ? job->near.groups : job->maxima, TKP_FLOAT32,
                       survey->groups ? survey->groups : job->row.tiles);
    double total = rough_mass(job, &maxima, weighing, INFINITY);
    /* The maxima of a flat row hold little of its mass. A part of the sample's is safe from luck.
     */
    double in_sample =
        at_least(rough_mass(job, sample, weighing, INFINITY) / 4, total / stands_for);
    float heavy = logit_of_mass(weighing, in_sample / HEAVY_IN_SAMPLE);
    return total + at_least(stands_for * rough_mass(job, sample, weighing, heavy) -
                                rough_mass(job, &maxima, weighing, heavy),
                            0);
}

/* A floor that the nucleus very likely reaches, and few other tokens do. */
HOT_CUTS static float guess_floor(struct job *job, const struct survey *survey, double p) {
    struct weighing weighing = survey->weighing;
    size_t vocab = job->row.vocab;
    struct row sample;
    size_t lines = larger(vocab / TOKENS_A_SAMPLED_LINE, LEAST_SAMPLED_LINES);
    size_t size = job->ops->take_sample(&job->row, lines, job->scratch[0]);
    job->ops->open_row(&sample, job->scratch[0], TKP_FLOAT32, size);
    double stands_for = (double)vocab / (double)size;
    /* Too low a total only lowers the floor. */
    double total = survey->has_total ? (double)survey->mass.high
                                     : total_from_sample(job, survey, &sample, stands_for);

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

/* Brackets the mass below the floor by reading only the tiles whose maximum reaches `heavy`: each
 * of the others weighs from one to TILE_SIZE times its own. False if that may pass `spare`. */
HOT_TOP_P static bool tail_from_maxima(const struct job *job, struct weighing weighing, float floor,
                                       float heavy, double spare, struct bracket *tail) {
    const struct row *row = &job->row;
    struct row maxima;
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

/* Brackets the mass of what the list leaves out, where that takes no further pass over the row.
 * `spare` is about the mass that top-p may drop. */
HOT_TOP_P static bool tail_without_a_pass(struct job *job, const struct survey *survey, float floor,
                                          double spare, struct bracket *tail) {
    struct weighing weighing = survey->weighing;
    size_t tiles = job->row.tiles;
    float heavy = at_most(logit_of_mass(weighing, spare / (TILE_SIZE * LIGHT_TILES)), floor);
    size_t heavy_tiles = count_reaching(job->maxima, tiles, heavy);
    job->rough_tails |= heavy_tiles > tiles / 16;
    if (USUALLY(survey->has_total))
        return job->ops->unlisted_mass(job, &survey->total, weighing.best, tail);
    return heavy_tiles <= tiles / 4 && tail_from_maxima(job, weighing, floor, heavy, spare, tail);
}

/* Most of a model's rows have a nucleus of a few dozen tokens, which needs no search for a floor.
 */
VEC_INLINE bool draw_among_few(struct job *job, struct survey *survey, double p) {
    struct draw *draw = job->draw;
    struct filters filters = *draw->filters;
    double total = survey->has_total ? (double)(int64_t)survey->mass.high : UNIT_MASS;
    double spare = (1 - p) * total;
    float floor = filters.has_min_p
                      ? floor_from_best(survey->weighing.best, filters.min_p_offset)
                      : (float)at_least(logit_of_mass(survey->weighing, spare / LIGHTEST_OF_FEW),
                                        LOWEST_LOGIT);
    struct bracket tail;
    if (!job->ops->collect_few(job, floor))
        return false;
    if (job->tokens.count == 0 || !tail_without_a_pass(job, survey, floor, spare, &tail))
        return false;
    survey->groups = 0; /* the draw overwrites them */
    filters.has_top_p = true;
    filters.unlisted_low = (float)(int64_t)tail.low / (float)UNIT_MASS;
    filters.unlisted_high = (float)(int64_t)tail.high / (float)UNIT_MASS;
    return job->ops->draw_from_few(job, &filters, draw);
}

static bool only_draws(const struct job *job) { return job->draw && job->draw->is_from_nucleus; }

enum verdict { SETTLED, UNSETTLED, FLOOR_TOO_HIGH };

HOT_CUTS static enum verdict try_cut(struct job *job, double p, struct bracket tail,
                                     struct cut *nucleus) {
    uint64_t head = job->tokens.mass;
    uint64_t least = nucleus_mass(p, head + tail.low);
    if (least > head)
        return FLOOR_TOO_HIGH;
    *nucleus = job->ops->cut_by_mass(job, least);
    uint64_t most = nucleus_mass(p, head + tail.high);
    if (nucleus->mass >= most)
        return SETTLED;
    if (!only_draws(job))
        return UNSETTLED;
    /* The nucleus may pass its goal by one more token, which is no heavier than the last one here.
     */
    uint64_t last =
        (uint64_t)(rough_mass_at(job->tokens.weighing, nucleus->logit) * ROUGH_MASS_MARGIN) + 2;
    return job->ops->draw_holds(&job->tokens, *nucleus, job->draw->uniform,
                                most - nucleus->mass + last)
               ? SETTLED
               : UNSETTLED;
}

/* The cheapest pass over the tail that is likely to settle the cut. */
static enum precision first_precision(const struct job *job) {
    /* A rough bracket is wider than the light tokens at the end of a long nucleus. A draw more
     * often lands on a heavy one. */
    size_t head = job->tokens.count;
    if (head < (only_draws(job) ? ROUGH_HEAD_TO_DRAW : TILE_SIZE))
        return PRECISION_ROUGH;
    return head < job->row.vocab / 2 ? PRECISION_FINE : PRECISION_EXACT;
}

/* Looks for the nucleus among the tokens that reach `floor`. If it needs more than those, returns
 * false with a lower bound on the row's mass in `least`. */
HOT_CUTS static bool cut_above(struct job *job, const struct survey *survey, double p, float floor,
                               uint64_t *least, struct cut *nucleus) {
    struct weighing weighing = survey->weighing;
    struct tokens *head = &job->tokens;
    size_t vocab = job->row.vocab;
    job->ops->collect(job, job->maxima, floor, vocab);
    job->ops->weigh(head, weighing);
    enum precision precision = first_precision(job);
    struct bracket tail = {0, 0};
    bool has_tail = head->count == vocab;
    if (!has_tail && precision == PRECISION_ROUGH) {
        has_tail = tail_without_a_pass(job, survey, floor, (1 - p) * (double)head->mass, &tail);
        precision = survey->has_total ? PRECISION_FINE : PRECISION_ROUGH;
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

/* Adding up rough weights in the first pass costs about half of a second pass, or less. But a very
 * confident row needs neither, and a flat one a finer pass. The last two rows say what to expect.
 */
VEC_INLINE void survey_row(struct job *job, float inverse_temperature, struct survey *survey) {
    bool adds_up = job->rough_tails & 3;
    job->rough_tails <<= 1;
    survey->groups = adds_up ? 0 : smaller(FEW_GROUPS, job->row.tiles * LINE_SIZE);
    float best = USUALLY(adds_up) ? job->ops->find_total(job, inverse_temperature, &survey->total)
                                  : job->ops->find_maxima(job, job->near.groups, survey->groups);
    survey->weighing = (struct weighing){best, inverse_temperature};
    survey->has_total =
        adds_up && job->ops->unlisted_mass(job, &survey->total, best, &survey->mass);
}

HOT_CUTS static void find_cut(struct job *job, const struct survey *survey, double p,
                              struct cut *nucleus) {
    uint64_t least = 0;
    float floor = survey->weighing.best < INFINITY ? guess_floor(job, survey, p) : FLT_MAX;
    if (RARELY(!cut_above(job, survey, p, floor, &least, nucleus))) {
        floor = nucleus_floor(survey->weighing, p, least, job->row.vocab);
        cut_above(job, survey, p, floor, &least, nucleus);
    }
}

HOT_TOP_P tkp_status PER_ISA(tkp_tiles_top_p)(struct job *job, double p, float inverse_temperature,
                                              struct cut *nucleus) {
    if (RARELY(is_short(&job->row)))
        return short_top_p(job, p, inverse_temperature, nucleus);
    struct survey survey;
    survey_row(job, inverse_temperature, &survey);
    float best = survey.weighing.best;
    if (RARELY(status_of_best(best) != TKP_OK))
        return status_of_unusable(best);
    if (USUALLY(job->draw) && USUALLY(job->row.dtype != EDITED) &&
        USUALLY(best < immediate_float(INFINITY)) && USUALLY(draw_among_few(job, &survey, p)))
        return TKP_OK;
    fetch_parts(job, PART_CUTS);
    find_cut(job, &survey, p, nucleus);
    return TKP_OK;
}
