/* tiles: one pass keeps the largest logit in each column of each tile. Those maxima give a floor,
 * and say which few tiles must be read again. Little more than one read of the row; the fastest for
 * small k, and for top-p.
 *
 * Top-k: the k-th largest of the maxima of any groups is a floor that k tokens reach.
 * Top-p: only the tokens above a floor get an exact weight. The mass below it is bracketed, ever
 * more finely, until both ends of the bracket give the same cut. */
#include "kernels/kernel.h"
#include "kernels/vec/vec.h"

/* Folds the maxima into `lines` lines. Neighbouring tiles go to different groups, since large
 * logits tend to have neighbouring ids. */
static void fold_maxima(const struct job *job, size_t lines, float *groups) {
    size_t end = job->row.tiles * LINE_SIZE;
    for (size_t group = 0; group < lines * LINE_SIZE; group += VEC_LANES) {
        vf best = vf_splat(-INFINITY);
        for (size_t i = group; i < end; i += lines * LINE_SIZE)
            best = vf_max(best, vf_load(job->maxima + i));
        vf_store(groups + group, best);
    }
}

static tkp_status top_k(struct job *job, size_t k) {
    float floor = job->ops->find_maxima(&job->row, job->maxima);
    if (!(floor > -INFINITY))
        return status_of_unusable(floor);
    if (k > 1) {
        /* With six groups for each token wanted, about one token in twelve is collected in vain. */
        size_t lines = smaller(6 * k / LINE_SIZE + 1, job->row.tiles);
        fold_maxima(job, lines, job->scratch[1]);
        floor = job->ops->floor_of_best(job, job->scratch[1], lines * LINE_SIZE, k, k / 8);
    }
    return job->ops->collect(job, job->maxima, floor, k);
}

static double rough_mass(const struct job *job, const struct row *row, struct weighing weighing,
                         float ceiling) {
    return (double)job->ops->mass_below(row, weighing, ceiling, PRECISION_ROUGH).high;
}

/* A floor that the nucleus very likely reaches, and few other tokens do. */
static float guess_floor(struct job *job, struct weighing weighing, double p) {
    size_t vocab = job->row.vocab;
    struct row maxima;
    struct row sample;
    size_t size =
        job->ops->take_sample(&job->row, smaller(larger(vocab / 1024, 64), 512), job->scratch[1]);
    tkp_row_open(&sample, job->scratch[1], TKP_FLOAT32, size);
    tkp_row_open(&maxima, job->maxima, TKP_FLOAT32, job->row.tiles * LINE_SIZE);
    double stands_for = (double)vocab / (double)size;

    /* The maxima hold most of a peaked row's mass, and the sample measures a flat row's, leaving
     * out any token so heavy that meeting it was luck. Too low a total only lowers the floor. */
    double total = rough_mass(job, &maxima, weighing, INFINITY);
    double heavy = weighing.best + log(total / UNIT_MASS / stands_for / 32) / weighing.coldness;
    total = fmax(total, stands_for * rough_mass(job, &sample, weighing, (float)heavy));

    float low = nucleus_floor(weighing, p, (uint64_t)total, vocab);
    float high = weighing.best;
    for (int step = 0; step < 6; step++) {
        float floor = low / 2 + high / 2;
        double below = stands_for * rough_mass(job, &sample, weighing, floor);
        double one_more =
            stands_for * UNIT_MASS * expf((floor - weighing.best) * weighing.coldness);
        bool fits = below + 2 * sqrt(below * one_more) + one_more <= (1 - p) * total;
        *(fits ? &low : &high) = floor;
    }
    return fminf(low, weighing.best);
}

/* The cheapest way to bracket the tail that is likely to settle the cut. */
static enum precision first_precision(size_t head, size_t vocab) {
    /* A rough bracket is wider than the light tokens at the end of a long nucleus. */
    if (head < TILE_SIZE)
        return PRECISION_ROUGH;
    return head < vocab / 2 ? PRECISION_FINE : PRECISION_EXACT;
}

/* Looks for the nucleus among the tokens that reach `floor`. If it needs more than those, returns
 * false with a lower bound on the row's mass in `total`. */
static bool cut_above(struct job *job, struct weighing weighing, double p, float floor,
                      uint64_t *total, struct cut *nucleus) {
    const struct primitives *ops = job->ops;
    struct tokens *head = &job->tokens;
    size_t vocab = job->row.vocab;
    ops->collect(job, job->maxima, floor, vocab);
    ops->weigh(head, weighing);
    for (enum precision precision = first_precision(head->count, vocab);; precision++) {
        struct bracket tail = {0, 0};
        if (head->count < vocab)
            tail = ops->mass_below(&job->row, weighing, floor, precision);
        *total = head->mass + tail.low;
        uint64_t least = nucleus_mass(p, *total);
        if (least > head->mass)
            return false;
        *nucleus = ops->cut_by_mass(job, least);
        if (nucleus->mass >= nucleus_mass(p, head->mass + tail.high))
            return true;
    }
}

static tkp_status top_p(struct job *job, double p, float coldness, struct cut *nucleus) {
    struct weighing weighing = {job->ops->find_maxima(&job->row, job->maxima), coldness};
    if (!(weighing.best > -INFINITY))
        return status_of_unusable(weighing.best);
    uint64_t total = 0;
    float floor = weighing.best < INFINITY ? guess_floor(job, weighing, p) : FLT_MAX;
    if (!cut_above(job, weighing, p, floor, &total, nucleus)) {
        floor = nucleus_floor(weighing, p, total, job->row.vocab);
        cut_above(job, weighing, p, floor, &total, nucleus);
    }
    return TKP_OK;
}

KERNEL(tiles) = {"tile maxima give a floor; top-p brackets the mass below it", top_k, top_p};
