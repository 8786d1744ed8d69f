/* tkp_sample: one token from each row. */
#include "core/arguments.h"
#include "core/batch.h"
#include "core/distribution.h"
#include "core/error.h"
#include "core/logprobs.h"
#include "core/warm_up.h"

struct sample_call {
    struct params_array params;
    const double *uniforms;
    int32_t *tokens;
    const tkp_logprobs *logprobs;
};

HOT static tkp_status sample_row(const tkp_context *context, struct job *job, size_t index,
                                 const void *arguments) {
    const struct sample_call *call = arguments;
    tkp_params spare;
    const tkp_params *params = params_of_row(call->params, index, &spare);
    double uniform = call->uniforms[index];
    int32_t *token = &call->tokens[index];
    *token = -1;
    if (RARELY(call->logprobs))
        return tkp_draw_with_logprobs(context, job, params, uniform, token, call->logprobs, index);
    make_edits(job, params);
    return tkp_filter_and_draw(context, job, params, uniform, token);
}

/* Both calls come here, since one exported function would reach the other through the loader's
 * table. */
HOT static tkp_status sample(tkp_context *context, const tkp_batch *batch, const tkp_params *params,
                             size_t params_count, const double *uniforms, int32_t *tokens,
                             const tkp_logprobs *logprobs, tkp_error *error) {
    struct sample_call call = {.uniforms = uniforms, .tokens = tokens, .logprobs = logprobs};
    TRY(tkp_check_batch(context, batch, error));
    TRY(tkp_check_params(batch->rows, batch->vocab, params, params_count, &call.params, error));
    TRY(tkp_check_uniforms(batch, uniforms, error));
    TRY(tkp_check_array(batch, tokens, sizeof *tokens, "tokens", error));
    if (RARELY(logprobs))
        TRY(tkp_check_logprobs(batch, logprobs, error));
    return tkp_run_batch(context, batch, sample_row, &call, error);
}

HOT tkp_status tkp_sample(tkp_context *context, const tkp_batch *batch, const tkp_params *params,
                          size_t params_count, const double *uniforms, int32_t *tokens,
                          tkp_error *error) {
    warm_up(context, batch);
    return sample(context, batch, params, params_count, uniforms, tokens, NULL, error);
}

HOT tkp_status tkp_sample_logprobs(tkp_context *context, const tkp_batch *batch,
                                   const tkp_params *params, size_t params_count,
                                   const double *uniforms, int32_t *tokens,
                                   const tkp_logprobs *logprobs, tkp_error *error) {
    warm_up(context, batch);
    return sample(context, batch, params, params_count, uniforms, tokens, logprobs, error);
}
