#include "context.h"

#include "operations.h"
#include <topkp_profile.h>

struct context {
    PyObject ob_base;
    PyObject *keywords;   /* as given: for pickling, and they own the names in `options` */
    tkp_profile *profile; /* owns the rules in `options` */
    tkp_options options;
    struct worker *idle;
};

static PyObject *default_context;

static struct context *context_of(PyObject *owner) {
    return (struct context *)(PyModule_CheckExact(owner) ? default_context : owner);
}

struct worker *borrow_worker(PyObject *owner) {
    struct context *self = context_of(owner);
    struct worker *worker = self->idle;
    if (worker) {
        self->idle = worker->next_idle;
        return worker;
    }
    worker = PyMem_Malloc(sizeof *worker);
    if (!worker) {
        PyErr_NoMemory();
        return NULL;
    }
    tkp_error error;
    if (tkp_context_create(&self->options, &worker->context, &error) != TKP_OK) {
        PyMem_Free(worker);
        raise_error(&error);
        return NULL;
    }
    return worker;
}

void return_worker(PyObject *owner, struct worker *worker) {
    struct context *self = context_of(owner);
    worker->next_idle = self->idle;
    self->idle = worker;
}

static bool load_profile(struct context *self, PyObject *path) {
    PyObject *encoded = NULL;
    if (!PyUnicode_FSConverter(path, &encoded))
        return false;
    tkp_error error;
    tkp_status status = tkp_profile_load(PyBytes_AS_STRING(encoded), &self->profile, &error);
    Py_DECREF(encoded);
    if (status == TKP_ERROR_MEMORY)
        return raise_error(&error);
    if (status != TKP_OK) {
        PyErr_Format(PyExc_ValueError, "%S: %s", path, error.message);
        return false;
    }
    self->options.rules = tkp_profile_rules(self->profile, &self->options.rule_count);
    const char *mismatch = tkp_profile_mismatch(self->profile);
    return !mismatch || PyErr_WarnFormat(PyExc_UserWarning, 1, "%S: %s", path, mismatch) == 0;
}

static bool configure(struct context *self, PyObject *args, PyObject *kwargs) {
    static char *names[] = {"kernel", "isa", "threads", "profile", NULL};
    Py_ssize_t threads = 1;
    PyObject *path = Py_None;
    self->options = (tkp_options)TKP_OPTIONS_INIT;
    self->keywords = kwargs ? PyDict_Copy(kwargs) : PyDict_New();
    if (!self->keywords ||
        !PyArg_ParseTupleAndKeywords(args, self->keywords, "|$zznO:Context", names,
                                     &self->options.kernel, &self->options.isa, &threads, &path))
        return false;
    self->options.threads = threads < 0 ? 0 : (size_t)threads;
    if (path != Py_None && !load_profile(self, path))
        return false;

    /* The first worker is made now, so that bad options are refused now. */
    struct worker *worker = borrow_worker(&self->ob_base);
    if (worker)
        return_worker(&self->ob_base, worker);
    return worker != NULL;
}

static PyObject *context_new(PyTypeObject *type, PyObject *args, PyObject *kwargs) {
    PyObject *self = type->tp_alloc(type, 0);
    if (self && !configure((struct context *)self, args, kwargs))
        Py_CLEAR(self);
    return self;
}

static void context_free(PyObject *object) {
    struct context *self = (struct context *)object;
    while (self->idle) {
        struct worker *worker = borrow_worker(object);
        tkp_context_destroy(worker->context);
        PyMem_Free(worker);
    }
    tkp_profile_free(self->profile);
    Py_XDECREF(self->keywords);
    Py_TYPE(object)->tp_free(object);
}

static PyObject *pickled_arguments(PyObject *self, PyObject *Py_UNUSED(arguments)) {
    return Py_BuildValue("()N", PyDict_Copy(((struct context *)self)->keywords));
}

static PyMethodDef methods[] = {
    OPERATION_METHODS,
    {"__getnewargs_ex__", pickled_arguments, METH_NOARGS, "A context is pickled as its options."},
    {0},
};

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
    .tp_new = context_new,
    .tp_dealloc = context_free,
    .tp_methods = methods,
};

bool add_context_type(PyObject *module) {
    if (PyModule_AddType(module, &context_type) < 0)
        return false;
    default_context = PyObject_CallNoArgs((PyObject *)&context_type);
    return default_context != NULL;
}
