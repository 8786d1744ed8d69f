/* The operations that filter nothing: softmax and running sums. */
#include "core/batch.h"
#include "core/error.h"
#include "core/filters.h"

static tkp_status long_softmax(struct job *job, float *out) {
    struct weighing weighing = {.inverse_temperature = 1};
    TRY(tkp_survey(job, &weighing.best));
    job->ops->softmax(&job->row, weighing, 0, out);
    return TKP_OK;
}

static tkp_status softmax_row(const tkp_context *context, struct job *job, size_t index,
                              const void *arguments) {
    (void)context;
    float *out = output_row(*(const struct output_rows *)arguments, index);
    tkp_status status =
        is_short(&job->row) ? job->ops->short_softmax(&job->row, out) : long_softmax(job, out);
    if (status != TKP_OK) {
        for (size_t i = 0; i < job->row.vocab; i++)
            out[i] = NAN;
    }
    return status;
}

static tkp_status cumsum_row(const tkp_context *context, struct job *job, size_t index,
                             const void *arguments) {
    (void)context;
    float *out = output_row(*(const struct output_rows *)arguments, index);
    job->ops->cumsum(job->row.logits, job->row.dtype, job->row.vocab, out);
    return TKP_OK;
}

static tkp_status map_rows(tkp_context *context, const tkp_batch *batch, row_operation operation,
                           float *out, ptrdiff_t out_stride, tkp_error *error) {
    struct output_rows rows;
    TRY(tkp_check_batch(context, batch, error));
    TRY(tkp_check_output(batch, out, out_stride, TKP_FLOAT32, &rows, error));
    return tkp_run_batch(context, batch, operation, &rows, error);
}

tkp_status tkp_softmax(tkp_context *context, const tkp_batch *batch, float *out,
                       ptrdiff_t out_stride, tkp_error *error) {
    return map_rows(context, batch, softmax_row, out, out_stride, error);
}

tkp_status tkp_cumsum(tkp_context *context, const tkp_batch *batch, float *out,
                      ptrdiff_t out_stride, tkp_error *error) {
    return map_rows(context, batch, cumsum_row, out, out_stride, error);
}
