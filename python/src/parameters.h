/* Python values into a call's parameters. The library checks their ranges. */
#ifndef BINDING_PARAMETERS_H
#define BINDING_PARAMETERS_H

#include "call.h"

/* The sampling keywords, in the order of `enum parameter`. */
#define PARAMETER_NAMES                                                                            \
    "top_k", "top_p", "temperature", "min_p", "min_keep", "ties", "temperature_last"
#define PARAMETER_FORMAT "OOOOOOO"
#define PARAMETER_TARGETS(given)                                                                   \
    &(given)[0], &(given)[1], &(given)[2], &(given)[3], &(given)[4], &(given)[5], &(given)[6]

enum parameter { TOP_K, TOP_P, TEMPERATURE, MIN_P, MIN_KEEP, TIES, TEMPERATURE_LAST, PARAMETERS };

/* An optional argument that was left out is NULL or None. */
static inline bool is_given(const PyObject *value) { return value && value != Py_None; }

/* Each needs the call's logits to have been read. */
bool read_params(struct call *call, PyObject *const given[PARAMETERS]);
bool read_k(struct call *call, PyObject *k);
bool read_uniforms(struct call *call, PyObject *rng, PyObject *uniform);

#endif
