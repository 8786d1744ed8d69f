/* Checks the values that come with a batch, before any output is written. */
#ifndef TKP_PARAMS_H
#define TKP_PARAMS_H

#include <topkp.h>

tkp_status tkp_check_params(const tkp_batch *batch, const tkp_params *params, size_t count,
                            tkp_error *error);
tkp_status tkp_check_k(const tkp_batch *batch, const int64_t *k, size_t count, size_t width,
                       tkp_error *error);
tkp_status tkp_check_uniforms(const tkp_batch *batch, const double *uniforms, tkp_error *error);

/* Which of `count` values, one or one a row, belongs to a row. */
static inline size_t value_for_row(size_t count, size_t row) { return count == 1 ? 0 : row; }

#endif
