#include "parameters.h"

#include <math.h>

/* Far past any vocabulary, so that clamping an integer to it changes nothing. */
#define HUGE_COUNT 0x1p62

/* An argument with one value for the whole batch, or one for each row. */
struct column {
    const char *name;
    const double *per_row; /* NULL if `shared` holds for every row */
    double shared;
};

static double value_at(const struct column *column, size_t row) {
    return column->per_row ? column->per_row[row] : column->shared;
}

/* The quick way, for Python's own numbers and the two words that `ties` takes. */
static bool read_plain_value(PyObject *value, bool is_ties, double *number) {
    if (is_ties) {
        bool is_text = PyUnicode_Check(value);
        bool keep = is_text && PyUnicode_CompareWithASCIIString(value, "keep") == 0;
        *number = keep;
        return keep || (is_text && PyUnicode_CompareWithASCIIString(value, "exact") == 0);
    }
    if (PyFloat_Check(value)) {
        *number = PyFloat_AS_DOUBLE(value);
        return true;
    }
    if (!PyLong_Check(value))
        return false;
    int overflow = 0;
    long long integer = PyLong_AsLongLongAndOverflow(value, &overflow);
    *number = overflow ? overflow * HUGE_COUNT : (double)integer;
    return true;
}

static bool is_ready_column(const struct call *call, PyObject *value) {
    PyArrayObject *array = (PyArrayObject *)value;
    int axes = PyArray_NDIM(call->logits) - 1;
    return PyArray_CheckExact(value) && PyArray_TYPE(array) == NPY_FLOAT64 &&
           PyArray_ISCARRAY_RO(array) && PyArray_NDIM(array) == axes &&
           PyArray_CompareLists(PyArray_DIMS(array), PyArray_DIMS(call->logits), axes);
}

static bool read_column(struct call *call, const char *name, PyObject *value,
                        struct column *column) {
    *column = (struct column){.name = name};
    bool is_ties = strcmp(name, "ties") == 0;
    if (read_plain_value(value, is_ties, &column->shared))
        return true;
    if (is_ties || !is_ready_column(call, value))
        value = own(
            call, PyObject_CallMethod(imports.convert, "column", "sOO", name, value, call->logits));
    if (!value)
        return false;
    const double *values = PyArray_DATA((PyArrayObject *)value);
    if (PyArray_SIZE((PyArrayObject *)value) == 1)
        column->shared = values[0];
    else
        column->per_row = values;
    return true;
}

static bool refuse_value(const struct column *column, size_t row, const char *expected) {
    PyObject *value = PyFloat_FromDouble(value_at(column, row));
    if (value)
        PyErr_Format(PyExc_ValueError, "%s must be %s, not %R (row %zu)", column->name, expected,
                     value, row);
    Py_XDECREF(value);
    return false;
}

static bool read_integer(const struct column *column, size_t row, int64_t *integer) {
    double value = value_at(column, row);
    if (!isfinite(value) || value != floor(value))
        return refuse_value(column, row, "an integer");
    *integer = (int64_t)(fabs(value) > HUGE_COUNT ? copysign(HUGE_COUNT, value) : value);
    return true;
}

static bool set_parameter(tkp_params *params, enum parameter which, const struct column *column,
                          size_t row) {
    double value = value_at(column, row);
    switch (which) {
    case TOP_K:
        return read_integer(column, row, &params->top_k);
    case MIN_KEEP:
        return read_integer(column, row, &params->min_keep);
    case TOP_P:
        params->top_p = value;
        return true;
    case MIN_P:
        params->min_p = value;
        return true;
    case TEMPERATURE:
        params->temperature = value;
        return true;
    case TIES:
        params->ties = value == 0 ? TKP_TIES_EXACT : TKP_TIES_KEEP;
        return true;
    default:
        params->temperature_last = value == 1;
        return value == 0 || value == 1 || refuse_value(column, row, "true or false");
    }
}

bool read_params(struct call *call, PyObject *const given[PARAMETERS]) {
    static const char *const names[] = {PARAMETER_NAMES};
    struct column columns[PARAMETERS] = {0};
    size_t count = 1;
    for (int which = 0; which < PARAMETERS; which++) {
        if (is_given(given[which]) &&
            !read_column(call, names[which], given[which], &columns[which]))
            return false;
        if (columns[which].per_row)
            count = call->batch.rows;
    }

    tkp_params *params = scratch(call, count, 1, sizeof *params);
    if (!params)
        return false;
    for (size_t row = 0; row < count; row++) {
        params[row] = (tkp_params)TKP_PARAMS_INIT;
        for (int which = 0; which < PARAMETERS; which++) {
            if (columns[which].name && !set_parameter(&params[row], which, &columns[which], row))
                return false;
        }
    }
    call->params = params;
    call->params_count = count;
    return true;
}

bool read_k(struct call *call, PyObject *k) {
    struct column column;
    if (!read_column(call, "k", k, &column))
        return false;
    call->k_count = column.per_row ? call->batch.rows : 1;
    int64_t *values = scratch(call, call->k_count, 1, sizeof *values);
    call->k = values;
    for (size_t row = 0; values && row < call->k_count; row++) {
        if (!read_integer(&column, row, &values[row]))
            return false;
    }
    return values != NULL;
}

static bool uniforms_from_seed(struct call *call, PyObject *seed, double *uniforms) {
    PyObject *integer = own(call, PyNumber_Index(seed));
    if (!integer)
        return false;
    uint64_t bits = PyLong_AsUnsignedLongLong(integer);
    if (PyErr_Occurred()) {
        PyErr_Clear();
        PyErr_Format(PyExc_ValueError, "rng must be a seed from 0 to 2**64 - 1, not %R", seed);
        return false;
    }
    for (size_t row = 0; row < call->batch.rows; row++)
        uniforms[row] = tkp_uniform(bits, row);
    return true;
}

static PyObject *draw_from(struct call *call, PyObject *generator) {
    if (!PyObject_TypeCheck(generator, (PyTypeObject *)imports.generator_type))
        return own(call,
                   PyObject_CallMethod(imports.convert, "uniforms", "OO", generator, call->logits));
    /* The same number as an array of one would hold, in half the time. */
    if (call->batch.rows == 1)
        return own(call, PyObject_CallMethodNoArgs(generator, imports.random_name));
    int axes = PyArray_NDIM(call->logits) - 1;
    PyObject *shape = own(call, PyArray_IntTupleFromIntp(axes, PyArray_DIMS(call->logits)));
    return shape ? own(call, PyObject_CallMethodOneArg(generator, imports.random_name, shape))
                 : NULL;
}

bool read_uniforms(struct call *call, PyObject *rng, PyObject *uniform) {
    if (is_given(rng) && is_given(uniform)) {
        PyErr_SetString(PyExc_ValueError, "give rng or uniform, not both");
        return false;
    }
    double *uniforms = scratch(call, call->batch.rows, 1, sizeof *uniforms);
    if (!uniforms)
        return false;
    call->uniforms = uniforms;
    if (!is_given(uniform)) {
        if (!is_given(rng))
            rng = own(call, PyObject_CallFunction(imports.random_bits, "i", 64));
        if (!rng || PyIndex_Check(rng))
            return rng && uniforms_from_seed(call, rng, uniforms);
        uniform = draw_from(call, rng);
    }
    struct column column;
    if (!uniform || !read_column(call, "uniform", uniform, &column))
        return false;
    for (size_t row = 0; row < call->batch.rows; row++)
        uniforms[row] = value_at(&column, row);
    return true;
}
