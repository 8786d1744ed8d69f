/* tkp_top_k: the best tokens of each row, in rank order. */
#include "core/arguments.h"
#include "core/batch.h"
#include "core/error.h"
#include "core/filters.h"
#include "core/warm_up.h"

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
    warm_up(context, batch, NULL, 0, TO_RANK);
    TRY(tkp_check_batch(context, batch, error));
    TRY(tkp_check_k(batch, k, k_count, width, error));
    TRY(tkp_check_array(batch, ids, sizeof *ids, "ids", error));
    if (values)
        TRY(tkp_check_array(batch, values, tkp_dtype_size(batch->dtype), "values", error));
    struct top_k_call call = {k, k_count, width, ids, values};
    return tkp_run_batch(context, batch, top_k_row, &call, error);
}
