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
    PyObject *random_name;     /* its method's name, interned so that Python caches the look-up */
} imports;

/* `from module import name`, kept in `*slot` for good. */
struct import {
    PyObject **slot;
    const char *module, *name;
};

/* Does them in order, up to one of zeros or the first that fails. */
bool import_all(const struct import *wanted);

/* Raises MemoryError or ValueError with the library's message. Returns false. */
bool raise_error(const tkp_error *error);

#endif
