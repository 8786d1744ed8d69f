/* The distribution that a row's parameters leave: what is drawn from, and what is reported. */
#ifndef TKP_DISTRIBUTION_H
#define TKP_DISTRIBUTION_H

#include "core/filters.h"

/* Its tokens are the job's list, or else the whole row, which is too long to be worth listing. */
struct distribution {
    bool is_whole_row;
    struct weighing weighing;
    tkp_ties ties;
    double denominator; /* 0 until it is known */
};

/* Runs the filters. Returns the row's status. */
tkp_status tkp_find_distribution(const tkp_context *context, struct job *job,
                                 const tkp_params *params, struct distribution *distribution);

struct token {
    int32_t id;
    float logit;
};

/* `wants_denominator` lets a draw from the whole row find that in the same pass. */
struct token tkp_draw(struct job *job, struct distribution *distribution, double uniform,
                      bool wants_denominator);

/* The same from a row that nothing more is asked of, which spares a long nucleus its trimming.
 * Returns the row's status. */
tkp_status tkp_filter_and_draw(const tkp_context *context, struct job *job,
                               const tkp_params *params, double uniform, int32_t *token);

/* What each token's weight is divided by to give its probability. */
double tkp_denominator(const struct job *job, struct distribution distribution);

/* Shortens the job's list to the likeliest `count` tokens, at least 1, in rank order. */
void tkp_rank_likeliest(const tkp_context *context, struct job *job,
                        struct distribution distribution, size_t count);

#endif
