/* Every filter keeps a prefix by rank, so the kept set is the shortest of those prefixes. A kernel
 * does the first filter that is on, and the others shorten its list. */
#include "core/filters.h"

#include "core/error.h"

static void finish_edits(struct job *job) {
    if (job->row.dtype == EDITED)
        job->ops->patch_above(job, -INFINITY);
    clear_tokens(&job->tokens);
}

static const struct kernel_slots *choose_kernel(const tkp_context *context, struct job *job,
                                                tkp_slot slot, double value) {
    tkp_dtype dtype = stored_dtype(&job->row);
    const struct choice *choice =
        choose(first_choice(context, slot, dtype), slot, dtype, job->row.vocab, value);
    job->ops = choice->ops;
    return &choice->slots;
}

static tkp_status status_of_list(const struct job *job, tkp_status status) {
    return status == TKP_OK && job->tokens.count == 0 ? TKP_ERROR_ROW_MASKED : status;
}

HOT static tkp_status list_at_least(const tkp_context *context, struct job *job, size_t k) {
    const struct kernel_slots *kernel = choose_kernel(context, job, TKP_SLOT_TOP_K, (double)k);
    if (job->row.dtype == EDITED && kernel->top_k_unpatched && kernel->top_k_unpatched(job, k))
        return TKP_OK;
    finish_edits(job);
    return status_of_list(job, kernel->top_k(job, k));
}

HOT tkp_status tkp_find_nucleus(const tkp_context *context, struct job *job, double p,
                                float inverse_temperature, const double *uniform,
                                struct cut *nucleus) {
    job->uniform = uniform;
    const struct kernel_slots *kernel = choose_kernel(context, job, TKP_SLOT_TOP_P, p);
    finish_edits(job);
    return status_of_list(job, kernel->top_p(job, p, inverse_temperature, nucleus));
}

static void keep_best(struct job *job, size_t k, tkp_ties ties) {
    if (job->tokens.count > k)
        job->ops->trim(&job->tokens, job->ops->cut_by_count(job, k), ties);
}

tkp_status tkp_rank_best(const tkp_context *context, struct job *job, size_t k) {
    struct tokens *tokens = &job->tokens;
    TRY(list_at_least(context, job, k));
    if (!tokens->ranked && tokens->count > 1) {
        /* Sorting a few tokens too many is cheaper than selecting first. */
        if (tokens->count > k + k / 4 + 2 * LINE_SIZE)
            keep_best(job, k, TKP_TIES_EXACT);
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
    if (cut.count < tokens->count)
        job->ops->trim(tokens, cut, TKP_TIES_KEEP);
    else
        job->ops->collect(job, NULL, cut.logit, job->row.vocab);
}

/* Kernels prefer lower ids. This swaps the ties at the end of the list for the highest ids. */
OUT_OF_LINE static void prefer_higher_ids(struct job *job, size_t k) {
    k = smaller(k, job->tokens.count);
    keep_with_ties(job, k);
    keep_best(job, k, TKP_TIES_KEEP);
}

HOT tkp_status tkp_list_best(const tkp_context *context, struct job *job, size_t k, tkp_ties ties) {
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
static tkp_status list_top_k(const tkp_context *context, struct job *job, size_t k, tkp_ties ties,
                             double depth) {
    if (ties == TKP_TIES_EXACT)
        return tkp_list_best(context, job, k, ties);
    /* One more usually shows that the ties have ended, which saves reading the row again. */
    TRY(list_at_least(context, job, k + 1));
    if (job->tokens.count > k && !(depth < INFINITY && ends_below(job, k, depth)))
        keep_with_ties(job, k);
    return TKP_OK;
}

/* The least logit whose probability reaches min_p times the best one's. */
static float min_p_floor(float best, double min_p, double temperature) {
    if (min_p == 0)
        return LOWEST_LOGIT;
    double floor = at_least(best + temperature * same_log(min_p * REACH), LOWEST_LOGIT);
    float rounded = (float)floor;
    return rounded < floor ? next_above(rounded) : rounded;
}

static void keep_min_p(struct job *job, double min_p, double temperature) {
    float best = best_of_list(job);
    struct cut cut = job->ops->cut_by_logit(&job->tokens, min_p_floor(best, min_p, temperature));
    job->ops->trim(&job->tokens, cut, TKP_TIES_EXACT);
}

static size_t effective_k(const tkp_params *params) {
    return params->top_k > 0 ? larger((size_t)params->top_k, (size_t)params->min_keep) : SIZE_MAX;
}

HOT bool tkp_keeps_all(const tkp_params *params, size_t vocab) {
    return params->temperature > 0 && effective_k(params) >= vocab && params->top_p == 1 &&
           params->min_p == 0;
}

HOT bool tkp_keeps_nucleus(const tkp_params *params, size_t vocab) {
    return params->temperature > 0 && effective_k(params) >= vocab && params->top_p < 1 &&
           params->min_p == 0 && params->min_keep == 1 && params->ties == TKP_TIES_EXACT &&
           (!params->temperature_last || params->temperature == 1);
}

/* Everything but min_keep. */
static tkp_status apply_filters(const tkp_context *context, struct job *job,
                                const tkp_params *params, bool only_to_draw) {
    struct tokens *tokens = &job->tokens;
    double temperature = params->temperature_last ? 1 : params->temperature;
    if (effective_k(params) < job->row.vocab) {
        double depth =
            only_to_draw ? NO_MASS_BELOW * at_least(temperature, params->temperature) : INFINITY;
        TRY(list_top_k(context, job, effective_k(params), params->ties, depth));
        if (params->top_p < 1) {
            job->ops->weigh(tokens, weighing_of_list(job, inverse_of(temperature)));
            struct cut cut = job->ops->cut_by_mass(job, nucleus_mass(params->top_p, tokens->mass));
            job->ops->trim(tokens, cut, params->ties);
        }
    } else if (params->top_p < 1) {
        struct cut cut;
        TRY(tkp_find_nucleus(context, job, params->top_p, inverse_of(temperature), NULL, &cut));
        if (params->ties == TKP_TIES_KEEP)
            prefer_higher_ids(job, cut.count);
        else
            job->ops->trim(tokens, cut, TKP_TIES_EXACT);
    } else if (is_short(&job->row)) {
        finish_edits(job);
        TRY(status_of_list(job, job->ops->short_top_k(job, job->row.vocab)));
    } else {
        float best;
        TRY(tkp_survey(job, &best));
        return job->ops->collect(job, job->maxima, min_p_floor(best, params->min_p, temperature),
                                 job->row.vocab);
    }
    if (params->min_p > 0)
        keep_min_p(job, params->min_p, temperature);
    return TKP_OK;
}

HOT tkp_status tkp_filter(const tkp_context *context, struct job *job, const tkp_params *params,
                          bool only_to_draw) {
    if (params->temperature == 0)
        return tkp_list_best(context, job, 1, TKP_TIES_EXACT);
    TRY(apply_filters(context, job, params, only_to_draw));
    size_t min_keep = smaller((size_t)params->min_keep, job->row.vocab);
    return job->tokens.count < min_keep ? tkp_list_best(context, job, min_keep, params->ties)
                                        : TKP_OK;
}
