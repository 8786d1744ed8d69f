/* Which tokens are kept: the rules of docs/semantics.md, on top of any kernel. Each function
 * returns the row's status. */
#ifndef TKP_FILTERS_H
#define TKP_FILTERS_H

#include "core/context.h"

/* Comes before the filters. */
static inline void make_edits(struct job *job, const tkp_params *params) {
    if (RARELY(may_have_edits(params))) {
        fetch_parts(job, PART_EDITS);
        job->ops->edit_row(job, params);
    }
}

/* Lists the best k tokens, or all that are unmasked. */
tkp_status tkp_list_best(const tkp_context *context, struct job *job, size_t k, tkp_ties ties);

/* The same in rank order, with ties to the lower ids. */
tkp_status tkp_rank_best(const tkp_context *context, struct job *job, size_t k);

/* Lists the kept tokens, by the two steps below. */
tkp_status tkp_filter(const tkp_context *context, struct job *job, const tkp_params *params);

/* Lists what the first filter keeps, or a little more, and says what is left to do. With a
 * `draw`, top-p may find its token at once. */
tkp_status tkp_start_list(const tkp_context *context, struct job *job, const tkp_params *params,
                          struct filters *rest, struct draw *draw);

/* Comes before tkp_finish_list(). */
ALWAYS_INLINE void fetch_cuts(struct job *job) {
    if (job->cold_parts)
        TOUCH_SECTION(hot_cuts);
    fetch_parts(job, PART_CUTS);
}

/* Kept tokens that lie more than `depth` below the best may be left out. */
tkp_status tkp_finish_list(const tkp_context *context, struct job *job, const struct filters *rest,
                           double depth);

static inline size_t effective_k(const tkp_params *params) {
    return params->top_k > 0 ? larger((size_t)params->top_k, (size_t)params->min_keep) : SIZE_MAX;
}

static inline bool has_top_p(const tkp_params *params) {
    return params->top_p < immediate_double(1);
}

/* Whether every filter is off, so that a list would be the whole row. */
static inline bool keeps_all(const tkp_params *params, size_t vocab) {
    return RARELY(effective_k(params) >= vocab) && params->temperature > 0 && params->min_p == 0 &&
           !has_top_p(params);
}

/* Finds the best logit and the job's maxima. */
tkp_status tkp_survey(struct job *job, float *best);

/* 1 / temperature. Greedy keeps one token, so any value does for it. */
static inline float inverse_of(double temperature) {
    double one = immediate_double(1);
    return (float)(temperature > 0 ? one / temperature : one);
}

static inline double filter_temperature(const tkp_params *params) {
    return params->temperature_last ? immediate_double(1) : params->temperature;
}

double Sleef_logd1_u10purec(double);

/* Unlike libm's, this logarithm has the same bits everywhere. */
static inline double same_log(double value) { return Sleef_logd1_u10purec(value); }

#endif
