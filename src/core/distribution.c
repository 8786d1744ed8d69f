#include "core/distribution.h"

#include "core/error.h"

static bool is_whole_row(const struct job *job, const tkp_params *params) {
    return !is_short(&job->row) && keeps_all(params, job->row.vocab);
}

static struct distribution of_list(struct job *job, const tkp_params *params) {
    return (struct distribution){false, weighing_of_list(job, inverse_of(params->temperature)),
                                 params->ties, 0};
}

HOT_CUTS tkp_status tkp_find_distribution(const tkp_context *context, struct job *job,
                                          const tkp_params *params,
                                          struct distribution *distribution) {
    if (is_whole_row(job, params)) {
        *distribution =
            (struct distribution){true, {0, inverse_of(params->temperature)}, params->ties, 0};
        return tkp_survey(job, &distribution->weighing.best);
    }
    TRY(tkp_filter(context, job, params));
    *distribution = of_list(job, params);
    return TKP_OK;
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

HOT_CUTS struct token tkp_draw(struct job *job, struct distribution *distribution, double uniform,
                               bool wants_denominator) {
    struct tokens *tokens = &job->tokens;
    if (distribution->is_whole_row) {
        size_t id = job->ops->draw_from_row(job, distribution->weighing, uniform,
                                            wants_denominator ? &distribution->denominator : NULL);
        return (struct token){(int32_t)id, logit_at(&job->row, job->row.dtype, id)};
    }
    size_t place = 0;
    if (tokens->count > 1) {
        if (tokens->ranked)
            restore_id_order(job);
        job->ops->weigh(tokens, distribution->weighing);
        place = job->ops->draw_from_list(tokens, whole_list(tokens), uniform);
    }
    return (struct token){(int32_t)tokens->ids[place], tokens->logits[place]};
}

OUT_OF_LINE static tkp_status draw_from_whole_row(const tkp_context *context, struct job *job,
                                                  const tkp_params *params, double uniform,
                                                  int32_t *token) {
    struct distribution distribution;
    TRY(tkp_find_distribution(context, job, params, &distribution));
    *token = tkp_draw(job, &distribution, uniform, false).id;
    return TKP_OK;
}

HOT_CUTS static tkp_status finish_and_draw(const tkp_context *context, struct job *job,
                                           const tkp_params *params, const struct filters *rest,
                                           double uniform, int32_t *token) {
    /* No token that deep has mass, at the filters' temperature or at the draw's. */
    double depth = NO_MASS_BELOW * at_least(filter_temperature(params), params->temperature);
    TRY(tkp_finish_list(context, job, rest, depth));
    struct distribution distribution = of_list(job, params);
    *token = tkp_draw(job, &distribution, uniform, false).id;
    return TKP_OK;
}

HOT tkp_status tkp_filter_and_draw(const tkp_context *context, struct job *job,
                                   const tkp_params *params, double uniform, int32_t *token) {
    if (is_whole_row(job, params))
        return draw_from_whole_row(context, job, params, uniform, token);
    struct filters rest;
    struct draw draw = {
        .uniform = uniform, .inverse_temperature = inverse_of(params->temperature), .token = -1};
    TRY(tkp_start_list(context, job, params, &rest, &draw));
    if (job->tokens.count == 1 && rest.min_keep == 1)
        draw.token = (int32_t)job->tokens.ids[0];
    if (draw.token < 0 && RARELY(!job->ops->draw_from_few(job, &rest, &draw))) {
        fetch_cuts(job);
        return finish_and_draw(context, job, params, &rest, uniform, token);
    }
    *token = draw.token;
    return TKP_OK;
}

double tkp_denominator(const struct job *job, struct distribution distribution) {
    if (distribution.denominator > 0)
        return distribution.denominator;
    if (distribution.is_whole_row)
        return job->ops->total_weight(&job->row, distribution.weighing, NULL);
    struct row list;
    job->ops->open_row(&list, job->tokens.logits, TKP_FLOAT32, job->tokens.count);
    return job->ops->total_weight(&list, distribution.weighing, NULL);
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
