/* Which tokens are kept: the rules of docs/semantics.md, on top of any kernel. Each function
 * returns the row's status. */
#ifndef TKP_FILTERS_H
#define TKP_FILTERS_H

#include "core/context.h"

/* Lists the best k tokens, or all that are unmasked, in rank order. */
tkp_status tkp_rank_best(const tkp_context *context, struct job *job, size_t k);

/* Lists the kept tokens. */
tkp_status tkp_filter(const tkp_context *context, struct job *job, const tkp_params *params);

/* Whether every filter is off, so that a list would be the whole row. */
bool tkp_keeps_all(const tkp_params *params, size_t vocab);

/* Whether the kept tokens and their weights are just what tkp_find_nucleus() gives. */
bool tkp_keeps_nucleus(const tkp_params *params, size_t vocab);

/* Runs the top-p kernel, and leaves its list untrimmed. */
tkp_status tkp_find_nucleus(const tkp_context *context, struct job *job, double p, float coldness,
                            struct cut *nucleus);

/* Finds the best logit and the job's maxima. */
tkp_status tkp_survey(struct job *job, float *best);

/* 1 / temperature. Greedy keeps one token, so any value does for it. */
static inline float coldness_of(double temperature) {
    return temperature > 0 ? (float)(1 / temperature) : 1;
}

#endif
