/* Arrays and tensors into and out of a call. Inside, a tensor is a NumPy view of its memory. */
#ifndef BINDING_ARRAYS_H
#define BINDING_ARRAYS_H

#include "call.h"

/* Fills in the call's logits and batch, copying only what the library cannot read in place. */
bool read_logits(struct call *call, PyObject *logits);

/* Any sequence, array or tensor as an array, which keeps its dtype for the caller to check. */
PyArrayObject *view_integers(struct call *call, PyObject *value);

/* A view of the caller's `out`, which must have the logits' shape and this dtype. */
PyArrayObject *view_out(struct call *call, PyObject *out, PyArray_Descr *dtype);

/* As a width: the logits' leading axes, and no last one. */
#define ONE_PER_ROW (-1)

/* An uninitialised array with the logits' leading axes, and `width` along the last. */
PyArrayObject *new_array(struct call *call, npy_intp width, PyArray_Descr *dtype);

/* NumPy's dtype for a type number such as NPY_FLOAT32, borrowed. */
PyArray_Descr *builtin_dtype(int type);

/* The library's ids as int64, which is what NumPy and PyTorch index with. */
PyArrayObject *new_ids(struct call *call, npy_intp width, const int32_t *ids);

/* One id for each row, as the kind of object that the logits were. */
PyObject *ids_as_result(struct call *call, const int32_t *ids);

/* `array`, which may be NULL, as the kind of object that the logits were. */
PyObject *as_result(struct call *call, PyArrayObject *array);

/* A tuple of such results, with None for a NULL. `type` is a named tuple, or NULL. */
PyObject *as_results(struct call *call, PyObject *type, PyArrayObject *const *arrays,
                     Py_ssize_t count);

#endif
