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

/* Volatile, or this would become memcpy, which is on a page that is in no cache. */
ALWAYS_INLINE void copy_words(void *to, const void *from, size_t count) {
    if (count > FEW_TOKENS) {
        memcpy(to, from, count * sizeof(uint32_t));
        return;
    }
    typedef uint32_t word __attribute__((may_alias));
    for (size_t i = 0; i < count; i++)
        ((volatile word *)to)[i] = ((const word *)from)[i];
}

static void write_values(const struct job *job, size_t count, void *values) {
    if (USUALLY(job->row.dtype == TKP_FLOAT32)) {
        copy_words(values, job->tokens.logits, count);
        return;
    }
    const uint16_t *row = job->row.logits;
    for (size_t i = 0; i < count; i++)
        ((uint16_t *)values)[i] = row[job->tokens.ids[i]];
}

OUT_OF_LINE static void pad_output(tkp_dtype dtype, size_t count, size_t width, int32_t *ids,
                                   char *values) {
    for (size_t i = count; i < width; i++)
        ids[i] = -1;
    if (values)
        fill_masked(values + count * tkp_dtype_size(dtype), dtype, width - count);
}

HOT_RANK static tkp_status top_k_row(const tkp_context *context, struct job *job, size_t index,
                                     const void *arguments) {
    const struct top_k_call *call = arguments;
    size_t k = smaller((size_t)call->k[value_for_row(call->k_count, index)], job->row.vocab);
    tkp_status status = tkp_rank_best(context, job, k);
    size_t count = status == TKP_OK ? job->tokens.count : 0;
    size_t first = index * call->width;
    char *values = call->values ? call->values + first * tkp_dtype_size(job->row.dtype) : NULL;
    copy_words(call->ids + first, job->tokens.ids, count);
    if (values)
        write_values(job, count, values);
    if (RARELY(count < call->width))
        pad_output(job->row.dtype, count, call->width, call->ids + first, values);
    return status;
}

HOT_RANK tkp_status tkp_top_k(tkp_context *context, const tkp_batch *batch, const int64_t *k,
                              size_t k_count, size_t width, int32_t *ids, void *values,
                              tkp_error *error) {
    TOUCH_SECTION(hot_rank);
    warm_up(context, batch);
    TRY(tkp_check_batch(context, batch, error));
    TRY(tkp_check_k(batch, k, k_count, width, error));
    TRY(tkp_check_array(batch, ids, sizeof *ids, "ids", error));
    if (values)
        TRY(tkp_check_array(batch, values, tkp_dtype_size(batch->dtype), "values", error));
    struct top_k_call call = {k, k_count, width, ids, values};
    return tkp_run_batch(context, batch, top_k_row, &call, error);
}
