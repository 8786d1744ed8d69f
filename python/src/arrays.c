#include "arrays.h"

#include "rows.h"

struct tensors tensors;

/* PyTorch is never imported for its own sake: until the caller has, nothing can be a tensor. */
int is_tensor(PyObject *object) {
    if (PyArray_Check(object) || PyList_CheckExact(object))
        return 0;
    if (tensors.type)
        return PyObject_TypeCheck(object, (PyTypeObject *)tensors.type);
    if (!PyObject_HasAttrString(object, "__torch_function__"))
        return 0;
    const struct import wanted[] = {
        {&tensors.layout, "topkp._tensors", "layout"},
        {&tensors.writable_layout, "topkp._tensors", "writable_layout"},
        {&tensors.integer_layout, "topkp._tensors", "integer_layout"},
        {&tensors.uniforms, "topkp._tensors", "uniforms"},
        {&tensors.from_bfloat16_bits, "topkp._tensors", "from_bfloat16_bits"},
        {&tensors.from_numpy, "torch", "from_numpy"},
        {&tensors.type, "torch", "Tensor"},
        {0},
    };
    return import_all(wanted) ? PyObject_IsInstance(object, tensors.type) : -1;
}

bool has_no_axes(PyObject *object) {
    /* Neither kind has a length then. */
    bool is_number = PyIndex_Check(object) && PyObject_Size(object) < 0;
    PyErr_Clear();
    return is_number;
}

static PyArrayObject *view_tensor(struct call *call, PyObject *tensor, PyObject *describe) {
    /* The layout holds on to the tensor's memory for as long as the call lasts. */
    PyObject *layout = own(call, PyObject_CallOneArg(describe, tensor));
    if (!layout)
        return NULL;
    void *address = PyLong_AsVoidPtr(PyTuple_GET_ITEM(layout, 1));
    PyArray_Descr *dtype = (PyArray_Descr *)PyTuple_GET_ITEM(layout, 2);
    PyObject *shape = PyTuple_GET_ITEM(layout, 3);
    PyObject *steps = PyTuple_GET_ITEM(layout, 4);

    npy_intp lengths[NPY_MAXDIMS];
    npy_intp strides[NPY_MAXDIMS];
    int axes = (int)PyTuple_GET_SIZE(shape); /* NumPy refuses too many before it reads them */
    for (int axis = 0; axis < Py_MIN(axes, NPY_MAXDIMS); axis++) {
        lengths[axis] = PyLong_AsSsize_t(PyTuple_GET_ITEM(shape, axis));
        strides[axis] = PyLong_AsSsize_t(PyTuple_GET_ITEM(steps, axis)) * PyDataType_ELSIZE(dtype);
    }
    if (PyErr_Occurred())
        return NULL;
    Py_INCREF(dtype);
    return own(call, PyArray_NewFromDescr(&PyArray_Type, dtype, axes, lengths, strides, address,
                                          address ? NPY_ARRAY_WRITEABLE : 0, NULL));
}

/* Whether the call can read this dtype, which it then notes. */
static bool find_dtype(struct call *call, PyArrayObject *array) {
    int type = PyArray_TYPE(array);
    call->is_float64 = type == NPY_FLOAT64;
    if (type == NPY_FLOAT32 || type == NPY_FLOAT64)
        call->batch.dtype = TKP_FLOAT32;
    else if (type == NPY_FLOAT16)
        call->batch.dtype = TKP_FLOAT16;
    else if (call->is_tensor ||
             !strcmp(PyArray_DESCR(array)->typeobj->tp_name, "ml_dtypes.bfloat16"))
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
    npy_intp rows = PyArray_MultiplyList(PyArray_DIMS(array), last);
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
        logits = (PyObject *)view_tensor(call, logits, tensors.layout);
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
        return tensor < 0 ? NULL : view_tensor(call, value, tensors.integer_layout);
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
    PyArrayObject *array =
        call->is_tensor ? view_tensor(call, out, tensors.writable_layout) : (PyArrayObject *)out;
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
    if (array && call->is_tensor) {
        bool is_bfloat16 = PyArray_TYPE(array) == NPY_UINT16;
        PyObject *convert = is_bfloat16 ? tensors.from_bfloat16_bits : tensors.from_numpy;
        return own(call, PyObject_CallOneArg(convert, (PyObject *)array));
    }
    if (array && PyArray_NDIM(array) == 0)
        return own(call, PyArray_ToScalar(PyArray_DATA(array), array));
    return (PyObject *)array;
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
