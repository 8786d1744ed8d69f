#include "tensors.h"

/* From torch and topkp._tensors. */
static struct {
    PyObject *type, *is_neg, *to_dlpack, *from_numpy;
    PyObject *readable, *prepare_write, *integers, *from_bfloat16_bits;
} torch;

/* PyTorch is never imported for its own sake: until the caller has, nothing can be a tensor. */
int is_tensor(PyObject *object) {
    if (PyArray_CheckExact(object) || PyList_CheckExact(object))
        return 0;
    if (!torch.type) {
        if (!PyObject_HasAttrString(object, "__torch_function__"))
            return 0;
        const struct import wanted[] = {
            {&torch.readable, "topkp._tensors", "readable"},
            {&torch.prepare_write, "topkp._tensors", "prepare_write"},
            {&torch.integers, "topkp._tensors", "integers"},
            {&torch.from_bfloat16_bits, "topkp._tensors", "from_bfloat16_bits"},
            {&torch.is_neg, "topkp._tensors", "is_neg"},
            {&torch.to_dlpack, "torch.utils.dlpack", "to_dlpack"},
            {&torch.from_numpy, "torch", "from_numpy"},
            {&torch.type, "torch", "Tensor"},
            {0},
        };
        if (!import_all(wanted))
            return -1;
    }
    return PyObject_TypeCheck(object, (PyTypeObject *)torch.type);
}

/* What a DLPack capsule points to; every version of the standard has this layout. One call gives
 * it, where asking the tensor takes six. Tensor.numpy() would refuse bfloat16, and forbid resizing
 * the tensor later. */
struct dlpack_tensor {
    char *data;
    int32_t device_type, device_id, axes;
    uint8_t kind, bits;
    uint16_t lanes;
    const int64_t *shape, *strides;
    uint64_t byte_offset;
};

enum { DLPACK_CPU = 1 };
enum { DLPACK_INT = 0, DLPACK_FLOAT = 2, DLPACK_BFLOAT = 4 };

static int numpy_type(const struct dlpack_tensor *tensor, bool wants_integers) {
    int bits = tensor->bits;
    if (wants_integers && tensor->kind == DLPACK_INT && bits >= 32)
        return bits == 32 ? NPY_INT32 : NPY_INT64;
    if (!wants_integers && tensor->kind == DLPACK_FLOAT && bits >= 16)
        return bits == 32 ? NPY_FLOAT32 : (bits == 16 ? NPY_FLOAT16 : NPY_FLOAT64);
    return !wants_integers && tensor->kind == DLPACK_BFLOAT ? BFLOAT16_BITS : NPY_NOTYPE;
}

/* NULL, perhaps with an exception, if its memory cannot be read as it is. */
static PyArrayObject *view_memory(struct call *call, PyObject *object, bool wants_integers) {
    /* The capsule holds on to the memory for as long as the call lasts. */
    PyObject *capsule = own(call, PyObject_CallOneArg(torch.to_dlpack, object));
    const struct dlpack_tensor *tensor = capsule ? PyCapsule_GetPointer(capsule, "dltensor") : NULL;
    int type = tensor ? numpy_type(tensor, wants_integers) : NPY_NOTYPE;
    if (type == NPY_NOTYPE || tensor->device_type != DLPACK_CPU || tensor->axes > NPY_MAXDIMS)
        return NULL;

    npy_intp shape[NPY_MAXDIMS];
    npy_intp strides[NPY_MAXDIMS];
    bool is_empty = false;
    for (int axis = 0; axis < tensor->axes; axis++) {
        shape[axis] = tensor->shape[axis];
        strides[axis] = tensor->strides ? tensor->strides[axis] * (tensor->bits / CHAR_BIT) : 0;
        is_empty |= shape[axis] == 0;
    }
    if (!tensor->data && !is_empty)
        return NULL;
    return own(call, PyArray_NewFromDescr(&PyArray_Type, PyArray_DescrFromType(type), tensor->axes,
                                          shape, tensor->strides ? strides : NULL,
                                          is_empty ? NULL : tensor->data + tensor->byte_offset,
                                          is_empty ? 0 : NPY_ARRAY_WRITEABLE, NULL));
}

/* NULL without an exception for all but ordinary tensors. */
static PyArrayObject *view_if_ordinary(struct call *call, PyObject *tensor, bool wants_integers) {
    if (!Py_IS_TYPE(tensor, (PyTypeObject *)torch.type))
        return NULL;
    /* DLPack has no word for a view that negates its memory. */
    PyObject *is_neg = PyObject_CallOneArg(torch.is_neg, tensor);
    PyArrayObject *array = is_neg == Py_False ? view_memory(call, tensor, wants_integers) : NULL;
    Py_XDECREF(is_neg);
    if (!array)
        PyErr_Clear();
    return array;
}

PyArrayObject *view_float_tensor(struct call *call, PyObject *tensor) {
    PyArrayObject *array = view_if_ordinary(call, tensor, false);
    if (array)
        return array;
    tensor = own(call, PyObject_CallOneArg(torch.readable, tensor));
    array = tensor ? view_memory(call, tensor, false) : NULL;
    if (!array && !PyErr_Occurred())
        PyErr_SetString(PyExc_TypeError, "this tensor's memory cannot be read as an array");
    return array;
}

PyArrayObject *view_out_tensor(struct call *call, PyObject *tensor) {
    bool is_ready = own(call, PyObject_CallOneArg(torch.prepare_write, tensor)) != NULL;
    return is_ready ? view_float_tensor(call, tensor) : NULL;
}

PyArrayObject *view_integer_tensor(struct call *call, PyObject *tensor) {
    PyArrayObject *array = view_if_ordinary(call, tensor, true);
    return array ? array : own(call, PyObject_CallOneArg(torch.integers, tensor));
}

PyObject *to_tensor(struct call *call, PyArrayObject *array) {
    bool is_bfloat16 = PyArray_TYPE(array) == BFLOAT16_BITS;
    PyObject *convert = is_bfloat16 ? torch.from_bfloat16_bits : torch.from_numpy;
    return own(call, PyObject_CallOneArg(convert, (PyObject *)array));
}
