#include "columns.h"

#include "tensors.h"

#include <math.h>

/* Far past any vocabulary, so that clamping an integer to it changes nothing. */
#define HUGE_COUNT 0x1p62

static bool is_plain_value(PyObject *value) {
    return PyLong_Check(value) || PyFloat_CheckExact(value) || PyUnicode_Check(value) ||
           value == Py_None || PyArray_IsScalar(value, Generic);
}

static bool is_plain_list(const struct call *call, PyObject *value) {
    if (call->axes != 1 || !(PyList_CheckExact(value) || PyTuple_CheckExact(value)) ||
        PySequence_Fast_GET_SIZE(value) != call->shape[0])
        return false;
    for (npy_intp row = 0; row < call->shape[0]; row++) {
        if (!is_plain_value(PySequence_Fast_GET_ITEM(value, row)))
            return false;
    }
    return true;
}

static bool has_shape_of_rows(const struct call *call, PyObject *value) {
    PyArrayObject *array = (PyArrayObject *)value;
    return PyArray_CheckExact(value) && PyArray_NDIM(array) == call->axes &&
           PyArray_CompareLists(PyArray_DIMS(array), call->shape, call->axes);
}

static bool is_real(PyArrayObject *array) {
    return PyArray_ISINTEGER(array) || PyArray_ISFLOAT(array);
}

static bool take_items(struct call *call, PyObject *sequence, struct column *column) {
    /* A tuple, because converting an item may run code that changes a list. */
    PyObject *items = sequence ? own(call, PySequence_Tuple(sequence)) : NULL;
    if (!items)
        return false;
    column->items = PySequence_Fast_ITEMS(items);
    column->count = (size_t)PyTuple_GET_SIZE(items);
    return true;
}

static bool take_array(struct call *call, PyArrayObject *array, bool needs_items,
                       struct column *column) {
    if (needs_items || !is_real(array)) {
        PyArrayObject *flat = own(call, PyArray_Ravel(array, NPY_CORDER));
        return flat && take_items(call, own(call, PyArray_ToList(flat)), column);
    }
    array = own(call, PyArray_FromArray(array, PyArray_DescrFromType(NPY_FLOAT64),
                                        NPY_ARRAY_CARRAY_RO | NPY_ARRAY_FORCECAST));
    if (!array)
        return false;
    column->numbers = PyArray_DATA(array);
    column->count = (size_t)PyArray_SIZE(array);
    return true;
}

static bool read_values(struct call *call, const char *name, PyObject *value, bool needs_items,
                        struct column *column) {
    *column = (struct column){.name = name, .count = 1};
    if (!is_plain_value(value)) {
        int tensor = is_tensor(value);
        if (tensor) /* of any dtype, on any device */
            value = tensor < 0 ? NULL : own(call, PyObject_CallMethod(value, "tolist", NULL));
        if (!value)
            return false;
    }
    if (is_plain_value(value)) {
        column->only_item = value;
        column->items = &column->only_item;
        return true;
    }
    if (is_plain_list(call, value))
        return take_items(call, value, column);
    if (!has_shape_of_rows(call, value))
        value = own(call, PyObject_CallMethod(imports.convert, "column", "sON", name, value,
                                              PyArray_IntTupleFromIntp(call->axes, call->shape)));
    return value && take_array(call, (PyArrayObject *)value, needs_items, column);
}

bool read_column(struct call *call, const char *name, PyObject *value, struct column *column) {
    return read_values(call, name, value, false, column);
}

bool read_items(struct call *call, const char *name, PyObject *value, struct column *column) {
    return read_values(call, name, value, true, column);
}

bool number_at(const struct column *column, size_t index, double *number) {
    PyObject *item = column->items ? column->items[index] : NULL;
    int32_t small = 0;
    if (!item) {
        *number = column->numbers[index];
    } else if (read_small_int(item, &small)) {
        *number = small;
    } else if (PyFloat_CheckExact(item)) {
        *number = PyFloat_AS_DOUBLE(item);
    } else if (PyLong_Check(item)) {
        int overflow = 0;
        long long integer = PyLong_AsLongLongAndOverflow(item, &overflow);
        *number = overflow ? overflow * HUGE_COUNT : (double)integer;
    } else {
        /* NumPy would convert these two kinds. */
        if (PyArray_IsScalar(item, ComplexFloating) || PyArray_IsScalar(item, Character))
            return refuse_value(column, index, "a number");
        *number = PyFloat_AsDouble(item);
        if (PyErr_Occurred())
            return refuse_value(column, index, "a number");
    }
    return true;
}

bool integer_at(const struct column *column, size_t index, int64_t *integer) {
    double value = 0;
    if (!number_at(column, index, &value))
        return false;
    *integer = fabs(value) < HUGE_COUNT ? (int64_t)value : (int64_t)copysign(HUGE_COUNT, value);
    if ((double)*integer == value || (isfinite(value) && fabs(value) > HUGE_COUNT))
        return true;
    return refuse_value(column, index, "an integer");
}

bool refuse_value(const struct column *column, size_t index, const char *valid) {
    PyErr_Clear();
    PyObject *value = column->items ? Py_NewRef(column->items[index])
                                    : PyFloat_FromDouble(column->numbers[index]);
    if (value)
        PyErr_Format(PyExc_ValueError, "%s must be %s, not %.80R (row %zu)", column->name, valid,
                     value, index);
    Py_XDECREF(value);
    return false;
}

int find_choice(const char *const *choices, PyObject *value) {
    for (int index = 0; PyUnicode_Check(value) && choices[index]; index++) {
        if (PyUnicode_CompareWithASCIIString(value, choices[index]) == 0)
            return index;
    }
    return -1;
}
