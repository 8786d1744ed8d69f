#include "function.h"

#include "core/name_lists.h"

#include <structmember.h>

struct function {
    PyObject ob_base;
    vectorcallfunc vectorcall;
    const struct operation *operation;
    struct workers *workers;
    PyObject *name, *options;
};

/* ---- Calling ----------------------------------------------------------------------------- */

static const char *const own_names[FIRST_PARAMETER] = {
    [LOGITS] = "logits", [VALUES] = "values",     [K] = "k",
    [OUT] = "out",       [LIMIT] = "limit",       [RNG] = "rng",
    [SEED] = "seed",     [UNIFORM] = "uniform",   [LOGPROBS_OF] = "logprobs_of",
    [STEP] = "step",     [LOGPROBS] = "logprobs",
};

/* Interned, as the keywords in Python source are, so that a match is nearly always the pointer. */
static PyObject *names[ARGUMENTS];

/* ARGUMENTS if there is none of that name. */
static int find_argument(PyObject *keyword) {
    for (int argument = 0; argument < ARGUMENTS; argument++) {
        if (names[argument] == keyword)
            return argument;
    }
    int argument = 0;
    while (argument < ARGUMENTS && PyUnicode_Compare(names[argument], keyword) != 0)
        argument++;
    return argument;
}

static bool refuse_argument(const struct operation *operation, const char *fault, PyObject *name) {
    PyErr_Format(PyExc_TypeError, "%s() %s %R", operation->name, fault, name);
    return false;
}

static bool sort_arguments(const struct operation *operation, PyObject *const *args,
                           Py_ssize_t positional, PyObject *keywords, PyObject **given) {
    uint64_t missing = operation->required;
    for (Py_ssize_t i = 0; i < positional; i++) {
        if (!missing) {
            PyErr_Format(PyExc_TypeError, "%s() takes %zd by position, not %zd: use keywords",
                         operation->name, i, positional);
            return false;
        }
        given[__builtin_ctzll(missing)] = args[i];
        missing &= missing - 1;
    }
    for (Py_ssize_t i = 0; keywords && i < PyTuple_GET_SIZE(keywords); i++) {
        PyObject *keyword = PyTuple_GET_ITEM(keywords, i);
        PyObject *value = args[positional + i];
        int argument = find_argument(keyword);
        if (TAKES(argument) & operation->optional)
            given[argument] = value == Py_None ? NULL : value;
        else if (TAKES(argument) & missing)
            given[argument] = value;
        else if (TAKES(argument) & operation->required)
            return refuse_argument(operation, "got multiple values for argument", keyword);
        else
            return refuse_argument(operation, "got an unexpected keyword argument", keyword);
        missing &= ~TAKES(argument);
    }
    return !missing ||
           refuse_argument(operation, "is missing the argument", names[__builtin_ctzll(missing)]);
}

static PyObject *call_function(PyObject *object, PyObject *const *args, size_t count_and_flag,
                               PyObject *keywords) {
    const struct function *self = (struct function *)object;
    struct call call = {.workers = self->workers};
    if (!sort_arguments(self->operation, args, PyVectorcall_NARGS(count_and_flag), keywords,
                        call.given))
        return NULL;
    return finish_call(&call, self->operation->perform(&call));
}

/* ---- Describing -------------------------------------------------------------------------- */

static PyObject *default_of(int argument) {
    if (argument == LOGPROBS_OF)
        return PyUnicode_FromString(tkp_logprobs_of_names[TKP_LOGPROBS_RAW]);
    const struct tkp_parameter *parameter =
        argument < FIRST_PARAMETER ? NULL : &tkp_parameters[argument - FIRST_PARAMETER];
    if (!parameter || !tkp_parameter_is_scalar(parameter))
        Py_RETURN_NONE;
    double value = tkp_parameter_get(parameter, &tkp_default_params);
    switch (parameter->type) {
    case TKP_PARAMETER_INTEGER:
        return PyLong_FromDouble(value);
    case TKP_PARAMETER_CHOICE:
        return PyUnicode_FromString(parameter->choices[(int)value]);
    case TKP_PARAMETER_FLAG:
        return PyBool_FromLong(value != 0);
    default:
        return PyFloat_FromDouble(value);
    }
}

static PyObject *list_arguments(PyObject *self, void *Py_UNUSED(closure)) {
    const struct operation *operation = ((struct function *)self)->operation;
    PyObject *list = PyList_New(0);
    for (int argument = 0; list && argument < ARGUMENTS; argument++) {
        if (!(TAKES(argument) & (operation->required | operation->optional)))
            continue;
        PyObject *item = Py_BuildValue(
            "(OONz)", names[argument], TAKES(argument) & operation->required ? Py_True : Py_False,
            default_of(argument),
            argument < FIRST_PARAMETER ? NULL : tkp_parameters[argument - FIRST_PARAMETER].help);
        if (!item || PyList_Append(list, item) < 0)
            Py_CLEAR(list);
        Py_XDECREF(item);
    }
    return list;
}

/* ---- The type ---------------------------------------------------------------------------- */

/* Having this makes help() and inspect take the object for a function. It binds nothing. */
static PyObject *get_unbound(PyObject *self, PyObject *Py_UNUSED(owner),
                             PyObject *Py_UNUSED(type)) {
    return Py_NewRef(self);
}

static void free_function(PyObject *object) {
    struct function *self = (struct function *)object;
    Py_XDECREF(self->name);
    Py_XDECREF(self->options);
    Py_DECREF(self->workers);
    Py_TYPE(object)->tp_free(object);
}

static PyMemberDef members[] = {
    {"__name__", T_OBJECT_EX, offsetof(struct function, name), READONLY, NULL},
    {"__qualname__", T_OBJECT_EX, offsetof(struct function, name), READONLY, NULL},
    {"_options", T_OBJECT_EX, offsetof(struct function, options), READONLY,
     "The keywords of the function's context."},
    {0},
};

static PyGetSetDef attributes[] = {
    {"_arguments", list_arguments, NULL, "(name, is required, default, help) for each.", NULL},
    {0},
};

static PyTypeObject function_type = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "topkp.Function",
    .tp_basicsize = sizeof(struct function),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL,
    .tp_vectorcall_offset = offsetof(struct function, vectorcall),
    .tp_call = PyVectorcall_Call,
    .tp_descr_get = get_unbound,
    .tp_dealloc = free_function,
    .tp_members = members,
    .tp_getset = attributes,
};

bool prepare_function_type(void) {
    for (int argument = 0; argument < ARGUMENTS; argument++) {
        names[argument] = PyUnicode_InternFromString(
            argument < FIRST_PARAMETER ? own_names[argument]
                                       : tkp_parameters[argument - FIRST_PARAMETER].name);
        if (!names[argument])
            return false;
    }
    const struct import wanted[] = {{&function_type.tp_dict, "topkp._function", "ATTRIBUTES"}, {0}};
    return import_all(wanted) && PyType_Ready(&function_type) == 0;
}

PyObject *new_function(const struct operation *operation, struct workers *workers) {
    struct function *self = (struct function *)PyType_GenericAlloc(&function_type, 0);
    if (!self)
        return NULL;
    self->vectorcall = call_function;
    self->operation = operation;
    self->workers = (struct workers *)Py_NewRef(workers);
    self->options = PyDict_Copy(workers->keywords);
    self->name = self->options ? PyUnicode_InternFromString(operation->name) : NULL;
    if (!self->name)
        Py_CLEAR(self);
    return (PyObject *)self;
}
