/* The operations, which are both functions of the module and methods of a Context. */
#ifndef BINDING_OPERATIONS_H
#define BINDING_OPERATIONS_H

#include "api.h"

PyObject *py_top_k(PyObject *owner, PyObject *args, PyObject *kwargs);
PyObject *py_apply(PyObject *owner, PyObject *args, PyObject *kwargs);
PyObject *py_sample(PyObject *owner, PyObject *args, PyObject *kwargs);
PyObject *py_candidates(PyObject *owner, PyObject *args, PyObject *kwargs);
PyObject *py_softmax(PyObject *owner, PyObject *args, PyObject *kwargs);
PyObject *py_cumsum(PyObject *owner, PyObject *args, PyObject *kwargs);

#define PARAMETER_SIGNATURE                                                                        \
    "top_k=0, top_p=1.0, min_p=0.0, temperature=1.0, min_keep=1, ties='exact', "                   \
    "temperature_last=False"

#define OPERATION(name, signature, summary)                                                        \
    {                                                                                              \
#name, (PyCFunction)(void (*)(void))py_##name, METH_VARARGS | METH_KEYWORDS,               \
            #name "($self, /, " signature ")\n--\n\n" summary                                      \
    }

#define OPERATION_METHODS                                                                          \
    OPERATION(top_k, "logits, k",                                                                  \
              "Return (values, ids): the k best logits of each row and their ids, best first.\n\n" \
              "k is at least 1, is clamped to the vocabulary, and may differ by row. Lower ids\n"  \
              "win ties. Rows with fewer tokens to list are padded with -inf and -1."),            \
        OPERATION(apply, "logits, *, " PARAMETER_SIGNATURE ", out=None",                           \
                  "Return the logits with -inf in place of every token that is not kept.\n\n"      \
                  "Kept logits are unchanged: they are not divided by the temperature.\n"          \
                  "out=logits works in place. help(topkp) describes the other keywords."),         \
        OPERATION(sample, "logits, *, " PARAMETER_SIGNATURE ", rng=None, uniform=None",            \
                  "Draw one token id from each row's kept tokens.\n\n"                             \
                  "rng is a NumPy or PyTorch generator, or a seed; without it, the seed comes\n"   \
                  "from the random module. Or give uniform, a number in [0, 1) for each row.\n"    \
                  "help(topkp) describes the other keywords."),                                    \
        OPERATION(candidates,                                                                      \
                  "logits, *, " PARAMETER_SIGNATURE ", limit=None, rng=None, uniform=None",        \
                  "Return Candidates: the kept ids, best first, and their probabilities.\n\n"      \
                  "limit lists only that many of the best. With rng or uniform, the call also\n"   \
                  "draws as sample does. help(topkp) describes the other keywords."),              \
        OPERATION(softmax, "logits, *, out=None", "Return the softmax of each row, as float32."),  \
        OPERATION(cumsum, "values, *, out=None",                                                   \
                  "Return the running sums of each row, as float32.")

#endif
