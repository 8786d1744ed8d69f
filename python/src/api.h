/* The headers of Python, NumPy and topkp, set up alike for every file of the extension. */
#ifndef BINDING_API_H
#define BINDING_API_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL topkp_numpy_api
#ifndef IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include "core/parameters.h"
#include <topkp.h>

/* Looked up once, when the extension is imported. */
extern struct imports {
    PyObject *convert;         /* the module topkp._convert */
    PyObject *candidates_type; /* topkp.Candidates */
    PyObject *sample_type;     /* topkp.Sample */
    PyObject *row_error;       /* topkp.RowError */
    PyObject *random_bits;     /* random.getrandbits, which Python reseeds after a fork */
    PyObject *generator_type;  /* numpy.random.Generator */
    /* Names of methods, interned so that Python caches their look-up. */
    PyObject *random_name, *uniform_name;
} imports;

/* `from module import name`, kept in `*slot` for good. */
struct import {
    PyObject **slot;
    const char *module, *name;
};

/* Does them in order, up to one of zeros or the first that fails. */
bool import_all(const struct import *wanted);

/* Reads an int of one of CPython's digits, as every token id is, several times as fast as a call
 * into Python does. False for anything else. */
static inline bool read_small_int(PyObject *object, int32_t *value) {
    if (!PyLong_CheckExact(object))
        return false;
    PyLongObject *integer = (PyLongObject *)object;
#if PY_VERSION_HEX >= 0x030C0000
    bool is_small = PyUnstable_Long_IsCompact(integer);
    *value = is_small ? (int32_t)PyUnstable_Long_CompactValue(integer) : 0;
#else
    Py_ssize_t signed_length = Py_SIZE(object);
    bool is_small = signed_length >= -1 && signed_length <= 1;
    *value = is_small && signed_length ? (int32_t)(signed_length * integer->ob_digit[0]) : 0;
#endif
    return is_small;
}

/* Raises MemoryError or ValueError with the library's message. Returns false. */
bool raise_error(const tkp_error *error);

#endif
