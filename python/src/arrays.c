#include "arrays.h"

#include "rows.h"
#include "tensors.h"

#include <numpy/arrayscalars.h>

/* Whether the call can read this dtype, which it then notes. */
static bool find_dtype(struct call *call, PyArrayObject *array) {
    int type = PyArray_TYPE(array);
    call->is_float64 = type == NPY_FLOAT64;
    if (type == NPY_FLOAT32 || type == NPY_FLOAT64)
        call->batch.dtype = TKP_FLOAT32;
    else if (type == NPY_FLOAT16)
        call->batch.dtype = TKP_FLOAT16;
    else if (type == BFLOAT16_BITS
                 ? call->is_tensor
                 : !strcmp(PyArray_DESCR(array)->typeobj->tp_name, "ml_dtypes.bfloat16"))
        call->batch.dtype = TKP_BFLOAT16;
    else
        return false;
    return PyArray_ISNOTSWAPPED(array);
}

static PyArrayObject *readable_array(struct call *call, PyObject *logits) {
    if (PyArray_CheckExact(logits) && find_dtype(call, (PyArrayObject *)logits))
        return (PyArrayObject *)logits;
    PyArrayObject *array =
        own(call, PyObject_CallMethod(imports.convert, "readable", "(O)", logits));
    if (!array || find_dtype(call, array))
        return array;
    PyErr_Format(PyExc_TypeError, "logits cannot be %S", PyArray_DESCR(array));
    return NULL;
}

static bool read_shape(struct call *call, PyArrayObject *array) {
    int last = PyArray_NDIM(array) - 1;
    if (last < 0) {
        PyErr_SetString(PyExc_ValueError, "logits must have an axis for the vocabulary");
        return false;
    }
    /* Checked here as well as in the library, since results are allocated before it runs. */
    npy_intp vocab = PyArray_DIM(array, last);
    npy_intp rows = (npy_intp)count_rows(array);
    if (vocab < 1 || vocab > TKP_MAX_VOCAB || rows > TKP_MAX_ROWS) {
        PyErr_Format(PyExc_ValueError,
                     "logits must be at most %d rows of 1 to %d tokens, not %zd of %zd",
                     TKP_MAX_ROWS, TKP_MAX_VOCAB, rows, vocab);
        return false;
    }
    call->batch.rows = (size_t)rows;
    call->batch.vocab = (size_t)vocab;
    return true;
}

bool read_logits(struct call *call, PyObject *logits) {
    int tensor = is_tensor(logits);
    if (tensor < 0)
        return false;
    call->is_tensor = tensor;
    if (tensor)
        logits = (PyObject *)view_float_tensor(call, logits);
    PyArrayObject *array = logits ? readable_array(call, logits) : NULL;
    if (!array || !read_shape(call, array))
        return false;
    call->logits = has_plain_rows(array) ? array : own(call, PyArray_NewCopy(array, NPY_CORDER));
    if (!call->logits)
        return false;
    call->axes = PyArray_NDIM(call->logits) - 1;
    call->shape = PyArray_DIMS(call->logits);
    return true;
}

PyArrayObject *view_integers(struct call *call, PyObject *value) {
    if (PyArray_CheckExact(value))
        return (PyArrayObject *)value;
    int tensor = is_tensor(value);
    if (tensor)
        return tensor < 0 ? NULL : view_integer_tensor(call, value);
    return own(call, PyObject_CallMethod(imports.convert, "integers", "(O)", value));
}

static PyArrayObject *refuse_out(PyObject *exception, const char *rule) {
    PyErr_Format(exception, "out must %s", rule);
    return NULL;
}

PyArrayObject *view_out(struct call *call, PyObject *out, PyArray_Descr *dtype) {
    if (call->is_tensor ? is_tensor(out) != 1 : !PyArray_Check(out))
        return refuse_out(PyExc_TypeError,
                          call->is_tensor ? "be a tensor, as the logits are" : "be a NumPy array");
    PyArrayObject *array = call->is_tensor ? view_out_tensor(call, out) : (PyArrayObject *)out;
    if (!array || PyArray_FailUnlessWriteable(array, "out") < 0)
        return NULL;
    if (!PyArray_SAMESHAPE(array, call->logits))
        return refuse_out(PyExc_ValueError, "have the shape of the logits");
    if (PyArray_TYPE(array) != dtype->type_num)
        return refuse_out(PyExc_ValueError, dtype->type_num == NPY_FLOAT32
                                                ? "have dtype float32"
                                                : "have the dtype of the logits");
    if (may_overlap_itself(array))
        return refuse_out(PyExc_ValueError, "not overlap itself, as a broadcast view does");
    return array;
}

PyArrayObject *new_array(struct call *call, npy_intp width, PyArray_Descr *dtype) {
    int axes = call->axes;
    npy_intp shape[NPY_MAXDIMS];
    for (int axis = 0; axis < axes; axis++)
        shape[axis] = call->shape[axis];
    if (width != ONE_PER_ROW)
        shape[axes++] = width;
    Py_INCREF(dtype);
    return own(call, PyArray_SimpleNewFromDescr(axes, shape, dtype));
}

PyArray_Descr *builtin_dtype(int type) {
    PyArray_Descr *dtype = PyArray_DescrFromType(type);
    Py_DECREF(dtype); /* NumPy keeps its built-in dtypes for good */
    return dtype;
}

PyArrayObject *new_ids(struct call *call, npy_intp width, const int32_t *ids) {
    PyArrayObject *array = new_array(call, width, builtin_dtype(NPY_INT64));
    if (!array)
        return NULL;
    int64_t *wide_ids = PyArray_DATA(array);
    for (npy_intp i = 0, count = PyArray_SIZE(array); i < count; i++)
        wide_ids[i] = ids[i];
    return array;
}

PyObject *as_result(struct call *call, PyArrayObject *array) {
    if (array && call->is_tensor)
        return to_tensor(call, array);
    if (array && PyArray_NDIM(array) == 0)
        return own(call, PyArray_ToScalar(PyArray_DATA(array), array));
    return (PyObject *)array;
}

PyObject *ids_as_result(struct call *call, const int32_t *ids) {
    if (call->axes > 0 || call->is_tensor)
        return as_result(call, new_ids(call, ONE_PER_ROW, ids));
    /* After a model's pass, a detour through an array would cost more than the draw. */
    PyObject *scalar = own(call, PyArrayScalar_New(Int64));
    if (scalar)
        PyArrayScalar_ASSIGN(scalar, Int64, ids[0]);
    return scalar;
}

PyObject *as_results(struct call *call, PyObject *type, PyArrayObject *const *arrays,
                     Py_ssize_t count) {
    /* A named tuple is filled in as tuple.__new__ does it, without its constructor in Python. */
    PyObject *tuple =
        own(call, type ? PyType_GenericAlloc((PyTypeObject *)type, count) : PyTuple_New(count));
    for (Py_ssize_t i = 0; tuple && i < count; i++) {
        PyObject *result = arrays[i] ? as_result(call, arrays[i]) : Py_None;
        if (!result)
            return NULL;
        PyTuple_SET_ITEM(tuple, i, Py_NewRef(result));
    }
    return tuple;
}
