#include "uniforms.h"

#include "arrays.h"
#include "columns.h"
#include "operation.h"
#include "tensors.h"

/* Reads a seed or a step. Raises nothing. */
static bool to_counter(PyObject *value, uint64_t *counter) {
    int32_t small = 0;
    if (read_small_int(value, &small)) {
        *counter = (uint64_t)small;
        return small >= 0;
    }
    PyObject *integer = PyNumber_Index(value);
    *counter = integer ? PyLong_AsUnsignedLongLong(integer) : UINT64_MAX;
    Py_XDECREF(integer);
    if (*counter != UINT64_MAX || !PyErr_Occurred())
        return true;
    PyErr_Clear();
    return false;
}

static bool counter_at(const struct column *column, size_t row, uint64_t *counter) {
    size_t index = column->count == 1 ? 0 : row;
    return index != row || to_counter(column->items[index], counter) ||
           refuse_value(column, index, "an integer from 0 to 2**64 - 1");
}

static bool from_seeds_and_steps(struct call *call, double *uniforms) {
    struct column seeds;
    struct column steps;
    if (!read_items(call, "seed", call->given[SEED], &seeds) ||
        !read_items(call, "step", call->given[STEP], &steps))
        return false;
    uint64_t seed = 0;
    uint64_t step = 0;
    for (size_t row = 0; row < call->batch.rows; row++) {
        if (!counter_at(&seeds, row, &seed) || !counter_at(&steps, row, &step))
            return false;
        uniforms[row] = tkp_uniform(seed, step);
    }
    return true;
}

static bool from_one_seed(const struct call *call, PyObject *rng, double *uniforms) {
    uint64_t seed = 0;
    if (!to_counter(rng, &seed)) {
        PyErr_Format(PyExc_ValueError, "rng must be a seed from 0 to 2**64 - 1, not %R", rng);
        return false;
    }
    for (size_t row = 0; row < call->batch.rows; row++)
        uniforms[row] = tkp_uniform(seed, row);
    return true;
}

static bool from_numbers(struct call *call, PyObject *numbers, double *uniforms) {
    struct column column;
    if (!numbers || !read_column(call, "uniform", numbers, &column))
        return false;
    for (size_t row = 0; row < call->batch.rows; row++) {
        if (!number_at(&column, column.count == 1 ? 0 : row, &uniforms[row]))
            return false;
    }
    return true;
}

/* The numbers that torch.rand would give, at a third of its cost after a model's pass. */
static bool from_pytorch(struct call *call) {
    PyArrayObject *array = new_array(call, ONE_PER_ROW, builtin_dtype(NPY_FLOAT64));
    PyObject *tensor = array ? to_tensor(call, array) : NULL;
    call->uniforms = tensor ? PyArray_DATA(array) : NULL;
    return tensor && own(call, PyObject_CallMethodNoArgs(tensor, imports.uniform_name));
}

static PyObject *draw_from(struct call *call, PyObject *generator) {
    bool is_numpy = PyObject_TypeCheck(generator, (PyTypeObject *)imports.generator_type);
    /* The same number as an array of one would hold, in half the time. */
    if (is_numpy && call->batch.rows == 1)
        return own(call, PyObject_CallMethodNoArgs(generator, imports.random_name));
    PyObject *shape = own(call, PyArray_IntTupleFromIntp(call->axes, call->shape));
    if (!shape)
        return NULL;
    if (is_numpy)
        return own(call, PyObject_CallMethodOneArg(generator, imports.random_name, shape));
    return own(call, PyObject_CallMethod(imports.convert, "uniforms", "OO", generator, shape));
}

bool has_randomness(const struct call *call) {
    return call->given[RNG] || call->given[UNIFORM] || call->given[SEED] || call->given[STEP];
}

static bool has_one_source(const struct call *call) {
    PyObject *const *given = call->given;
    const char *fault = NULL;
    if (given[RNG] && given[UNIFORM])
        fault = "give rng or uniform, not both";
    else if (!given[SEED] != !given[STEP])
        fault = "seed and step go together: step counts the tokens that a request has drawn";
    else if (given[SEED] && (given[RNG] || given[UNIFORM]))
        fault = "give seed and step, or rng, or uniform, but only one of the three";
    if (fault)
        PyErr_SetString(PyExc_ValueError, fault);
    return !fault;
}

bool read_uniforms(struct call *call) {
    if (call->is_tensor && !has_randomness(call))
        return from_pytorch(call);
    double *uniforms =
        has_one_source(call) ? scratch(call, call->batch.rows, 1, sizeof *uniforms) : NULL;
    call->uniforms = uniforms;
    if (!uniforms)
        return false;
    if (call->given[SEED])
        return from_seeds_and_steps(call, uniforms);
    if (call->given[UNIFORM])
        return from_numbers(call, call->given[UNIFORM], uniforms);
    PyObject *rng = call->given[RNG];
    if (!rng)
        rng = own(call, PyObject_CallFunction(imports.random_bits, "i", 64));
    if (rng && PyIndex_Check(rng))
        return from_one_seed(call, rng, uniforms);
    return rng && from_numbers(call, draw_from(call, rng), uniforms);
}

/* ---- topkp.uniform, whose rows are what seed and step broadcast to ------------------------- */

static bool read_common_shape(struct call *call) {
    PyObject *seed = call->given[SEED];
    PyObject *step = call->given[STEP];
    call->batch.rows = 1;
    if (PyLong_Check(seed) && PyLong_Check(step))
        return true;
    int tensor = is_tensor(seed);
    tensor = tensor ? tensor : is_tensor(step);
    PyArrayObject *blank =
        tensor < 0 ? NULL
                   : own(call, PyObject_CallMethod(imports.convert, "blank_for", "OO", seed, step));
    if (!blank)
        return false;
    call->is_tensor = tensor;
    call->axes = PyArray_NDIM(blank);
    call->shape = PyArray_DIMS(blank);
    call->batch.rows = (size_t)PyArray_SIZE(blank);
    return true;
}

static PyObject *uniform(struct call *call) {
    PyArrayObject *uniforms =
        read_common_shape(call) ? new_array(call, ONE_PER_ROW, builtin_dtype(NPY_FLOAT64)) : NULL;
    if (!uniforms || !from_seeds_and_steps(call, PyArray_DATA(uniforms)))
        return NULL;
    return as_result(call, uniforms);
}

const struct operation uniform_operation = {"uniform", TAKES(SEED) | TAKES(STEP), 0, uniform};
