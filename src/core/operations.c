/* The sampling operations: each turns a row's kept tokens into its own kind of output. */
#include "core/batch.h"
#include "core/error.h"
#include "core/filters.h"
#include "core/params.h"

struct top_k_call {
    const int64_t *k;
    size_t k_count, width;
    int32_t *ids;
    char *values;
};

static void write_values(const struct job *job, size_t count, void *values) {
    if (job->row.dtype == TKP_FLOAT32) {
        memcpy(values, job->tokens.logits, count * sizeof(float));
        return;
    }
    const uint16_t *row = job->row.logits;
    for (size_t i = 0; i < count; i++)
        ((uint16_t *)values)[i] = row[job->tokens.ids[i]];
}

static tkp_status top_k_row(const tkp_context *context, struct job *job, size_t index,
                            const void *arguments) {
    const struct top_k_call *call = arguments;
    size_t k = smaller((size_t)call->k[value_for_row(call->k_count, index)], job->row.vocab);
    tkp_status status = tkp_rank_best(context, job, k);
    size_t count = status == TKP_OK ? job->tokens.count : 0;
    int32_t *ids = call->ids + index * call->width;
    memcpy(ids, job->tokens.ids, count * sizeof *ids);
    for (size_t i = count; i < call->width; i++)
        ids[i] = -1;
    if (call->values) {
        size_t size = tkp_dtype_size(job->row.dtype);
        char *values = call->values + index * call->width * size;
        write_values(job, count, values);
        fill_masked(values + count * size, job->row.dtype, call->width - count);
    }
    return status;
}

tkp_status tkp_top_k(tkp_context *context, const tkp_batch *batch, const int64_t *k, size_t k_count,
                     size_t width, int32_t *ids, void *values, tkp_error *error) {
    TRY(tkp_check_batch(context, batch, error));
    TRY(tkp_check_k(batch, k, k_count, width, error));
    TRY(tkp_check_array(batch, ids, sizeof *ids, "ids", error));
    if (values)
        TRY(tkp_check_array(batch, values, tkp_dtype_size(batch->dtype), "values", error));
    struct top_k_call call = {k, k_count, width, ids, values};
    return tkp_run_batch(context, batch, top_k_row, &call, error);
}

struct filter_call {
    const tkp_params *params;
    size_t params_count;
    struct output_rows out;
    const double *uniforms;
    int32_t *tokens;
    const tkp_candidate_list *list;
};

static const tkp_params *params_of_row(const struct filter_call *call, size_t index) {
    return &call->params[value_for_row(call->params_count, index)];
}

static tkp_status apply_row(const tkp_context *context, struct job *job, size_t index,
                            const void *arguments) {
    const struct filter_call *call = arguments;
    const tkp_params *params = params_of_row(call, index);
    void *out = output_row(call->out, index);
    bool keeps_all = tkp_keeps_all(params, job->row.vocab);
    float best;
    tkp_status status = keeps_all ? tkp_survey(job, &best) : tkp_filter(context, job, params);
    if (status == TKP_OK && !keeps_all)
        job->ops->mask_row(job, out);
    else if (out != job->row.logits)
        memmove(out, job->row.logits, job->row.vocab * tkp_dtype_size(job->row.dtype));
    return status;
}

tkp_status tkp_apply(tkp_context *context, const tkp_batch *batch, const tkp_params *params,
                     size_t params_count, void *out, ptrdiff_t out_stride, tkp_error *error) {
    struct filter_call call = {.params = params, .params_count = params_count};
    TRY(tkp_check_batch(context, batch, error));
    TRY(tkp_check_params(batch, params, params_count, error));
    TRY(tkp_check_output(batch, out, out_stride, batch->dtype, &call.out, error));
    return tkp_run_batch(context, batch, apply_row, &call, error);
}

/* Sorts by id, by passing each id off as a logit. Every id is exact as a float. */
static void restore_id_order(struct job *job) {
    struct tokens *tokens = &job->tokens;
    for (size_t i = 0; i < tokens->count; i++)
        tokens->logits[i] = -(float)tokens->ids[i];
    job->ops->rank(job);
    for (size_t i = 0; i < tokens->count; i++)
        tokens->logits[i] = tkp_load_logit(job->row.logits, job->row.dtype, tokens->ids[i]);
    tokens->ranked = false;
}

static int32_t draw_from_kept(struct job *job, const tkp_params *params, double uniform) {
    struct tokens *tokens = &job->tokens;
    if (tokens->count == 1)
        return (int32_t)tokens->ids[0];
    if (tokens->ranked)
        restore_id_order(job);
    job->ops->weigh(tokens, weighing_of_list(job, coldness_of(params->temperature)));
    return (int32_t)tokens->ids[job->ops->draw_from_list(tokens, whole_list(tokens), uniform)];
}

/* Draws through the cut, since trimming a long list costs more than the draw. */
static int32_t draw_from_nucleus(struct job *job, const tkp_params *params, struct cut nucleus,
                                 double uniform) {
    struct tokens *tokens = &job->tokens;
    if (!tokens->ranked)
        return (int32_t)tokens->ids[job->ops->draw_from_list(tokens, nucleus, uniform)];
    job->ops->trim(tokens, nucleus, TKP_TIES_EXACT);
    return draw_from_kept(job, params, uniform);
}

static tkp_status sample_row(const tkp_context *context, struct job *job, size_t index,
                             const void *arguments) {
    const struct filter_call *call = arguments;
    const tkp_params *params = params_of_row(call, index);
    double uniform = call->uniforms[index];
    call->tokens[index] = -1;
    if (tkp_keeps_all(params, job->row.vocab)) {
        struct weighing weighing = {.coldness = coldness_of(params->temperature)};
        TRY(tkp_survey(job, &weighing.best));
        call->tokens[index] = (int32_t)job->ops->draw_from_row(job, weighing, uniform);
    } else if (tkp_keeps_nucleus(params, job->row.vocab)) {
        struct cut nucleus;
        TRY(tkp_find_nucleus(context, job, params->top_p, coldness_of(params->temperature),
                             &nucleus));
        call->tokens[index] = draw_from_nucleus(job, params, nucleus, uniform);
    } else {
        TRY(tkp_filter(context, job, params));
        call->tokens[index] = draw_from_kept(job, params, uniform);
    }
    return TKP_OK;
}

tkp_status tkp_sample(tkp_context *context, const tkp_batch *batch, const tkp_params *params,
                      size_t params_count, const double *uniforms, int32_t *tokens,
                      tkp_error *error) {
    TRY(tkp_check_batch(context, batch, error));
    TRY(tkp_check_params(batch, params, params_count, error));
    TRY(tkp_check_uniforms(batch, uniforms, error));
    TRY(tkp_check_array(batch, tokens, sizeof *tokens, "tokens", error));
    struct filter_call call = {
        .params = params, .params_count = params_count, .uniforms = uniforms, .tokens = tokens};
    return tkp_run_batch(context, batch, sample_row, &call, error);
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

static void write_candidates(struct job *job, const tkp_params *params, size_t count, int32_t *ids,
                             float *probabilities) {
    struct tokens *tokens = &job->tokens;
    struct weighing weighing = weighing_of_list(job, coldness_of(params->temperature));
    struct row kept;
    tkp_row_open(&kept, tokens->logits, TKP_FLOAT32, tokens->count);
    /* A list that is cut short still shares its probability with the tokens left out. */
    double total =
        count < tokens->count ? job->ops->softmax(&kept, weighing, 0, tokens->weights) : 0;
    if (count < tokens->count)
        job->ops->trim(tokens, job->ops->cut_by_count(job, count), params->ties);
    if (params->ties == TKP_TIES_KEEP)
        reverse(tokens);
    if (!tokens->ranked)
        job->ops->rank(job);
    memcpy(ids, tokens->ids, count * sizeof *ids);
    tkp_row_open(&kept, tokens->logits, TKP_FLOAT32, count);
    job->ops->softmax(&kept, weighing, total, probabilities);
}

static tkp_status candidates_row(const tkp_context *context, struct job *job, size_t index,
                                 const void *arguments) {
    const struct filter_call *call = arguments;
    const tkp_params *params = params_of_row(call, index);
    const tkp_candidate_list *list = call->list;
    tkp_status status = tkp_filter(context, job, params);
    size_t kept = status == TKP_OK ? job->tokens.count : 0;
    size_t count = smaller(kept, list->width);
    list->counts[index] = (int32_t)count;
    if (list->kept)
        list->kept[index] = (int32_t)kept;
    if (call->uniforms)
        list->tokens[index] = kept > 0 ? draw_from_kept(job, params, call->uniforms[index]) : -1;
    if (kept > 0)
        write_candidates(job, params, count, list->ids + index * list->width,
                         list->probabilities + index * list->width);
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
    TRY(tkp_check_batch(context, batch, error));
    TRY(tkp_check_params(batch, params, params_count, error));
    TRY(check_list(batch, list, error));
    if (uniforms) {
        TRY(tkp_check_uniforms(batch, uniforms, error));
        TRY(tkp_check_array(batch, list->tokens, sizeof *list->tokens, "tokens", error));
    }
    struct filter_call call = {
        .params = params, .params_count = params_count, .uniforms = uniforms, .list = list};
    return tkp_run_batch(context, batch, candidates_row, &call, error);
}
