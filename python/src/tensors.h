/* PyTorch tensors, which a call works on as NumPy views of their memory. */
#ifndef BINDING_TENSORS_H
#define BINDING_TENSORS_H

#include "call.h"

/* NumPy has no bfloat16, so a tensor's bits travel as this. */
#define BFLOAT16_BITS NPY_UINT16

/* -1 on failure. The other functions may be called once this has met a tensor. */
int is_tensor(PyObject *object);

PyArrayObject *view_float_tensor(struct call *call, PyObject *tensor);

/* For a tensor that is about to be overwritten. */
PyArrayObject *view_out_tensor(struct call *call, PyObject *tensor);

/* For ids and bitmasks. A tensor of another dtype keeps its kind, for the caller to refuse. */
PyArrayObject *view_integer_tensor(struct call *call, PyObject *tensor);

/* A tensor that shares the array's memory. */
PyObject *to_tensor(struct call *call, PyArrayObject *array);

#endif
