#include "core/arguments.h"

#include "core/batch.h"
#include "core/error.h"

#include <inttypes.h>

ALWAYS_INLINE tkp_status check_count(size_t rows, const void *values, size_t count,
                                     const char *name, tkp_error *error) {
    if (RARELY(count != 1) && count != rows)
        return BAD_ARGUMENT(error, "%s has %zu values, but needs 1, or one for each of %zu rows",
                            name, count, rows);
    return count > 0 ? need(values, name, error) : TKP_OK;
}

static size_t stated_size(const void *params) {
    size_t size;
    memcpy(&size, params, sizeof size);
    return size;
}

OUT_OF_LINE const tkp_params *tkp_complete_params(const void *earlier, tkp_params *spare) {
    *spare = tkp_default_params;
    return memcpy(spare, earlier, FIRST_PARAMS_SIZE);
}

OUT_OF_LINE static tkp_status check_any_params(size_t rows, size_t vocab, const tkp_params *params,
                                               size_t count, struct params_array *array,
                                               tkp_error *error) {
    TRY(check_count(rows, params, count, "params", error));
    bool is_earlier = count > 0 && stated_size(params) == FIRST_PARAMS_SIZE;
    *array = (struct params_array){(const char *)params,
                                   is_earlier ? FIRST_PARAMS_SIZE : sizeof *params, count};
    for (size_t row = 0; row < count; row++) {
        size_t size = stated_size(array->first + row * array->size);
        if (size != array->size)
            return FAIL_ROW(error, TKP_ERROR_ARGUMENT, (int64_t)row,
                            "params.size is %zu, not %zu: start from TKP_PARAMS_INIT", size,
                            array->size);
        tkp_params spare;
        TRY(tkp_check_row_params(params_of_row(*array, row, &spare), vocab, (int64_t)row, error));
    }
    return TKP_OK;
}

HOT tkp_status tkp_check_params(size_t rows, size_t vocab, const tkp_params *params, size_t count,
                                struct params_array *array, tkp_error *error) {
    if (RARELY(count != 1) || RARELY(!params) || RARELY(stated_size(params) != sizeof *params))
        return check_any_params(rows, vocab, params, count, array, error);
    *array = (struct params_array){(const char *)params, immediate_bits(sizeof *params), count};
    return tkp_check_row_params(params, vocab, 0, error);
}

HOT_RANK tkp_status tkp_check_k(const tkp_batch *batch, const int64_t *k, size_t count,
                                size_t width, tkp_error *error) {
    TRY(check_count(batch->rows, k, count, "k", error));
    for (size_t row = 0; row < count; row++) {
        if (RARELY(k[row] < 1))
            return OUT_OF_RANGE(error, row, "k must be at least 1, not %" PRId64, k[row]);
        if (RARELY(smaller((size_t)k[row], batch->vocab) > width))
            return FAIL_ROW(error, TKP_ERROR_ARGUMENT, (int64_t)row,
                            "k is %" PRId64 ", but the output's width is %zu", k[row], width);
    }
    return TKP_OK;
}

HOT tkp_status tkp_check_uniforms(const tkp_batch *batch, const double *uniforms,
                                  tkp_error *error) {
    TRY(tkp_check_array(batch, uniforms, sizeof *uniforms, "uniforms", error));
    for (size_t row = 0; row < batch->rows; row++) {
        if (RARELY(!(uniforms[row] >= 0)) || RARELY(uniforms[row] >= immediate_double(1)))
            return OUT_OF_RANGE(error, row, "uniform must be at least 0 and below 1, not %.17g",
                                uniforms[row]);
    }
    return TKP_OK;
}
