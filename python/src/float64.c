#include "float64.h"

#include "core/error.h"
#include "kernels/edits.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

/* Loops that stop early or find a maximum go by blocks of this many, which compilers vectorise. */
enum { BLOCK = 64 };

/* Stands for finite logits beyond float32, and leaves room to step one down without masking it. */
#define LARGEST_NARROW 0x1p127

struct tied_token {
    double logit;
    int32_t id, order; /* among equal logits, the lower order ranks first */
};

struct float64_row *new_float64_row(struct call *call) {
    size_t vocab = call->batch.vocab;
    struct float64_row *row = scratch(call, 1, 1, sizeof *row);
    size_t token_size = sizeof(struct tied_token) + 2 * sizeof(float) + sizeof(int32_t);
    struct tied_token *tied = row ? scratch(call, 1, vocab, token_size) : NULL;
    if (!tied)
        return NULL;
    *row = (struct float64_row){.vocab = vocab, .tied = tied, .narrow = (float *)(tied + vocab)};
    row->values = row->narrow + vocab;
    row->ids = (int32_t *)(row->values + vocab);
    return row;
}

/* ---- Narrowing --------------------------------------------------------------------------- */

void round_row(struct float64_row *row) {
    for (size_t i = 0; i < row->vocab; i++)
        row->narrow[i] = (float)row->logits[i];
}

static uint64_t bits_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Most float64 logits were float32 once. Gives up at the first block that was not. */
static bool narrow_without_loss(const double *logits, size_t vocab, float *narrow) {
    uint64_t lost = 0;
    for (size_t first = 0; first < vocab && !lost; first += BLOCK) {
        for (size_t i = first; i < Py_MIN(first + BLOCK, vocab); i++) {
            narrow[i] = (float)logits[i];
            lost |= bits_of(narrow[i]) ^ bits_of(logits[i]);
        }
    }
    return !lost;
}

static double maximum_of(const double *logits, size_t vocab) {
    double maxima[BLOCK];
    size_t width = Py_MIN((size_t)BLOCK, vocab);
    memcpy(maxima, logits + vocab - width, width * sizeof *maxima);
    for (size_t first = 0; first + BLOCK < vocab; first += BLOCK) {
        for (size_t i = 0; i < BLOCK; i++)
            maxima[i] = maxima[i] > logits[first + i] ? maxima[i] : logits[first + i];
    }
    double maximum = maxima[0];
    for (size_t i = 1; i < width; i++)
        maximum = maximum > maxima[i] ? maximum : maxima[i];
    return maximum;
}

static void narrow_below_maximum(const double *logits, size_t vocab, float *narrow) {
    double maximum = maximum_of(logits, vocab);
    double shift = isfinite(maximum) ? maximum : 0;
    /* The processor notices an overflow for nothing; a test in the loop would treble its cost. */
    feclearexcept(FE_OVERFLOW);
    for (size_t i = 0; i < vocab; i++)
        narrow[i] = (float)(logits[i] - shift);
    if (!fetestexcept(FE_OVERFLOW))
        return;
    for (size_t i = 0; i < vocab; i++) {
        float limit = (float)(fabs(logits[i]) > DBL_MAX ? (double)INFINITY : LARGEST_NARROW);
        float logit = narrow[i] > limit ? limit : narrow[i];
        narrow[i] = logit < -limit ? -limit : logit;
    }
}

/* ---- Settling ties ----------------------------------------------------------------------- */

static int compare_tied(const void *first, const void *second) {
    const struct tied_token *one = first;
    const struct tied_token *other = second;
    if (one->logit != other->logit)
        return one->logit > other->logit ? -1 : 1;
    return one->order < other->order ? -1 : 1;
}

/* Sorts the listed ids from `first` up to `end` by their float64 logits. */
static void sort_tied(struct float64_row *row, tkp_ties ties, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        int32_t id = row->ids[i];
        row->tied[i] = (struct tied_token){row->logits[id], id, ties == TKP_TIES_KEEP ? -id : id};
    }
    qsort(row->tied + first, end - first, sizeof *row->tied, compare_tied);
    for (size_t i = first; i < end; i++)
        row->ids[i] = row->tied[i].id;
}

static tkp_batch narrow_batch(const struct float64_row *row) {
    return (tkp_batch){.logits = row->narrow, .rows = 1, .vocab = row->vocab};
}

/* Places in a list. */
struct tie {
    size_t first, end;
};

/* Lists the best `count` ids of `narrow` with their values. If the next token ties with the last of
 * them, the whole tie is listed, in float64's order. Otherwise `tie` is empty, and at `count`. */
static tkp_status list_through_tie(struct float64_row *row, tkp_ties ties, size_t count,
                                   struct tie *tie, tkp_error *error) {
    tkp_batch batch = narrow_batch(row);
    int64_t k = (int64_t)Py_MIN(count + 1, row->vocab);
    *tie = (struct tie){count, count};
    TRY(tkp_top_k(row->context, &batch, &k, 1, (size_t)k, row->ids, row->values, error));
    float last = row->values[count - 1];
    if (count == row->vocab || row->ids[count] < 0 || row->values[count] != last)
        return TKP_OK;

    while (tie->first > 0 && row->values[tie->first - 1] == last)
        tie->first--;
    tie->end = tie->first;
    for (size_t id = 0; id < row->vocab; id++) {
        if (row->narrow[id] == last)
            row->ids[tie->end++] = (int32_t)id;
    }
    sort_tied(row, ties, tie->first, tie->end);
    return TKP_OK;
}

tkp_status rerank(struct float64_row *row, tkp_ties ties, int32_t *ids, size_t width,
                  tkp_error *error) {
    size_t count = 0;
    while (!row->ranks_as_narrow && count < width && ids[count] >= 0)
        count++;
    if (count == 0)
        return TKP_OK;
    /* Opening a cut may have parted equal logits in the opposite order. */
    if (ties != rank_ties(&row->params))
        narrow_below_maximum(row->logits, row->vocab, row->narrow);
    struct tie last;
    TRY(list_through_tie(row, ties, count, &last, error));
    for (size_t first = 0, end = 1; first < last.first; first = end++) {
        while (end < last.first && row->values[end] == row->values[first])
            end++;
        if (end - first > 1)
            sort_tied(row, ties, first, end);
    }
    memcpy(ids, row->ids, count * sizeof *ids);
    return TKP_OK;
}

/* Where only rounding makes a tie across the cut after `count` tokens, moves the tokens that belong
 * behind the cut one step down. `keeps_equals` leaves those that tie with the last in float64. */
static tkp_status open_cut(struct float64_row *row, tkp_ties ties, size_t count, bool keeps_equals,
                           bool *has_moved, tkp_error *error) {
    struct tie tie;
    TRY(list_through_tie(row, ties, count, &tie, error));
    const struct tied_token *tied = row->tied;
    *has_moved = tie.end > count && tied[tie.first].logit != tied[tie.end - 1].logit;
    for (size_t i = count; *has_moved && i < tie.end; i++) {
        if (!keeps_equals || tied[i].logit != tied[count - 1].logit)
            row->narrow[tied[i].id] = nextafterf(row->narrow[tied[i].id], -INFINITY);
    }
    return TKP_OK;
}

static tkp_status count_kept(struct float64_row *row, int32_t *kept, tkp_error *error) {
    tkp_batch batch = narrow_batch(row);
    int32_t listed = 0;
    tkp_candidate_list list = {.width = 1, .ids = row->ids, .probabilities = row->values};
    list.counts = &listed;
    list.kept = kept;
    return tkp_candidates(row->context, &batch, &row->params, 1, NULL, &list, error);
}

/* Whether the filters keep a token and drop its equal, found without sorting a long nucleus. */
static tkp_status splits_tie(struct float64_row *row, bool *splits, tkp_error *error) {
    tkp_batch batch = narrow_batch(row);
    TRY(tkp_apply(row->context, &batch, &row->params, 1, row->values, 0, error));
    float *dropped = row->values;
    const float *narrow = row->narrow;
    for (size_t i = 0; i < row->vocab; i++) {
        float logit = narrow[i];
        dropped[i] = dropped[i] == logit ? -INFINITY : logit;
    }
    const int64_t k = 1;
    float best = -INFINITY;
    batch.logits = dropped;
    /* This fails, and leaves -inf, if nothing was dropped. */
    tkp_top_k(row->context, &batch, &k, 1, 1, row->ids, &best, NULL);
    int is_kept = 0;
    for (size_t i = 0; i < row->vocab; i++)
        is_kept |= (narrow[i] == best) & (dropped[i] != best);
    *splits = is_kept;
    return TKP_OK;
}

static tkp_status settle_cuts(struct float64_row *row, tkp_error *error) {
    tkp_params *params = &row->params;
    bool has_moved = false;
    if (params->temperature == 0)
        return open_cut(row, rank_ties(params), 1, false, &has_moved, error);

    size_t k = (size_t)Py_MAX(params->top_k, params->min_keep);
    bool has_top_k = params->top_k > 0 && k < row->vocab;
    if (has_top_k)
        TRY(open_cut(row, params->ties, k, params->ties == TKP_TIES_KEEP, &has_moved, error));
    /* Min-p cuts through a tie only where min_keep overrules it. */
    bool may_split = params->top_p < 1 || (params->min_p > 0 && params->min_keep > 1);
    if (may_split && !has_top_k)
        TRY(splits_tie(row, &may_split, error));
    if (!may_split)
        return TKP_OK;

    /* A false tie changes which tokens these filters keep, but not how many. */
    int32_t kept = 0;
    TRY(count_kept(row, &kept, error));
    TRY(open_cut(row, params->ties, (size_t)kept, false, &has_moved, error));
    if (has_moved) {
        /* Moving changed some mass a little, which must not move the cut in turn. */
        params->top_k = kept;
        params->top_p = 1;
        params->min_p = 0;
        params->min_keep = 1;
    }
    return TKP_OK;
}

tkp_status narrow_row(struct float64_row *row, const tkp_params *params, tkp_error *error) {
    row->params = params ? *params : tkp_default_params;
    bool is_edited = has_edits(&row->params, row->params.allowed);
    if (is_edited)
        round_row(row);
    row->ranks_as_narrow = is_edited || narrow_without_loss(row->logits, row->vocab, row->narrow);
    if (row->ranks_as_narrow)
        return TKP_OK;
    narrow_below_maximum(row->logits, row->vocab, row->narrow);
    return settle_cuts(row, error);
}

/* ---- Widening ---------------------------------------------------------------------------- */

void gather_logits(const struct float64_row *row, const int32_t *ids, size_t width, double *out) {
    for (size_t i = 0; i < width; i++)
        out[i] = ids[i] < 0 ? -INFINITY : row->logits[ids[i]];
}

void widen_kept(const struct float64_row *row, const float *kept, double *out) {
    if (row->ranks_as_narrow) {
        for (size_t i = 0; i < row->vocab; i++)
            out[i] = kept[i];
        return;
    }
    for (size_t i = 0; i < row->vocab; i++) {
        double logit = row->logits[i];
        out[i] = (double)kept[i] == -INFINITY ? -INFINITY : logit;
    }
}
