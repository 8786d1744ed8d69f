/* Every filter keeps a prefix by rank, so the kept set is the shortest of those prefixes. A kernel
 * does the first filter that is on, and the others shorten its list. */
#include "core/filters.h"

#include "core/error.h"

OUT_OF_LINE static void make_all_patches(struct job *job) {
    fetch_parts(job, PART_PATCHES | PART_CUTS);
    job->ops->patch_above(job, -INFINITY);
}

static void finish_edits(struct job *job) {
    if (RARELY(job->row.dtype == EDITED))
        make_all_patches(job);
    clear_tokens(job);
}

OUT_OF_LINE static void choose_anew(const tkp_context *context, struct job *job, tkp_slot slot,
                                    double value) {
    size_t vocab = job->row.vocab;
    tkp_dtype dtype = stored_dtype(&job->row);
    const struct choice *choice = tkp_choose(context->choices, slot, dtype, vocab, value);
    job->choices[slot] = (struct recent_choice){
        vocab, value, dtype, choice->ops == context->isa->ops ? &context->ops : choice->ops,
        *choice->kernel->slots};
}

static const struct kernel_slots *choose_kernel(const tkp_context *context, struct job *job,
                                                tkp_slot slot, double value) {
    const struct recent_choice *choice = &job->choices[slot];
    if (RARELY(choice->vocab != job->row.vocab) || RARELY(choice->value != value) ||
        RARELY(choice->dtype != stored_dtype(&job->row)))
        choose_anew(context, job, slot, value);
    job->ops = choice->ops;
    return &choice->slots;
}

static tkp_status status_of_list(const struct job *job, tkp_status status) {
    return status == TKP_OK && job->tokens.count == 0 ? TKP_ERROR_ROW_MASKED : status;
}

HOT static tkp_status list_at_least(const tkp_context *context, struct job *job, size_t k) {
    const struct kernel_slots *kernel = choose_kernel(context, job, TKP_SLOT_TOP_K, (double)k);
    if (RARELY(job->row.dtype == EDITED) && kernel->top_k_unpatched &&
        kernel->top_k_unpatched(job, k))
        return TKP_OK;
    finish_edits(job);
    return status_of_list(job, kernel->top_k(job, k));
}

static void keep_best(struct job *job, size_t k, tkp_ties ties) {
    if (job->tokens.count > k)
        job->ops->trim(&job->tokens, job->ops->cut_by_count(job, k), ties);
}

HOT_RANK tkp_status tkp_rank_best(const tkp_context *context, struct job *job, size_t k) {
    struct tokens *tokens = &job->tokens;
    TRY(list_at_least(context, job, k));
    if (!tokens->ranked && tokens->count > 1) {
        /* Sorting a few tokens too many is cheaper than selecting first. */
        if (RARELY(tokens->count > k + k / 4 + 2 * LINE_SIZE))
            keep_best(job, k, TKP_TIES_EXACT);
        fetch_parts(job, PART_RANK);
        job->ops->rank_first(job, k);
    }
    tokens->count = smaller(tokens->count, k);
    return TKP_OK;
}

HOT tkp_status tkp_survey(struct job *job, float *best) {
    finish_edits(job);
    *best = best_of_row(job);
    return status_of_best(*best);
}

/* Makes the list exactly the tokens that tie with or beat its k-th. */
OUT_OF_LINE static void keep_with_ties(struct job *job, size_t k) {
    struct tokens *tokens = &job->tokens;
    struct cut cut = job->ops->cut_by_logit(tokens, job->ops->cut_by_count(job, k).logit);
    /* If the list goes on past the ties, it holds them all. */
    if (cut.count < tokens->count) {
        job->ops->trim(tokens, cut, TKP_TIES_KEEP);
        return;
    }
    if (job->row.dtype == EDITED)
        job->ops->patch_above(job, cut.logit);
    job->ops->collect(job, NULL, cut.logit, job->row.vocab);
}

/* Kernels prefer lower ids. This swaps the ties at the end of the list for the highest ids. */
OUT_OF_LINE static void prefer_higher_ids(struct job *job, size_t k) {
    k = smaller(k, job->tokens.count);
    keep_with_ties(job, k);
    keep_best(job, k, TKP_TIES_KEEP);
}

tkp_status tkp_list_best(const tkp_context *context, struct job *job, size_t k, tkp_ties ties) {
    TRY(list_at_least(context, job, k));
    if (ties == TKP_TIES_KEEP)
        prefer_higher_ids(job, k);
    else
        keep_best(job, k, ties);
    return TKP_OK;
}

/* Whether the list's k-th token is more than `depth` below its best. */
OUT_OF_LINE static bool ends_below(struct job *job, size_t k, double depth) {
    return (double)best_of_list(job) - job->ops->cut_by_count(job, k).logit > depth;
}

/* Ties more than `depth` below the best are not worth finding. A row that is masked with the lowest
 * float, and not with -inf, has a vocabulary of them. */
static void keep_top_k(struct job *job, size_t k, tkp_ties ties, double depth) {
    if (ties == TKP_TIES_EXACT)
        keep_best(job, k, ties);
    else if (job->tokens.count > k && !(depth < INFINITY && ends_below(job, k, depth)))
        keep_with_ties(job, k);
}

OUT_OF_LINE static void note_min_p(struct job *job, double min_p) {
    job->min_p = min_p;
    job->log_of_min_p = same_log(min_p * REACH);
}

/* Where, from the best logit, a token's probability falls to min_p times the best one's. */
static double min_p_offset(struct job *job, const tkp_params *params) {
    if (RARELY(params->min_p != job->min_p))
        note_min_p(job, params->min_p);
    return filter_temperature(params) * job->log_of_min_p;
}

HOT_CUTS static void take_nucleus(struct job *job, struct cut nucleus, tkp_ties ties,
                                  struct draw *draw) {
    struct tokens *tokens = &job->tokens;
    /* Trimming a long list costs more than drawing through the cut. */
    if (draw && draw->is_from_nucleus && !tokens->ranked)
        draw->token =
            (int32_t)tokens->ids[job->ops->draw_from_list(tokens, nucleus, draw->uniform)];
    else if (ties == TKP_TIES_KEEP)
        prefer_higher_ids(job, nucleus.count);
    else
        job->ops->trim(tokens, nucleus, TKP_TIES_EXACT);
}

HOT_TOP_P static tkp_status list_nucleus(const tkp_context *context, struct job *job,
                                         const struct filters *rest, struct draw *draw) {
    if (draw) {
        draw->filters = rest;
        draw->is_from_nucleus = !rest->has_min_p && rest->min_keep == 1 &&
                                rest->ties == TKP_TIES_EXACT &&
                                rest->inverse_temperature == draw->inverse_temperature;
    }
    job->draw = draw;
    const struct kernel_slots *kernel = choose_kernel(context, job, TKP_SLOT_TOP_P, rest->p);
    finish_edits(job);
    struct cut nucleus;
    TRY(status_of_list(job, kernel->top_p(job, rest->p, rest->inverse_temperature, &nucleus)));
    if (!draw || draw->token < 0)
        take_nucleus(job, nucleus, rest->ties, draw);
    return TKP_OK;
}

static void keep_min_p(struct job *job, double offset) {
    float floor = floor_from_best(best_of_list(job), offset);
    job->ops->trim(&job->tokens, job->ops->cut_by_logit(&job->tokens, floor), TKP_TIES_EXACT);
}

OUT_OF_LINE static tkp_status list_short_row(struct job *job, struct filters *rest) {
    finish_edits(job);
    TRY(status_of_list(job, job->ops->short_top_k(job, job->row.vocab)));
    if (rest->has_min_p)
        keep_min_p(job, rest->min_p_offset);
    rest->has_min_p = false;
    return TKP_OK;
}

HOT tkp_status tkp_start_list(const tkp_context *context, struct job *job, const tkp_params *params,
                              struct filters *rest, struct draw *draw) {
    size_t vocab = job->row.vocab;
    *rest = (struct filters){.k = 1, .min_keep = 1};
    if (params->temperature == 0)
        return list_at_least(context, job, 1);
    rest->k = effective_k(params);
    rest->p = params->top_p;
    rest->inverse_temperature = inverse_of(filter_temperature(params));
    rest->has_min_p = params->min_p > 0;
    rest->min_p_offset = rest->has_min_p ? min_p_offset(job, params) : 0;
    rest->min_keep = smaller((size_t)params->min_keep, vocab);
    rest->ties = params->ties;
    if (USUALLY(rest->k < vocab)) {
        rest->has_top_p = has_top_p(params);
        /* One more usually shows that the ties have ended, which saves reading the row again. */
        return list_at_least(context, job, rest->k + (rest->ties == TKP_TIES_KEEP));
    }
    if (has_top_p(params)) {
        TOUCH_SECTION(hot_top_p);
        fetch_parts(job, PART_TOP_P);
        return list_nucleus(context, job, rest, draw);
    }
    if (is_short(&job->row))
        return list_short_row(job, rest);
    float best;
    TRY(tkp_survey(job, &best));
    float floor = floor_from_best(best, rest->min_p_offset);
    rest->has_min_p = false;
    return collect_above(job, floor, vocab);
}

HOT_CUTS tkp_status tkp_finish_list(const tkp_context *context, struct job *job,
                                    const struct filters *rest, double depth) {
    struct tokens *tokens = &job->tokens;
    keep_top_k(job, rest->k, rest->ties, depth);
    if (rest->has_top_p) {
        job->ops->weigh(tokens, weighing_of_list(job, rest->inverse_temperature));
        struct cut cut = job->ops->cut_by_mass(job, nucleus_mass(rest->p, tokens->mass));
        job->ops->trim(tokens, cut, rest->ties);
    }
    if (rest->has_min_p)
        keep_min_p(job, rest->min_p_offset);
    return tokens->count < rest->min_keep ? tkp_list_best(context, job, rest->min_keep, rest->ties)
                                          : TKP_OK;
}

HOT tkp_status tkp_filter(const tkp_context *context, struct job *job, const tkp_params *params) {
    struct filters rest;
    TRY(tkp_start_list(context, job, params, &rest, NULL));
    fetch_cuts(job);
    return tkp_finish_list(context, job, &rest, INFINITY);
}
