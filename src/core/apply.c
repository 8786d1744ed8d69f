/* tkp_apply: each row with -inf for the tokens that the filters drop. */
#include "core/arguments.h"
#include "core/batch.h"
#include "core/error.h"
#include "core/filters.h"
#include "core/warm_up.h"

struct apply_call {
    struct params_array params;
    struct output_rows out;
};

static tkp_status apply_row(const tkp_context *context, struct job *job, size_t index,
                            const void *arguments) {
    const struct apply_call *call = arguments;
    tkp_params spare;
    const tkp_params *params = params_of_row(call->params, index, &spare);
    void *out = output_row(call->out, index);
    make_edits(job, params);
    bool is_whole_row = keeps_all(params, job->row.vocab);
    float best;
    tkp_status status = is_whole_row ? tkp_survey(job, &best) : tkp_filter(context, job, params);
    if (status == TKP_OK && !is_whole_row)
        job->ops->mask_row(job, out);
    else
        job->ops->write_row(&job->row, out);
    return status;
}

tkp_status tkp_apply(tkp_context *context, const tkp_batch *batch, const tkp_params *params,
                     size_t params_count, void *out, ptrdiff_t out_stride, tkp_error *error) {
    warm_up(context, batch);
    struct apply_call call;
    TRY(tkp_check_batch(context, batch, error));
    TRY(tkp_check_params(batch->rows, batch->vocab, params, params_count, &call.params, error));
    TRY(tkp_check_output(batch, out, out_stride, batch->dtype, &call.out, error));
    return tkp_run_batch(context, batch, apply_row, &call, error);
}
