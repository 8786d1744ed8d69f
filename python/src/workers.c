#include "workers.h"

struct worker *borrow_worker(struct workers *workers) {
    struct worker *worker = workers->idle;
    if (worker) {
        workers->idle = worker->next_idle;
        return worker;
    }
    worker = PyMem_Malloc(sizeof *worker);
    if (!worker) {
        PyErr_NoMemory();
        return NULL;
    }
    tkp_error error;
    if (tkp_context_create(&workers->options, &worker->context, &error) != TKP_OK) {
        PyMem_Free(worker);
        raise_error(&error);
        return NULL;
    }
    return worker;
}

void return_worker(struct workers *workers, struct worker *worker) {
    worker->next_idle = workers->idle;
    workers->idle = worker;
}

static bool load_profile(struct workers *self, PyObject *path) {
    /* As text, the path can be a constant of a compiled graph. */
    PyObject *text = NULL;
    PyObject *encoded = NULL;
    bool is_path = PyUnicode_FSDecoder(path, &text) &&
                   PyDict_SetItemString(self->keywords, "profile", text) == 0 &&
                   PyUnicode_FSConverter(text, &encoded);
    Py_XDECREF(text); /* the keywords hold it */
    if (!is_path)
        return false;
    tkp_error error;
    tkp_status status = tkp_profile_load(PyBytes_AS_STRING(encoded), &self->profile, &error);
    Py_DECREF(encoded);
    if (status == TKP_ERROR_MEMORY)
        return raise_error(&error);
    if (status != TKP_OK) {
        PyErr_Format(PyExc_ValueError, "%S: %s", text, error.message);
        return false;
    }
    self->options.rules = tkp_profile_rules(self->profile, &self->options.rule_count);
    const char *mismatch = tkp_profile_mismatch(self->profile);
    return !mismatch || PyErr_WarnFormat(PyExc_UserWarning, 1, "%S: %s", text, mismatch) == 0;
}

static bool configure(struct workers *self, PyObject *args, PyObject *kwargs) {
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
    struct worker *worker = borrow_worker(self);
    if (worker)
        return_worker(self, worker);
    return worker != NULL;
}

static void free_workers(PyObject *object) {
    struct workers *self = (struct workers *)object;
    while (self->idle) {
        struct worker *worker = borrow_worker(self);
        tkp_context_destroy(worker->context);
        PyMem_Free(worker);
    }
    tkp_profile_free(self->profile);
    Py_XDECREF(self->keywords);
    Py_TYPE(object)->tp_free(object);
}

static PyTypeObject workers_type = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "topkp._core.Workers",
    .tp_basicsize = sizeof(struct workers),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_dealloc = free_workers,
};

struct workers *new_workers(PyObject *args, PyObject *kwargs) {
    PyObject *self = PyType_Ready(&workers_type) ? NULL : PyType_GenericAlloc(&workers_type, 0);
    if (self && !configure((struct workers *)self, args, kwargs))
        Py_CLEAR(self);
    return (struct workers *)self;
}
