/* The module topkp._core. */
#define IMPORTS_NUMPY
#include "context.h"
#include "function.h"

struct imports imports;

bool import_all(const struct import *wanted) {
    for (; wanted->slot; wanted++) {
        PyObject *module = PyImport_ImportModule(wanted->module);
        *wanted->slot = module ? PyObject_GetAttrString(module, wanted->name) : NULL;
        Py_XDECREF(module);
        if (!*wanted->slot)
            return false;
    }
    return true;
}

bool raise_error(const tkp_error *error) {
    PyObject *type = error->status == TKP_ERROR_MEMORY ? PyExc_MemoryError : PyExc_ValueError;
    /* Unlike PyErr_SetString, this copes with a message cut off inside a character. */
    PyErr_Format(type, "%s", error->message);
    return false;
}

static bool append_name(PyObject *list, const char *name) {
    PyObject *text = PyUnicode_FromString(name);
    bool appended = text && PyList_Append(list, text) == 0;
    Py_XDECREF(text);
    return appended;
}

static bool kernel_runs_here(const char *kernel) {
    for (size_t i = 0; tkp_isa_name(i); i++) {
        if (tkp_kernel_fills(kernel, tkp_isa_name(i), TKP_SLOT_TOP_K) ||
            tkp_kernel_fills(kernel, tkp_isa_name(i), TKP_SLOT_TOP_P))
            return true;
    }
    return false;
}

static PyObject *kernels(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    PyObject *names = Py_BuildValue("[s]", "auto");
    for (size_t i = 0; names && tkp_kernel_name(i); i++) {
        if (kernel_runs_here(tkp_kernel_name(i)) && !append_name(names, tkp_kernel_name(i)))
            Py_CLEAR(names);
    }
    return names;
}

static PyObject *isas(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    PyObject *names = PyList_New(0);
    for (size_t i = 0; names && tkp_isa_name(i); i++) {
        if (!append_name(names, tkp_isa_name(i)))
            Py_CLEAR(names);
    }
    return names;
}

static PyMethodDef functions[] = {
    {"kernels", kernels, METH_NOARGS,
     "kernels($module, /)\n--\n\nThe names that Context(kernel=...) takes on this machine."},
    {"isas", isas, METH_NOARGS,
     "isas($module, /)\n--\n\nThe instruction sets that this machine runs, the best last."},
    {0},
};

static struct PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "topkp._core",
    .m_size = -1,
    .m_methods = functions,
};

static bool import_helpers(void) {
    imports.random_name = PyUnicode_InternFromString("random");
    imports.uniform_name = imports.random_name ? PyUnicode_InternFromString("uniform_") : NULL;
    imports.convert = imports.uniform_name ? PyImport_ImportModule("topkp._convert") : NULL;
    const struct import wanted[] = {
        {&imports.candidates_type, "topkp._results", "Candidates"},
        {&imports.sample_type, "topkp._results", "Sample"},
        {&imports.row_error, "topkp._results", "RowError"},
        {&imports.random_bits, "random", "getrandbits"},
        {&imports.generator_type, "numpy.random", "Generator"},
        {0},
    };
    return imports.convert && import_all(wanted);
}

PyMODINIT_FUNC PyInit__core(void) {
    import_array();
    PyObject *module =
        import_helpers() && prepare_function_type() ? PyModule_Create(&definition) : NULL;
    if (module && (PyModule_AddStringConstant(module, "__version__", tkp_version()) < 0 ||
                   !add_context_type(module)))
        Py_CLEAR(module);
    return module;
}
