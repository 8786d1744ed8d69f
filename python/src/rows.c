#include "rows.h"

size_t count_rows(PyArrayObject *array) {
    size_t rows = 1;
    for (int axis = 0; axis < PyArray_NDIM(array) - 1; axis++)
        rows *= (size_t)PyArray_DIM(array, axis);
    return rows;
}

bool has_plain_rows(PyArrayObject *array) {
    int last = PyArray_NDIM(array) - 1;
    return PyArray_ISALIGNED(array) && (PyArray_DIM(array, last) == 1 ||
                                        PyArray_STRIDE(array, last) == PyArray_ITEMSIZE(array));
}

struct row_run row_run(PyArrayObject *array) {
    npy_intp length = 1;
    npy_intp step = 0;
    for (int axis = PyArray_NDIM(array) - 2; axis >= 0; axis--) {
        if (length == 1)
            step = PyArray_STRIDE(array, axis);
        else if (PyArray_DIM(array, axis) != 1 && PyArray_STRIDE(array, axis) != step * length)
            break;
        length *= PyArray_DIM(array, axis);
    }
    if (length <= 1)
        return (struct row_run){.length = 1};
    return (struct row_run){(size_t)length, step ? step / PyArray_ITEMSIZE(array) : TKP_SAME_ROW};
}

void *row_address(PyArrayObject *array, size_t row) {
    char *address = PyArray_BYTES(array);
    for (int axis = PyArray_NDIM(array) - 2; row > 0; axis--) {
        size_t length = (size_t)PyArray_DIM(array, axis);
        address += (npy_intp)(row % length) * PyArray_STRIDE(array, axis);
        row /= length;
    }
    return address;
}

/* The bytes from an axis's first element to its last, in either direction. */
static npy_intp axis_span(PyArrayObject *array, int axis) {
    return labs(PyArray_STRIDE(array, axis)) * (PyArray_DIM(array, axis) - 1);
}

bool may_overlap_itself(PyArrayObject *array) {
    if (PyArray_IS_C_CONTIGUOUS(array))
        return false;
    /* Safe if each axis steps clear over all the axes with steps no longer than its own. */
    for (int axis = 0; axis < PyArray_NDIM(array); axis++) {
        npy_intp step = labs(PyArray_STRIDE(array, axis));
        npy_intp inner = PyArray_ITEMSIZE(array);
        for (int other = 0; other < PyArray_NDIM(array); other++) {
            if (other != axis && labs(PyArray_STRIDE(array, other)) <= step)
                inner += axis_span(array, other);
        }
        if (PyArray_DIM(array, axis) > 1 && step < inner)
            return true;
    }
    return false;
}

struct extent {
    uintptr_t start, end;
};

static struct extent extent_of(PyArrayObject *array) {
    uintptr_t first = (uintptr_t)PyArray_DATA(array);
    struct extent extent = {first, first + (uintptr_t)PyArray_ITEMSIZE(array)};
    for (int axis = 0; axis < PyArray_NDIM(array); axis++) {
        if (PyArray_STRIDE(array, axis) < 0)
            extent.start -= (uintptr_t)axis_span(array, axis);
        else
            extent.end += (uintptr_t)axis_span(array, axis);
    }
    return extent;
}

bool are_same_or_apart(PyArrayObject *first, PyArrayObject *second) {
    if (PyArray_DATA(first) == PyArray_DATA(second) &&
        PyArray_ITEMSIZE(first) == PyArray_ITEMSIZE(second) &&
        PyArray_CompareLists(PyArray_STRIDES(first), PyArray_STRIDES(second), PyArray_NDIM(first)))
        return true;
    struct extent one = extent_of(first);
    struct extent other = extent_of(second);
    return one.end <= other.start || other.end <= one.start;
}
