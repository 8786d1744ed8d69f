/* Where an array's rows lie in memory. Rows are the last axis, and count in C order. */
#ifndef BINDING_ROWS_H
#define BINDING_ROWS_H

#include "api.h"

size_t count_rows(PyArrayObject *array);

/* Each row is one aligned block, as the library needs. */
bool has_plain_rows(PyArrayObject *array);

/* The library takes rows that are evenly spaced. A view such as x[:, :-1, :] is several such runs,
 * all of one length. Of two arrays with the same shape, the shorter run divides the longer. */
struct row_run {
    size_t length;
    ptrdiff_t stride; /* in elements, or TKP_SAME_ROW */
};
struct row_run row_run(PyArrayObject *array);

void *row_address(PyArrayObject *array, size_t row);

/* Two elements may share an address, as in a broadcast view. */
bool may_overlap_itself(PyArrayObject *array);

/* For arrays of one shape: they are the very same elements, or lie wholly apart. */
bool are_same_or_apart(PyArrayObject *first, PyArrayObject *second);

#endif
