/* Arguments that have one value for the whole batch, or one for each row. */
#ifndef BINDING_COLUMNS_H
#define BINDING_COLUMNS_H

#include "call.h"

struct column {
    const char *name;
    size_t count;           /* 1, or the number of rows */
    PyObject *const *items; /* NULL if the values came as a numeric array ... */
    const double *numbers;  /* ... and so are here */
    PyObject *only_item;
};

/* The column must stay where it is, as it may point into itself. */
bool read_column(struct call *call, const char *name, PyObject *value, struct column *column);

/* Always gives `items`, for values that a double cannot stand for. */
bool read_items(struct call *call, const char *name, PyObject *value, struct column *column);

/* In the following, `index` is below the column's count. */

static inline bool is_none_at(const struct column *column, size_t index) {
    return column->items && column->items[index] == Py_None;
}

/* An integer that is too large for either type becomes a huge one of the same sign. */
bool number_at(const struct column *column, size_t index, double *number);
bool integer_at(const struct column *column, size_t index, int64_t *integer);

/* Raises "NAME must be VALID, not VALUE (row INDEX)". Returns false. */
bool refuse_value(const struct column *column, size_t index, const char *valid);

/* The place of a str in a list that ends with NULL, or -1. Raises nothing. */
int find_choice(const char *const *choices, PyObject *value);

#endif
