/* One call from Python: its arguments as the library wants them, and its trip outside the GIL.
 *
 * Functions that take a call fail with NULL or false and a Python exception. What they return
 * belongs to the call, which lets go of it all in finish_call. */
#ifndef BINDING_CALL_H
#define BINDING_CALL_H

#include "api.h"

enum { MAX_OWNED = 64 };

struct call {
    PyObject *owner; /* a Context, or the module */

    PyArrayObject *logits; /* in a dtype and layout that the library reads */
    PyObject *wide;        /* the original, if that was float64 */
    bool is_tensor;
    tkp_batch batch; /* the dtype and shape of all the rows, and their statuses */

    const tkp_params *params;
    size_t params_count;
    const int64_t *k;
    size_t k_count;
    const double *uniforms; /* one for each row */

    PyArrayObject *out;      /* where the library writes whole rows */
    tkp_candidate_list list; /* where it writes ids and tokens */
    char *values;            /* where top_k writes logits */

    bool has_bad_row;
    size_t owned_count;
    PyObject *owned[MAX_OWNED];
};

/* Takes over a new reference, or passes on the NULL of a failure. */
void *own(struct call *call, void *object);

/* Uninitialised memory for rows x width items. */
void *scratch(struct call *call, size_t rows, size_t width, size_t item_size);

/* The part of a call that the library does at once: evenly spaced rows, from row `first` on. */
struct run {
    tkp_batch batch;
    size_t first;
    const tkp_params *params;
    size_t params_count;
    const double *uniforms;
    void *out;
    ptrdiff_t out_stride;
};

typedef tkp_status (*run_function)(tkp_context *context, const struct call *call,
                                   const struct run *run, tkp_error *error);

/* Runs every row without the GIL. A bad row is no failure yet: finish_call raises it. */
bool run_call(struct call *call, run_function function);

/* Returns a new reference to `result`, or raises RowError with it. `result` may be NULL. */
PyObject *finish_call(struct call *call, PyObject *result);

#endif
