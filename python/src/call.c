#include "call.h"

#include "context.h"
#include "rows.h"

void *own(struct call *call, void *object) {
    if (!object)
        return NULL;
    if (call->owned_count == MAX_OWNED) {
        Py_DECREF(object);
        return PyErr_Format(PyExc_SystemError, "a topkp call holds too many objects");
    }
    call->owned[call->owned_count++] = object;
    return object;
}

void *scratch(struct call *call, size_t rows, size_t width, size_t item_size) {
    /* The limits on rows and vocabulary keep this product far from overflowing. */
    Py_ssize_t size = (Py_ssize_t)(rows * width * item_size);
    PyObject *bytes = own(call, PyBytes_FromStringAndSize(NULL, size));
    return bytes ? PyBytes_AS_STRING(bytes) : NULL;
}

static bool is_bad_row(tkp_status status) {
    return status == TKP_ERROR_ROW_NAN || status == TKP_ERROR_ROW_MASKED;
}

/* A run that holds the shape and strides that all the call's runs share. */
static struct run plan_runs(const struct call *call) {
    struct row_run input = row_run(call->logits);
    struct run run = {.batch = call->batch};
    run.batch.rows = input.length;
    run.batch.stride = input.stride;
    if (call->out) {
        struct row_run output = row_run(call->out);
        run.batch.rows = Py_MIN(input.length, output.length);
        run.out_stride = output.stride;
    }
    run.batch.rows = Py_MIN(run.batch.rows, call->batch.rows);
    return run;
}

static void aim_run(const struct call *call, size_t first, struct run *run) {
    bool params_per_row = call->params_count != 1;
    run->first = first;
    run->batch.logits = row_address(call->logits, first);
    run->batch.row_status = call->batch.row_status + first;
    run->params = call->params && params_per_row ? call->params + first : call->params;
    run->params_count = params_per_row ? run->batch.rows : 1;
    run->uniforms = call->uniforms ? call->uniforms + first : NULL;
    run->out = call->out ? row_address(call->out, first) : NULL;
}

/* Has the library check every row's arguments, by working on rows of one token. A call in several
 * runs then fails before it writes anything, and with the right row number. */
static bool check_arguments(struct call *call, tkp_context *context) {
    static const float logit = 0;
    size_t rows = call->batch.rows;
    tkp_batch batch = {.logits = &logit, .rows = rows, .vocab = 1, .stride = TKP_SAME_ROW};
    int32_t *tokens = scratch(call, rows, 1, sizeof *tokens);
    double *zeros = tokens ? scratch(call, rows, 1, sizeof *zeros) : NULL;
    if (!zeros)
        return false;
    memset(zeros, 0, rows * sizeof *zeros);

    tkp_error error;
    tkp_status status = TKP_OK;
    if (call->k)
        status = tkp_top_k(context, &batch, call->k, call->k_count, 1, tokens, NULL, &error);
    else if (call->params)
        status = tkp_sample(context, &batch, call->params, call->params_count,
                            call->uniforms ? call->uniforms : zeros, tokens, &error);
    return status == TKP_OK || raise_error(&error);
}

static tkp_status run_rows(struct call *call, tkp_context *context, struct run *run,
                           run_function function, tkp_error *error) {
    size_t first = 0;
    do {
        aim_run(call, first, run);
        tkp_status status = function(context, call, run, error);
        if (is_bad_row(status))
            call->has_bad_row = true;
        else if (status != TKP_OK)
            return status;
        first += run->batch.rows;
    } while (first < call->batch.rows);
    return TKP_OK;
}

bool run_call(struct call *call, run_function function) {
    call->batch.row_status = scratch(call, call->batch.rows, 1, sizeof(tkp_status));
    struct worker *worker = call->batch.row_status ? borrow_worker(call->owner) : NULL;
    if (!worker)
        return false;

    struct run run = plan_runs(call);
    bool succeeded = run.batch.rows == call->batch.rows || check_arguments(call, worker->context);
    if (succeeded) {
        tkp_error error;
        PyThreadState *thread = PyEval_SaveThread();
        tkp_status status = run_rows(call, worker->context, &run, function, &error);
        PyEval_RestoreThread(thread);
        succeeded = status == TKP_OK || raise_error(&error);
    }
    return_worker(call->owner, worker);
    return succeeded;
}

static PyObject *list_bad_rows(struct call *call) {
    PyObject *rows = own(call, PyList_New(0));
    for (size_t row = 0; rows && row < call->batch.rows; row++) {
        if (call->batch.row_status[row] == TKP_OK)
            continue;
        PyObject *number = PyLong_FromSize_t(row);
        if (!number || PyList_Append(rows, number) < 0)
            rows = NULL;
        Py_XDECREF(number);
    }
    return rows;
}

static void raise_row_error(struct call *call, PyObject *result) {
    PyObject *rows = list_bad_rows(call);
    if (!rows)
        return;
    size_t first = PyLong_AsSize_t(PyList_GET_ITEM(rows, 0));
    const char *cause = tkp_status_string(call->batch.row_status[first]);
    PyObject *message = own(call, PyUnicode_FromFormat("row %zu: %s", first, cause));
    PyObject *error = message ? own(call, PyObject_CallOneArg(imports.row_error, message)) : NULL;
    if (error && PyObject_SetAttrString(error, "rows", rows) == 0 &&
        PyObject_SetAttrString(error, "result", result) == 0)
        PyErr_SetObject(imports.row_error, error);
}

PyObject *finish_call(struct call *call, PyObject *result) {
    if (result && call->has_bad_row) {
        raise_row_error(call, result);
        result = NULL;
    }
    Py_XINCREF(result);
    while (call->owned_count > 0)
        Py_DECREF(call->owned[--call->owned_count]);
    return result;
}
