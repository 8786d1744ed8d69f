/* Checks a batch, and runs an operation on each of its rows. */
#ifndef TKP_BATCH_H
#define TKP_BATCH_H

#include "core/context.h"

/* Does row `index`, which the job has open. It writes the row's output even when the row is bad. */
typedef tkp_status (*row_operation)(const tkp_context *context, struct job *job, size_t index,
                                    const void *arguments);

tkp_status tkp_check_batch(const tkp_context *context, const tkp_batch *batch, tkp_error *error);

/* A batch with no rows may come with NULL for its arrays. */
tkp_status tkp_check_array(const tkp_batch *batch, const void *array, size_t element_size,
                           const char *name, tkp_error *error);

/* Output shaped like the batch. */
struct output_rows {
    char *first;
    ptrdiff_t step; /* in bytes */
};

tkp_status tkp_check_output(const tkp_batch *batch, void *out, ptrdiff_t stride, tkp_dtype dtype,
                            struct output_rows *rows, tkp_error *error);

static inline void *output_row(struct output_rows rows, size_t index) {
    return rows.first + (ptrdiff_t)index * rows.step;
}

/* Returns the status of the first bad row. */
tkp_status tkp_run_batch(tkp_context *context, const tkp_batch *batch, row_operation operation,
                         const void *arguments, tkp_error *error);

#endif
