#include "core/distribution.h"

#include "core/error.h"

static inline tkp_status find_distribution(const tkp_context *context, struct job *job,
                                           const tkp_params *params, bool only_to_draw,
                                           struct distribution *distribution) {
    bool is_whole_row = !is_short(&job->row) && tkp_keeps_all(params, job->row.vocab);
    *distribution =
        (struct distribution){is_whole_row, {0, inverse_of(params->temperature)}, params->ties};
    if (distribution->is_whole_row)
        return tkp_survey(job, &distribution->weighing.best);
    TRY(tkp_filter(context, job, params, only_to_draw));
    distribution->weighing.best = best_of_list(job);
    return TKP_OK;
}

tkp_status tkp_find_distribution(const tkp_context *context, struct job *job,
                                 const tkp_params *params, struct distribution *distribution) {
    return find_distribution(context, job, params, false, distribution);
}

/* Sorts by id, by passing each id off as a logit. Every id is exact as a float. */
OUT_OF_LINE static void restore_id_order(struct job *job) {
    struct tokens *tokens = &job->tokens;
    for (size_t i = 0; i < tokens->count; i++)
        tokens->logits[i] = -(float)tokens->ids[i];
    job->ops->rank(job);
    for (size_t i = 0; i < tokens->count; i++)
        tokens->logits[i] = logit_at(&job->row, job->row.dtype, tokens->ids[i]);
    tokens->ranked = false;
}

HOT int32_t tkp_draw(struct job *job, struct distribution distribution, double uniform) {
    struct tokens *tokens = &job->tokens;
    if (distribution.is_whole_row)
        return (int32_t)job->ops->draw_from_row(job, distribution.weighing, uniform);
    if (tokens->count == 1)
        return (int32_t)tokens->ids[0];
    if (tokens->ranked)
        restore_id_order(job);
    job->ops->weigh(tokens, distribution.weighing);
    return (int32_t)tokens->ids[job->ops->draw_from_list(tokens, whole_list(tokens), uniform)];
}

/* Draws through the cut, since trimming a long list costs more than the draw. */
static int32_t draw_from_nucleus(struct job *job, struct cut nucleus, double uniform) {
    struct tokens *tokens = &job->tokens;
    if (!tokens->ranked)
        return (int32_t)tokens->ids[job->ops->draw_from_list(tokens, nucleus, uniform)];
    struct distribution distribution = {.weighing = tokens->weighing};
    job->ops->trim(tokens, nucleus, TKP_TIES_EXACT);
    return tkp_draw(job, distribution, uniform);
}

HOT tkp_status tkp_filter_and_draw(const tkp_context *context, struct job *job,
                                   const tkp_params *params, double uniform, int32_t *token) {
    if (tkp_keeps_nucleus(params, job->row.vocab)) {
        struct cut nucleus;
        TRY(tkp_find_nucleus(context, job, params->top_p, inverse_of(params->temperature), &uniform,
                             &nucleus));
        *token = draw_from_nucleus(job, nucleus, uniform);
    } else {
        struct distribution distribution;
        TRY(find_distribution(context, job, params, true, &distribution));
        *token = tkp_draw(job, distribution, uniform);
    }
    return TKP_OK;
}

double tkp_denominator(const struct job *job, struct distribution distribution) {
    if (distribution.is_whole_row)
        return job->ops->total_weight(&job->row, distribution.weighing);
    struct row list;
    job->ops->open_row(&list, job->tokens.logits, TKP_FLOAT32, job->tokens.count);
    return job->ops->total_weight(&list, distribution.weighing);
}

static void reverse(struct tokens *tokens) {
    for (size_t front = 0, back = tokens->count - 1; front < back; front++, back--) {
        float logit = tokens->logits[front];
        uint32_t id = tokens->ids[front];
        tokens->logits[front] = tokens->logits[back];
        tokens->ids[front] = tokens->ids[back];
        tokens->logits[back] = logit;
        tokens->ids[back] = id;
    }
    tokens->ranked = false;
}

void tkp_rank_likeliest(const tkp_context *context, struct job *job,
                        struct distribution distribution, size_t count) {
    struct tokens *tokens = &job->tokens;
    if (distribution.is_whole_row)
        tkp_list_best(context, job, smaller(count, job->row.vocab), distribution.ties);
    if (count < tokens->count)
        job->ops->trim(tokens, job->ops->cut_by_count(job, count), distribution.ties);
    if (distribution.ties == TKP_TIES_KEEP)
        reverse(tokens);
    if (!tokens->ranked)
        job->ops->rank(job);
}
