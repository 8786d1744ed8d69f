/* A draw that reports log-probabilities. */
#ifndef TKP_LOGPROBS_H
#define TKP_LOGPROBS_H

#include "core/context.h"

tkp_status tkp_check_logprobs(const tkp_batch *batch, const tkp_logprobs *logprobs,
                              tkp_error *error);

/* Edits and draws from row `index`, which the job has open, and writes that row's part of
 * `logprobs`. Returns the row's status; `token` is written only for a good row. */
tkp_status tkp_draw_with_logprobs(const tkp_context *context, struct job *job,
                                  const tkp_params *params, double uniform, int32_t *token,
                                  const tkp_logprobs *logprobs, size_t index);

#endif
