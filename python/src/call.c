#include "call.h"

void *own(struct call *call, void *object) {
    if (!object)
        return NULL;
    if (call->owned_count < OWNED_IN_PLACE)
        return call->owned[call->owned_count++] = object;
    if (!call->more_owned)
        call->more_owned = PyList_New(0);
    bool is_kept = call->more_owned && PyList_Append(call->more_owned, object) == 0;
    Py_DECREF(object);
    return is_kept ? object : NULL;
}

void *scratch(struct call *call, size_t rows, size_t width, size_t item_size) {
    /* The limits on rows, vocabulary and lists keep this product far from overflowing. */
    size_t size = rows * width * item_size;
    size_t units = (size + sizeof *call->scratch - 1) / sizeof *call->scratch;
    if (units <= Py_ARRAY_LENGTH(call->scratch) - call->scratch_used) {
        call->scratch_used += units;
        return call->scratch + call->scratch_used - units;
    }
    PyObject *bytes = own(call, PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size));
    return bytes ? PyBytes_AS_STRING(bytes) : NULL;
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
    Py_XDECREF(call->more_owned);
    return result;
}
