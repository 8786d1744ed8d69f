#include "context.h"

#include "function.h"

#include <structmember.h>

static const struct operation *const operations[] = {
    &top_k_operation,      &apply_operation,   &sample_operation,
    &candidates_operation, &softmax_operation, &cumsum_operation,
};
enum { OPERATIONS = sizeof operations / sizeof(const struct operation *) };

struct context {
    PyObject ob_base;
    struct workers *workers;
    PyObject *functions[OPERATIONS];
};

static PyObject *new_context(PyTypeObject *type, PyObject *args, PyObject *kwargs) {
    struct context *self = (struct context *)type->tp_alloc(type, 0);
    if (!self)
        return NULL;
    self->workers = new_workers(args, kwargs);
    bool made = self->workers != NULL;
    for (int i = 0; made && i < OPERATIONS; i++) {
        self->functions[i] = new_function(operations[i], self->workers);
        made = self->functions[i] != NULL;
    }
    if (!made)
        Py_CLEAR(self);
    return (PyObject *)self;
}

static void free_context(PyObject *object) {
    struct context *self = (struct context *)object;
    for (int i = 0; i < OPERATIONS; i++)
        Py_XDECREF(self->functions[i]);
    Py_XDECREF(self->workers);
    Py_TYPE(object)->tp_free(object);
}

static PyObject *pickled_arguments(PyObject *self, PyObject *Py_UNUSED(arguments)) {
    return Py_BuildValue("()N", PyDict_Copy(((struct context *)self)->workers->keywords));
}

static PyMethodDef methods[] = {
    {"__getnewargs_ex__", pickled_arguments, METH_NOARGS, "A context is pickled as its options."},
    {0},
};

static PyMemberDef members[OPERATIONS + 1];

static PyTypeObject context_type = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "topkp.Context",
    .tp_doc = "Context(*, kernel=None, isa=None, threads=1, profile=None)\n--\n\n"
              "The module's operations, with a choice of how they run. No choice changes an\n"
              "answer. Any number of threads may share a context.\n\n"
              "kernel and isa force a name from kernels() and isas(). threads share the rows of a\n"
              "batch. profile is the path of a file from `topkp tune`; one from another processor\n"
              "gives a warning.",
    .tp_basicsize = sizeof(struct context),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = new_context,
    .tp_dealloc = free_context,
    .tp_methods = methods,
    .tp_members = members,
};

bool add_context_type(PyObject *module) {
    for (int i = 0; i < OPERATIONS; i++) {
        Py_ssize_t offset = offsetof(struct context, functions) + i * sizeof(PyObject *);
        members[i] = (PyMemberDef){operations[i]->name, T_OBJECT_EX, offset, READONLY,
                                   "The module's function of this name, run by this context."};
    }
    if (PyModule_AddType(module, &context_type) < 0)
        return false;

    struct context *plain = (struct context *)PyObject_CallNoArgs((PyObject *)&context_type);
    PyObject *uniform = plain ? new_function(&uniform_operation, plain->workers) : NULL;
    bool added = uniform && PyModule_AddObjectRef(module, "uniform", uniform) == 0;
    for (int i = 0; added && i < OPERATIONS; i++)
        added = PyModule_AddObjectRef(module, operations[i]->name, plain->functions[i]) == 0;
    Py_XDECREF(uniform);
    Py_XDECREF(plain);
    return added;
}
