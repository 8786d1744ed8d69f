/* tkp_candidates: the kept tokens of each row, with their probabilities. */
#include "core/arguments.h"
#include "core/batch.h"
#include "core/distribution.h"
#include "core/error.h"
#include "core/warm_up.h"

struct candidates_call {
    struct params_array params;
    const double *uniforms;
    const tkp_candidate_list *list;
};

/* Returns how many it wrote. */
static size_t write_candidates(const tkp_context *context, struct job *job,
                               struct distribution distribution, size_t width, int32_t *ids,
                               float *probabilities) {
    struct tokens *tokens = &job->tokens;
    /* A list that is cut short still shares its probability with the tokens left out. */
    size_t most = distribution.is_whole_row ? job->row.vocab : tokens->count;
    double total = width < most ? tkp_denominator(job, distribution) : 0;
    tkp_rank_likeliest(context, job, distribution, width);
    memcpy(ids, tokens->ids, tokens->count * sizeof *ids);
    struct row listed;
    job->ops->open_row(&listed, tokens->logits, TKP_FLOAT32, tokens->count);
    job->ops->softmax(&listed, distribution.weighing, total, probabilities);
    return tokens->count;
}

static size_t count_kept(const struct job *job, struct distribution distribution) {
    return distribution.is_whole_row ? job->ops->count_unmasked(&job->row) : job->tokens.count;
}

static tkp_status candidates_row(const tkp_context *context, struct job *job, size_t index,
                                 const void *arguments) {
    const struct candidates_call *call = arguments;
    const tkp_candidate_list *list = call->list;
    tkp_params spare;
    const tkp_params *params = params_of_row(call->params, index, &spare);
    make_edits(job, params);
    struct distribution distribution;
    tkp_status status = tkp_find_distribution(context, job, params, &distribution);
    bool is_good = status == TKP_OK;
    if (list->kept)
        list->kept[index] = is_good ? (int32_t)count_kept(job, distribution) : 0;
    if (call->uniforms)
        list->tokens[index] = is_good ? tkp_draw(job, &distribution, call->uniforms[index],
                                                 list->width < job->row.vocab)
                                            .id
                                      : -1;
    size_t first = index * list->width;
    list->counts[index] =
        is_good ? (int32_t)write_candidates(context, job, distribution, list->width,
                                            list->ids + first, list->probabilities + first)
                : 0;
    return status;
}

static tkp_status check_list(const tkp_batch *batch, const tkp_candidate_list *list,
                             tkp_error *error) {
    TRY(need(list, "list", error));
    if (list->width < 1)
        return BAD_ARGUMENT(error, "the list's width must be at least 1");
    TRY(tkp_check_array(batch, list->ids, sizeof *list->ids, "ids", error));
    TRY(tkp_check_array(batch, list->probabilities, sizeof(float), "probabilities", error));
    return tkp_check_array(batch, list->counts, sizeof *list->counts, "counts", error);
}

tkp_status tkp_candidates(tkp_context *context, const tkp_batch *batch, const tkp_params *params,
                          size_t params_count, const double *uniforms,
                          const tkp_candidate_list *list, tkp_error *error) {
    warm_up(context, batch);
    struct candidates_call call = {.uniforms = uniforms, .list = list};
    TRY(tkp_check_batch(context, batch, error));
    TRY(tkp_check_params(batch->rows, batch->vocab, params, params_count, &call.params, error));
    TRY(check_list(batch, list, error));
    if (uniforms) {
        TRY(tkp_check_uniforms(batch, uniforms, error));
        TRY(tkp_check_array(batch, list->tokens, sizeof *list->tokens, "tokens", error));
    }
    return tkp_run_batch(context, batch, candidates_row, &call, error);
}
