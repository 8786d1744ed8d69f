/* Which tokens are kept: the rules of docs/semantics.md, on top of any kernel. Each function
 * returns the row's status. */
#ifndef TKP_FILTERS_H
#define TKP_FILTERS_H

#include "core/context.h"

/* Comes before the filters. */
static inline void make_edits(struct job *job, const tkp_params *params) {
    if (has_edits(params))
        job->ops->edit_row(job, params);
}

/* Lists the best k tokens, or all that are unmasked. */
tkp_status tkp_list_best(const tkp_context *context, struct job *job, size_t k, tkp_ties ties);

/* The same in rank order, with ties to the lower ids. */
tkp_status tkp_rank_best(const tkp_context *context, struct job *job, size_t k);

/* Lists the kept tokens. If it is `only_to_draw`, some that have no mass may be left out. */
tkp_status tkp_filter(const tkp_context *context, struct job *job, const tkp_params *params,
                      bool only_to_draw);

/* Whether every filter is off, so that a list would be the whole row. */
bool tkp_keeps_all(const tkp_params *params, size_t vocab);

/* Whether the kept tokens and their weights are just what tkp_find_nucleus() gives. */
bool tkp_keeps_nucleus(const tkp_params *params, size_t vocab);

/* Runs the top-p kernel, and leaves its list untrimmed. With a uniform, the cut is only sure to
 * draw the right token. */
tkp_status tkp_find_nucleus(const tkp_context *context, struct job *job, double p,
                            float inverse_temperature, const double *uniform, struct cut *nucleus);

/* Finds the best logit and the job's maxima. */
tkp_status tkp_survey(struct job *job, float *best);

/* 1 / temperature. Greedy keeps one token, so any value does for it. */
static inline float inverse_of(double temperature) {
    return temperature > 0 ? (float)(1 / temperature) : 1;
}

double Sleef_logd1_u10purec(double);

/* Unlike libm's, this logarithm has the same bits everywhere. */
static inline double same_log(double value) { return Sleef_logd1_u10purec(value); }

#endif
