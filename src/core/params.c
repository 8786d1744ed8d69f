#include "core/params.h"

#include "core/batch.h"
#include "core/error.h"

#include <inttypes.h>

#define OUT_OF_RANGE(error, row, ...)                                                              \
    FAIL_ROW(error, TKP_ERROR_PARAMETER, (int64_t)(row), __VA_ARGS__)

static tkp_status check_count(const tkp_batch *batch, const void *values, size_t count,
                              const char *name, tkp_error *error) {
    if (count != 1 && count != batch->rows)
        return BAD_ARGUMENT(error, "%s has %zu values, but needs 1, or one for each of %zu rows",
                            name, count, batch->rows);
    return count > 0 ? need(values, name, error) : TKP_OK;
}

/* The comparisons are written so that NaN fails them. */
static tkp_status check_row_params(const tkp_params *params, size_t row, tkp_error *error) {
    if (params->size != sizeof *params)
        return FAIL_ROW(error, TKP_ERROR_ARGUMENT, (int64_t)row,
                        "params.size is %zu, not %zu: start from TKP_PARAMS_INIT", params->size,
                        sizeof *params);
    if (!(params->top_p >= 0 && params->top_p <= 1))
        return OUT_OF_RANGE(error, row, "top_p must be from 0 to 1, not %.15g", params->top_p);
    if (!(params->min_p >= 0 && params->min_p <= 1))
        return OUT_OF_RANGE(error, row, "min_p must be from 0 to 1, not %.15g", params->min_p);
    if (params->temperature != 0 && !(params->temperature >= 1e-30 && params->temperature <= 1e30))
        return OUT_OF_RANGE(error, row, "temperature must be 0, or from 1e-30 to 1e30, not %.15g",
                            params->temperature);
    if (params->min_keep < 1)
        return OUT_OF_RANGE(error, row, "min_keep must be at least 1, not %" PRId64,
                            params->min_keep);
    if (params->ties != TKP_TIES_EXACT && params->ties != TKP_TIES_KEEP)
        return OUT_OF_RANGE(error, row, "ties must be exact or keep, not %d", (int)params->ties);
    return TKP_OK;
}

tkp_status tkp_check_params(const tkp_batch *batch, const tkp_params *params, size_t count,
                            tkp_error *error) {
    TRY(check_count(batch, params, count, "params", error));
    for (size_t row = 0; row < count; row++)
        TRY(check_row_params(&params[row], row, error));
    return TKP_OK;
}

tkp_status tkp_check_k(const tkp_batch *batch, const int64_t *k, size_t count, size_t width,
                       tkp_error *error) {
    TRY(check_count(batch, k, count, "k", error));
    for (size_t row = 0; row < count; row++) {
        if (k[row] < 1)
            return OUT_OF_RANGE(error, row, "k must be at least 1, not %" PRId64, k[row]);
        if (smaller((size_t)k[row], batch->vocab) > width)
            return FAIL_ROW(error, TKP_ERROR_ARGUMENT, (int64_t)row,
                            "k is %" PRId64 ", but the output's width is %zu", k[row], width);
    }
    return TKP_OK;
}

tkp_status tkp_check_uniforms(const tkp_batch *batch, const double *uniforms, tkp_error *error) {
    TRY(tkp_check_array(batch, uniforms, sizeof *uniforms, "uniforms", error));
    for (size_t row = 0; row < batch->rows; row++) {
        if (!(uniforms[row] >= 0 && uniforms[row] < 1))
            return OUT_OF_RANGE(error, row, "uniform must be at least 0 and below 1, not %.17g",
                                uniforms[row]);
    }
    return TKP_OK;
}
