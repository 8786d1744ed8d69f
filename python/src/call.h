/* One call from Python: its arguments as they came and as the library wants them, and the objects
 * and memory that it needs on the way.
 *
 * Functions that take a call fail with NULL or false and a Python exception. What they return
 * belongs to the call, which lets go of it all in finish_call. */
#ifndef BINDING_CALL_H
#define BINDING_CALL_H

#include "api.h"

/* The binding's own arguments, and then the library's table of parameters. */
enum argument {
    LOGITS,
    VALUES,
    K,
    OUT,
    LIMIT,
    RNG,
    UNIFORM,
    SEED,
    STEP,
    LOGPROBS,
    LOGPROBS_OF,
    FIRST_PARAMETER,
    ARGUMENTS = FIRST_PARAMETER + TKP_PARAMETER_COUNT
};

/* Enough for an everyday call on a few rows, which then allocates only its result. */
enum { OWNED_IN_PLACE = 8, SCRATCH_IN_PLACE = 384 };

struct call {
    struct workers *workers;
    PyObject *given[ARGUMENTS]; /* NULL if left out, as is an optional argument that is None */

    PyArrayObject *logits; /* in a layout that the library reads */
    bool is_tensor, is_float64;
    int axes;              /* the leading ones, through which rows count in C order ... */
    const npy_intp *shape; /* ... and their lengths */
    tkp_batch batch;       /* the dtype and shape of all the rows, and their statuses */

    tkp_params *params;
    size_t params_count;
    const int64_t *k;
    size_t k_count;
    const double *uniforms; /* one for each row */

    /* Where the library writes. */
    PyArrayObject *out;
    tkp_candidate_list list;
    char *values;
    tkp_logprobs logprobs;
    bool has_bad_row;

    size_t owned_count, scratch_used;
    PyObject *owned[OWNED_IN_PLACE];
    PyObject *more_owned; /* a list */
    max_align_t scratch[SCRATCH_IN_PLACE / sizeof(max_align_t)];
};

/* Takes over a new reference, or passes on the NULL of a failure. */
void *own(struct call *call, void *object);

/* Uninitialised memory for rows x width items. */
void *scratch(struct call *call, size_t rows, size_t width, size_t item_size);

/* Returns a new reference to `result`, or raises RowError with it. `result` may be NULL. */
PyObject *finish_call(struct call *call, PyObject *result);

#endif
