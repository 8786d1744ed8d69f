/* Checks the values that come with a batch, before any output is written. */
#ifndef TKP_ARGUMENTS_H
#define TKP_ARGUMENTS_H

#include "core/parameters.h"
#include "kernels/hints.h"

#include <string.h>

/* The caller's tkp_params: one for the batch, or one for each row. */
struct params_array {
    const char *first;
    size_t size; /* of each, which is smaller in a program built with an earlier header */
    size_t count;
};

tkp_status tkp_check_params(size_t rows, size_t vocab, const tkp_params *params, size_t count,
                            struct params_array *array, tkp_error *error);
tkp_status tkp_check_k(const tkp_batch *batch, const int64_t *k, size_t count, size_t width,
                       tkp_error *error);
tkp_status tkp_check_uniforms(const tkp_batch *batch, const double *uniforms, tkp_error *error);

/* Which of `count` values, one or one a row, belongs to a row. */
static inline size_t value_for_row(size_t count, size_t row) { return count == 1 ? 0 : row; }

/* The size of tkp_params in release 0.1. */
#define FIRST_PARAMS_SIZE offsetof(tkp_params, logit_bias)

const tkp_params *tkp_complete_params(const void *earlier, tkp_params *spare);

/* A row's parameters: the caller's own, or smaller ones completed with the defaults in `spare`. */
static inline const tkp_params *params_of_row(struct params_array array, size_t row,
                                              tkp_params *spare) {
    const void *own = array.first + value_for_row(array.count, row) * array.size;
    return USUALLY(array.size == sizeof *spare) ? own : tkp_complete_params(own, spare);
}

#endif
