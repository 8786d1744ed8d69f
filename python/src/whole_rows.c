/* The operations that write whole rows: apply, softmax and cumsum. */
#include "operation.h"

#include "arrays.h"
#include "parameters.h"
#include "rows.h"
#include "run.h"

static tkp_status run_apply(const struct call *Py_UNUSED(call), const struct run *run,
                            tkp_error *error) {
    struct float64_row *row = run->float64;
    if (!row)
        return tkp_apply(run->context, &run->batch, run->params, run->params_count, run->out,
                         run->out_stride, error);
    tkp_status status = tkp_apply(run->context, &run->batch, run->params, 1, row->narrow, 0, error);
    widen_kept(row, row->narrow, run->out);
    return status;
}

static tkp_status run_softmax(const struct call *Py_UNUSED(call), const struct run *run,
                              tkp_error *error) {
    return tkp_softmax(run->context, &run->batch, run->out, run->out_stride, error);
}

static tkp_status run_cumsum(const struct call *Py_UNUSED(call), const struct run *run,
                             tkp_error *error) {
    return tkp_cumsum(run->context, &run->batch, run->out, run->out_stride, error);
}

static bool can_write_directly(const struct call *call, PyArrayObject *target) {
    return has_plain_rows(target) && PyArray_ISNOTSWAPPED(target) &&
           are_same_or_apart(call->logits, target);
}

/* Has the library write rows of `dtype`, straight into `out` where its layout allows. */
static PyObject *write_rows(struct call *call, run_function function, PyArray_Descr *dtype) {
    PyObject *out = call->given[OUT];
    PyArrayObject *target = out ? view_out(call, out, dtype) : NULL;
    if (out && !target)
        return NULL;
    bool direct = target && can_write_directly(call, target);
    call->out = direct ? target : new_array(call, (npy_intp)call->batch.vocab, dtype);
    if (!call->out || !run_call(call, function))
        return NULL;
    if (!target)
        return as_result(call, call->out);
    return direct || PyArray_CopyInto(target, call->out) == 0 ? out : NULL;
}

static PyObject *apply(struct call *call) {
    if (!read_logits(call, call->given[LOGITS]) || !read_params(call))
        return NULL;
    return write_rows(call, run_apply, PyArray_DESCR(call->logits));
}

static PyObject *softmax(struct call *call) {
    if (!read_logits(call, call->given[LOGITS]))
        return NULL;
    return write_rows(call, run_softmax, builtin_dtype(NPY_FLOAT32));
}

static PyObject *cumsum(struct call *call) {
    if (!read_logits(call, call->given[VALUES]))
        return NULL;
    return write_rows(call, run_cumsum, builtin_dtype(NPY_FLOAT32));
}

const struct operation apply_operation = {"apply", TAKES(LOGITS), TAKES(OUT) | TAKES_PARAMETERS,
                                          apply};
const struct operation softmax_operation = {"softmax", TAKES(LOGITS), TAKES(OUT), softmax};
const struct operation cumsum_operation = {"cumsum", TAKES(VALUES), TAKES(OUT), cumsum};
