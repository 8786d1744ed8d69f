#include "edits.h"

#include "arrays.h"
#include "parameters.h"
#include "rows.h"

/* One row's list on its way into that row's params. */
struct place {
    struct call *call;
    const struct tkp_parameter *parameter;
    size_t row;
};

static void *member_at(const struct place *place) {
    return tkp_parameter_member(place->parameter, &place->call->params[place->row]);
}

static bool refuse(const struct place *place, PyObject *exception, const char *rule,
                   PyObject *value) {
    PyErr_Clear();
    PyErr_Format(exception, "%s must %s, not %.80R (row %zu)", place->parameter->name, rule, value,
                 place->row);
    return false;
}

static bool refuse_id(const struct place *place, PyObject *id) {
    return id && refuse(place, PyExc_ValueError, "hold ids of the vocabulary", id);
}

/* Checked here as well as in the library, so that the refusal comes before a copy. */
static bool check_length(const struct place *place, Py_ssize_t length) {
    if (length > TKP_MAX_LIST)
        PyErr_Format(PyExc_ValueError, "%s must have at most %d entries, not %zd (row %zu)",
                     place->parameter->name, TKP_MAX_LIST, length, place->row);
    return length <= TKP_MAX_LIST;
}

/* The library checks the ids that fit in its type. */
static bool read_id(const struct place *place, PyObject *item, int32_t *id) {
    int overflow = 0;
    long value = PyLong_AsLongAndOverflow(item, &overflow);
    *id = (int32_t)value;
    if (value == -1 && PyErr_Occurred())
        return refuse(place, PyExc_TypeError, "hold integer ids", item);
    return (!overflow && *id == value) || refuse_id(place, item);
}

/* ---- Python's own containers ------------------------------------------------------------- */

static bool ids_from_sequence(const struct place *place, PyObject *sequence) {
    Py_ssize_t count = PySequence_Fast_GET_SIZE(sequence);
    int32_t *ids =
        check_length(place, count) ? scratch(place->call, 1, (size_t)count, sizeof *ids) : NULL;
    if (!ids)
        return false;
    *(tkp_id_list *)member_at(place) = (tkp_id_list){ids, (size_t)count};

    /* Small ints run no Python code, which could change a list under us. */
    Py_ssize_t i = 0;
    PyObject *const *items = PySequence_Fast_ITEMS(sequence);
    while (i < count && read_small_int(items[i], &ids[i]))
        i++;
    PyObject *copy = i < count ? own(place->call, PySequence_Tuple(sequence)) : NULL;
    for (; copy && i < count; i++) {
        if (!read_id(place, PyTuple_GET_ITEM(copy, i), &ids[i]))
            return false;
    }
    return i == count;
}

static bool read_bias(const struct place *place, PyObject *key, PyObject *value, int32_t *id,
                      float *bias) {
    /* JSON's keys are text, so that is how an OpenAI-style request spells its ids. */
    PyObject *number =
        PyUnicode_Check(key) ? own(place->call, PyLong_FromUnicodeObject(key, 10)) : key;
    if (!number)
        return refuse(place, PyExc_TypeError, "hold integer ids", key);
    if (!read_id(place, number, id))
        return false;
    *bias = (float)PyFloat_AsDouble(value);
    return *bias != -1 || !PyErr_Occurred() ||
           refuse(place, PyExc_TypeError, "map ids to numbers", value);
}

static bool is_mapping(PyObject *value) {
    return PyDict_Check(value) || PyType_HasFeature(Py_TYPE(value), Py_TPFLAGS_MAPPING);
}

static bool read_biases(const struct place *place, PyObject *mapping) {
    if (!is_mapping(mapping))
        return refuse(place, PyExc_TypeError, "be a dict from ids to numbers", mapping);
    /* A copy of its own, since converting an entry may run code that changes the original. */
    PyObject *dict = own(place->call, PyDict_New());
    if (!dict || PyDict_Merge(dict, mapping, true) < 0 ||
        !check_length(place, PyDict_GET_SIZE(dict)))
        return false;
    size_t count = (size_t)PyDict_GET_SIZE(dict);
    int32_t *ids = scratch(place->call, 1, count, sizeof *ids);
    float *values = ids ? scratch(place->call, 1, count, sizeof *values) : NULL;
    if (!values)
        return false;
    *(tkp_bias_list *)member_at(place) = (tkp_bias_list){ids, values, count};

    PyObject *key = NULL;
    PyObject *value = NULL;
    for (Py_ssize_t position = 0; PyDict_Next(dict, &position, &key, &value);) {
        if (!read_bias(place, key, value, ids++, values++))
            return false;
    }
    return true;
}

/* ---- Arrays and tensors ------------------------------------------------------------------ */

/* `value` as an array of int32 or int64, in the machine's byte order, with plain rows. */
static PyArrayObject *integer_array(const struct place *place, PyObject *value) {
    struct call *call = place->call;
    PyArrayObject *array = view_integers(call, value);
    if (!array)
        return NULL;
    bool is_int32 = PyArray_ISINTEGER(array) && PyArray_ITEMSIZE(array) == sizeof(int32_t);
    bool is_bitmask = place->parameter->type == TKP_PARAMETER_BITMASK;
    /* An empty list has no dtype to speak of. */
    if (is_bitmask ? !is_int32 : !PyArray_ISINTEGER(array) && PyArray_SIZE(array) > 0) {
        refuse(place, PyExc_TypeError,
               is_bitmask ? "be a bitmask of int32 words" : "hold integer ids",
               (PyObject *)PyArray_DESCR(array));
        return NULL;
    }
    if (PyArray_NDIM(array) == 0) {
        refuse(place, PyExc_TypeError, "be a sequence for each row", value);
        return NULL;
    }
    if (!check_length(place, PyArray_DIM(array, PyArray_NDIM(array) - 1)))
        return NULL;
    if (PyArray_ISNOTSWAPPED(array) && has_plain_rows(array) &&
        (is_bitmask || (PyArray_ISSIGNED(array) && PyArray_ITEMSIZE(array) >= 4)))
        return array;
    if (PyArray_ISUNSIGNED(array) && PyArray_ITEMSIZE(array) == sizeof(uint64_t))
        array = own(call, PyObject_CallMethod(imports.convert, "signed", "O", array));
    PyArray_Descr *dtype = PyArray_DescrFromType(is_bitmask ? NPY_INT32 : NPY_INT64);
    return array ? own(call,
                       PyArray_FromArray(array, dtype, NPY_ARRAY_CARRAY_RO | NPY_ARRAY_FORCECAST))
                 : NULL;
}

static const int32_t *narrow_ids(const struct place *place, const int64_t *wide, size_t count) {
    int32_t *ids = scratch(place->call, 1, count, sizeof *ids);
    if (!ids)
        return NULL;
    /* Adding 2^31 leaves the high half clear exactly when an id fits. */
    const uint64_t half = UINT64_C(1) << 31;
    uint64_t seen = 0;
    for (size_t i = 0; i < count; i++) {
        ids[i] = (int32_t)wide[i];
        seen |= (uint64_t)wide[i] + half;
    }
    for (size_t i = 0; seen >> 32 && i < count; i++) {
        if (ids[i] != wide[i]) {
            refuse_id(place, own(place->call, PyLong_FromLongLong(wide[i])));
            return NULL;
        }
    }
    return ids;
}

static bool take_array_row(const struct place *place, PyArrayObject *array, size_t row) {
    static const int32_t nothing[1]; /* an empty tensor has no address, and NULL is no mask */
    size_t count = (size_t)PyArray_DIM(array, PyArray_NDIM(array) - 1);
    const void *values = count ? row_address(array, row) : nothing;
    if (place->parameter->type == TKP_PARAMETER_BITMASK) {
        *(tkp_bitmask *)member_at(place) = (tkp_bitmask){values, count};
        return true;
    }
    if (PyArray_ITEMSIZE(array) == sizeof(int64_t))
        values = narrow_ids(place, values, count);
    *(tkp_id_list *)member_at(place) = (tkp_id_list){values, count};
    return values != NULL;
}

/* ---- Which list is whose ----------------------------------------------------------------- */

static bool is_list(PyObject *value) { return PyList_Check(value) || PyTuple_Check(value); }

static bool read_row(const struct place *place, PyObject *value) {
    enum tkp_parameter_type type = place->parameter->type;
    if (value == Py_None)
        return true;
    if (type == TKP_PARAMETER_BIASES)
        return read_biases(place, value);
    if (type == TKP_PARAMETER_IDS && is_list(value))
        return ids_from_sequence(place, value);
    PyArrayObject *array = integer_array(place, value);
    if (array && count_rows(array) != 1)
        return refuse(place, PyExc_ValueError, "have one axis in each row", value);
    return array && take_array_row(place, array, 0);
}

static bool share_first_row(const struct place *place) {
    static const size_t sizes[] = {[TKP_PARAMETER_IDS] = sizeof(tkp_id_list),
                                   [TKP_PARAMETER_BIASES] = sizeof(tkp_bias_list),
                                   [TKP_PARAMETER_BITMASK] = sizeof(tkp_bitmask)};
    share_member(place->call, place->parameter->offset, sizes[place->parameter->type]);
    return true;
}

/* Bare ids, given for a batch, might as well mean one for each row as all for every row. */
static bool check_bare_ids(const struct place *place, Py_ssize_t length) {
    if (place->parameter->type != TKP_PARAMETER_IDS || place->call->batch.rows == 1 || length == 0)
        return true;
    const char *name = place->parameter->name;
    PyErr_Format(PyExc_ValueError,
                 "%s must be a sequence of ids for each of the %zu rows; %s=[ids] gives them all "
                 "the same",
                 name, place->call->batch.rows, name);
    return false;
}

static PyObject *broadcast(const struct place *place, const char *helper, void *value) {
    struct call *call = place->call;
    return own(call, PyObject_CallMethod(imports.convert, helper, "sON", place->parameter->name,
                                         value, PyArray_IntTupleFromIntp(call->axes, call->shape)));
}

static bool read_array(struct place *place, PyObject *value) {
    struct call *call = place->call;
    PyArrayObject *array = integer_array(place, value);
    if (!array || (PyArray_NDIM(array) == 1 && !check_bare_ids(place, PyArray_SIZE(array))))
        return false;
    if (count_rows(array) == 1)
        return take_array_row(place, array, 0) && share_first_row(place);

    if (PyArray_NDIM(array) != call->axes + 1 ||
        !PyArray_CompareLists(PyArray_DIMS(array), call->shape, call->axes))
        array = (PyArrayObject *)broadcast(place, "broadcast_rows", array);
    if (!array || !spread_params(call, call->batch.rows))
        return false;
    for (place->row = 0; place->row < call->batch.rows; place->row++) {
        if (!take_array_row(place, array, place->row))
            return false;
    }
    return true;
}

static bool read_rows(struct place *place, PyObject *rows) {
    struct call *call = place->call;
    if (call->axes > 1 || PySequence_Fast_GET_SIZE(rows) != (Py_ssize_t)call->batch.rows)
        rows = broadcast(place, "flat_rows", rows);
    rows = rows ? own(call, PySequence_Tuple(rows)) : NULL;
    if (!rows || !spread_params(call, (size_t)PyTuple_GET_SIZE(rows)))
        return false;
    for (place->row = 0; place->row < (size_t)PyTuple_GET_SIZE(rows); place->row++) {
        if (!read_row(place, PyTuple_GET_ITEM(rows, place->row)))
            return false;
    }
    return PyTuple_GET_SIZE(rows) != 1 || share_first_row(place);
}

/* Whether a list holds a row's own entries, rather than the rows. */
static bool holds_numbers(PyObject *list) {
    if (PySequence_Fast_GET_SIZE(list) == 0)
        return true;
    PyObject *first = PySequence_Fast_GET_ITEM(list, 0);
    if (PyLong_Check(first) || first == Py_None || is_list(first) || PyDict_Check(first))
        return PyLong_Check(first);
    /* An array or a tensor is a number if it has no axis, and then it has no length. */
    bool is_number = PyNumber_Check(first) && PyObject_Size(first) < 0;
    PyErr_Clear();
    return is_number;
}

bool read_list(struct call *call, const struct tkp_parameter *parameter, PyObject *given) {
    struct place place = {call, parameter, 0};
    if (call->batch.rows == 0)
        return true;
    if (is_list(given) && !holds_numbers(given))
        return read_rows(&place, given);
    if (parameter->type != TKP_PARAMETER_BIASES && !is_list(given))
        return read_array(&place, given);
    if (is_list(given) && !check_bare_ids(&place, PySequence_Fast_GET_SIZE(given)))
        return false;
    return read_row(&place, given) && share_first_row(&place);
}
