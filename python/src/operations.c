#include "operations.h"

#include "arrays.h"
#include "parameters.h"
#include "rows.h"

/* ---- top_k ----------------------------------------------------------------------------- */

static tkp_status run_top_k(tkp_context *context, const struct call *call, const struct run *run,
                            tkp_error *error) {
    bool shared = call->k_count == 1;
    size_t offset = run->first * call->list.width;
    return tkp_top_k(context, &run->batch, shared ? call->k : call->k + run->first,
                     shared ? 1 : run->batch.rows, call->list.width, call->list.ids + offset,
                     call->values + offset * (size_t)PyArray_ITEMSIZE(call->logits), error);
}

static PyObject *top_k(struct call *call) {
    int64_t largest = 1;
    for (size_t i = 0; i < call->k_count; i++)
        largest = Py_MAX(largest, call->k[i]);
    size_t width = Py_MIN((size_t)largest, call->batch.vocab);
    PyArrayObject *values = new_array(call, (npy_intp)width, PyArray_DESCR(call->logits));
    call->list.width = width;
    call->list.ids = values ? scratch(call, call->batch.rows, width, sizeof(int32_t)) : NULL;
    if (!call->list.ids)
        return NULL;
    call->values = PyArray_BYTES(values);
    if (!run_call(call, run_top_k))
        return NULL;

    PyArrayObject *ids = new_ids(call, (npy_intp)width, call->list.ids);
    if (ids && call->wide)
        values = own(call,
                     PyObject_CallMethod(imports.convert, "widened_values", "OO", ids, call->wide));
    PyArrayObject *arrays[] = {values, ids};
    return values && ids ? as_results(call, arrays, 2) : NULL;
}

PyObject *py_top_k(PyObject *owner, PyObject *args, PyObject *kwargs) {
    static char *names[] = {"logits", "k", NULL};
    PyObject *logits = NULL;
    PyObject *k = NULL;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "OO:top_k", names, &logits, &k))
        return NULL;
    struct call call = {.owner = owner};
    bool ready = read_logits(&call, logits) && read_k(&call, k);
    return finish_call(&call, ready ? top_k(&call) : NULL);
}

/* ---- apply, softmax and cumsum --------------------------------------------------------- */

static tkp_status run_apply(tkp_context *context, const struct call *Py_UNUSED(call),
                            const struct run *run, tkp_error *error) {
    return tkp_apply(context, &run->batch, run->params, run->params_count, run->out,
                     run->out_stride, error);
}

static tkp_status run_softmax(tkp_context *context, const struct call *Py_UNUSED(call),
                              const struct run *run, tkp_error *error) {
    return tkp_softmax(context, &run->batch, run->out, run->out_stride, error);
}

static tkp_status run_cumsum(tkp_context *context, const struct call *Py_UNUSED(call),
                             const struct run *run, tkp_error *error) {
    return tkp_cumsum(context, &run->batch, run->out, run->out_stride, error);
}

static bool can_write_directly(const struct call *call, PyArrayObject *target) {
    return has_plain_rows(target) && PyArray_ISNOTSWAPPED(target) &&
           are_same_or_apart(call->logits, target);
}

/* Has the library write whole rows of `dtype`, straight into `out` where its layout allows.
 * `widen` then turns them into the caller's own float64 logits, masked. */
static PyObject *write_rows(struct call *call, run_function function, PyArray_Descr *dtype,
                            bool widen, PyObject *out) {
    PyArrayObject *target = NULL;
    if (is_given(out)) {
        target = view_out(call, out, widen ? PyArray_DESCR((PyArrayObject *)call->wide) : dtype);
        if (!target)
            return NULL;
    }
    bool direct = target && !widen && can_write_directly(call, target);
    call->out = direct ? target : new_array(call, (npy_intp)call->batch.vocab, dtype);
    if (!call->out || !run_call(call, function))
        return NULL;

    PyArrayObject *rows = call->out;
    if (widen)
        rows =
            own(call, PyObject_CallMethod(imports.convert, "widened_mask", "OO", rows, call->wide));
    if (!target || !rows)
        return as_result(call, rows);
    return direct || PyArray_CopyInto(target, rows) == 0 ? out : NULL;
}

PyObject *py_apply(PyObject *owner, PyObject *args, PyObject *kwargs) {
    static char *names[] = {"logits", "out", PARAMETER_NAMES, NULL};
    PyObject *logits = NULL;
    PyObject *out = NULL;
    PyObject *given[PARAMETERS] = {0};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O|$O" PARAMETER_FORMAT ":apply", names, &logits,
                                     &out, PARAMETER_TARGETS(given)))
        return NULL;
    struct call call = {.owner = owner};
    PyObject *result = NULL;
    if (read_logits(&call, logits) && read_params(&call, given))
        result = write_rows(&call, run_apply, PyArray_DESCR(call.logits), call.wide != NULL, out);
    return finish_call(&call, result);
}

static PyObject *write_float32(PyObject *owner, PyObject *args, PyObject *kwargs,
                               const char *format, char *input_name, run_function function) {
    char *names[] = {input_name, "out", NULL};
    PyObject *input = NULL;
    PyObject *out = NULL;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, format, names, &input, &out))
        return NULL;
    struct call call = {.owner = owner};
    PyObject *result = NULL;
    if (read_logits(&call, input))
        result = write_rows(&call, function, builtin_dtype(NPY_FLOAT32), false, out);
    return finish_call(&call, result);
}

PyObject *py_softmax(PyObject *owner, PyObject *args, PyObject *kwargs) {
    return write_float32(owner, args, kwargs, "O|$O:softmax", "logits", run_softmax);
}

PyObject *py_cumsum(PyObject *owner, PyObject *args, PyObject *kwargs) {
    return write_float32(owner, args, kwargs, "O|$O:cumsum", "values", run_cumsum);
}

/* ---- sample ---------------------------------------------------------------------------- */

static tkp_status run_sample(tkp_context *context, const struct call *call, const struct run *run,
                             tkp_error *error) {
    return tkp_sample(context, &run->batch, run->params, run->params_count, run->uniforms,
                      call->list.tokens + run->first, error);
}

static PyObject *sample(struct call *call) {
    call->list.tokens = scratch(call, call->batch.rows, 1, sizeof(int32_t));
    if (!call->list.tokens || !run_call(call, run_sample))
        return NULL;
    return as_result(call, new_ids(call, ONE_PER_ROW, call->list.tokens));
}

PyObject *py_sample(PyObject *owner, PyObject *args, PyObject *kwargs) {
    static char *names[] = {"logits", "rng", "uniform", PARAMETER_NAMES, NULL};
    PyObject *logits = NULL;
    PyObject *rng = NULL;
    PyObject *uniform = NULL;
    PyObject *given[PARAMETERS] = {0};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O|$OO" PARAMETER_FORMAT ":sample", names,
                                     &logits, &rng, &uniform, PARAMETER_TARGETS(given)))
        return NULL;
    struct call call = {.owner = owner};
    bool ready = read_logits(&call, logits) && read_params(&call, given) &&
                 read_uniforms(&call, rng, uniform);
    return finish_call(&call, ready ? sample(&call) : NULL);
}
