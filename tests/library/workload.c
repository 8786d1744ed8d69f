#include "workload.h"

#include "kernels/half.h"

#include <stdlib.h>
#include <string.h>

static ptrdiff_t step_of(ptrdiff_t stride, size_t vocab) {
    if (stride == TKP_SAME_ROW)
        return 0;
    return stride ? stride : (ptrdiff_t)vocab;
}

static void *row_at(const void *first, ptrdiff_t step, size_t element_size, size_t row) {
    return (char *)first + step * (ptrdiff_t)(element_size * row);
}

static ptrdiff_t any_stride(struct rng *rng, size_t vocab) {
    ptrdiff_t padded = (ptrdiff_t)(vocab + rng_below(rng, 40));
    ptrdiff_t strides[] = {0, padded, padded, -padded};
    return RNG_PICK(rng, strides);
}

struct workload plain_workload(size_t rows, size_t vocab) {
    struct workload workload = {
        .batch = batch_of(ordinary_logits(1, rows * vocab), TKP_FLOAT32, rows, vocab),
        .params = scratch(rows, sizeof(tkp_params)),
        .k = scratch(rows, sizeof(int64_t)),
        .uniforms = scratch(rows, sizeof(double)),
        .setting_count = rows,
        .width = 8,
        .wanted = scratch(rows, sizeof(int32_t)),
    };
    for (size_t row = 0; row < rows; row++) {
        workload.params[row] = (tkp_params)TKP_PARAMS_INIT;
        workload.params[row].top_k = row % 2 ? 0 : 40;
        workload.params[row].top_p = 0.9;
        workload.k[row] = 8;
        workload.uniforms[row] = 0.5;
    }
    return workload;
}

static tkp_batch make_batch(struct rng *rng, size_t rows, size_t vocab) {
    tkp_batch batch = {NULL, (tkp_dtype)rng_below(rng, 3), rows, vocab, 0, NULL};
    batch.stride = rng_percent(rng, 10) ? TKP_SAME_ROW : any_stride(rng, vocab);
    ptrdiff_t step = step_of(batch.stride, vocab);
    size_t logit_size = tkp_dtype_size(batch.dtype);
    size_t count = (rows - 1) * (size_t)labs(step) + vocab;
    void *memory = scratch(count, logit_size);
    for (size_t index = 0; index < count; index++)
        tkp_store_logit(memory, batch.dtype, index, 99);
    batch.logits = step < 0 ? row_at(memory, -step, logit_size, rows - 1) : memory;
    for (size_t row = 0; row < rows; row++)
        make_row(rng, row_at(batch.logits, step, logit_size, row), batch.dtype, vocab);
    return batch;
}

static const void *in_scratch(const void *words, size_t count) {
    return words ? memcpy(scratch(count + 1, 4), words, count * 4) : NULL;
}

static void add_edits(struct rng *rng, size_t vocab, tkp_params *params) {
    struct ref_row blank = {.vocab = vocab, .logits = scratch(vocab, sizeof(float))};
    struct edit_arrays arrays = {0};
    assert_true(make_edits_for(rng, &blank, &arrays, params));
    params->logit_bias.ids = in_scratch(params->logit_bias.ids, params->logit_bias.count);
    params->logit_bias.values = in_scratch(params->logit_bias.values, params->logit_bias.count);
    params->prompt.ids = in_scratch(params->prompt.ids, params->prompt.count);
    params->history.ids = in_scratch(params->history.ids, params->history.count);
    params->allowed.words = in_scratch(params->allowed.words, params->allowed.count);
    edit_arrays_free(&arrays);
}

struct workload make_workload(struct rng *rng, size_t rows, size_t vocab) {
    struct workload workload = plain_workload(rows, 1);
    workload.batch = make_batch(rng, rows, vocab);
    workload.setting_count = rng_percent(rng, 75) ? rows : 1;
    workload.width = rng_size(rng, vocab);
    workload.out_stride = any_stride(rng, vocab);
    for (size_t row = 0; row < rows; row++) {
        struct settings settings = make_settings(rng, vocab, vocab);
        workload.params[row] = settings.params;
        workload.uniforms[row] = settings.uniform;
        workload.k[row] = (int64_t)rng_size(rng, workload.width);
        workload.wanted[row] = (int32_t)rng_size(rng, workload.width + 2) - 2;
        if (rng_percent(rng, 40))
            add_edits(rng, vocab, &workload.params[row]);
    }
    workload.logprobs_of = (tkp_logprobs_of)rng_below(rng, 2);
    return workload;
}

struct outputs make_outputs(const struct workload *workload) {
    size_t rows = workload->batch.rows;
    size_t listed = rows * workload->width;
    size_t span = (size_t)labs(step_of(workload->out_stride, workload->batch.vocab));
    size_t words = 5 * rows + 3 * listed + rows * span;
    int32_t *block = memset(scratch(words, 4), GUARD_FILL, words * 4);
    int32_t *lists = block + 5 * rows;
    return (struct outputs){
        .row_status = (tkp_status *)block,
        .counts = block + rows,
        .kept = block + 2 * rows,
        .tokens = block + 3 * rows,
        .drawn = (float *)(block + 4 * rows),
        .ids = lists,
        .probabilities = (float *)(lists + listed),
        .values = lists + 2 * listed,
        .rows = lists + 3 * listed + (workload->out_stride < 0 ? (rows - 1) * span : 0),
        .block = block,
        .size = words * 4,
    };
}

bool same_outputs(const struct outputs *one, const struct outputs *other) {
    return memcmp(one->block, other->block, one->size) == 0;
}

tkp_status run_operation(enum operation_name operation, tkp_context *context,
                         const struct workload *workload, const struct outputs *outputs,
                         tkp_error *error) {
    tkp_batch batch = workload->batch;
    batch.row_status = outputs->row_status;
    size_t count = workload->setting_count;
    tkp_candidate_list list = {workload->width, outputs->ids,  outputs->probabilities,
                               outputs->counts, outputs->kept, outputs->tokens};
    tkp_logprobs logprobs = {workload->logprobs_of, outputs->drawn,         workload->width,
                             outputs->ids,          outputs->probabilities, workload->wanted};
    switch (operation) {
    case TOP_K:
        return tkp_top_k(context, &batch, workload->k, count, workload->width, outputs->ids,
                         outputs->values, error);
    case APPLY:
        return tkp_apply(context, &batch, workload->params, count, outputs->rows,
                         workload->out_stride, error);
    case SAMPLE:
        return tkp_sample(context, &batch, workload->params, count, workload->uniforms,
                          outputs->tokens, error);
    case LOGPROBS:
        return tkp_sample_logprobs(context, &batch, workload->params, count, workload->uniforms,
                                   outputs->tokens, &logprobs, error);
    case CANDIDATES:
        return tkp_candidates(context, &batch, workload->params, count, workload->uniforms, &list,
                              error);
    case SOFTMAX:
        return tkp_softmax(context, &batch, outputs->rows, workload->out_stride, error);
    default:
        return tkp_cumsum(context, &batch, outputs->rows, workload->out_stride, error);
    }
}

struct outputs run_row_by_row(enum operation_name operation, tkp_context *context,
                              const struct workload *workload) {
    const tkp_batch *batch = &workload->batch;
    size_t logit_size = tkp_dtype_size(batch->dtype);
    struct outputs all = make_outputs(workload);
    for (size_t row = 0; row < batch->rows; row++) {
        size_t setting = workload->setting_count > 1 ? row : 0;
        size_t listed = row * workload->width;
        struct workload one = {
            {row_at(batch->logits, step_of(batch->stride, batch->vocab), logit_size, row),
             batch->dtype, 1, batch->vocab, 0, NULL},
            workload->params + setting,
            workload->k + setting,
            workload->uniforms + row,
            1,
            workload->width,
            0,
            workload->logprobs_of,
            workload->wanted + row};
        struct outputs part = {
            .row_status = all.row_status + row,
            .ids = all.ids + listed,
            .counts = all.counts + row,
            .kept = all.kept + row,
            .tokens = all.tokens + row,
            .probabilities = all.probabilities + listed,
            .drawn = all.drawn + row,
            .values = (char *)all.values + listed * logit_size,
            .rows = row_at(all.rows, step_of(workload->out_stride, batch->vocab),
                           operation == APPLY ? logit_size : sizeof(float), row),
        };
        run_operation(operation, context, &one, &part, NULL);
    }
    return all;
}
