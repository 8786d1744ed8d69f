/* The operations, and the arguments that they take. */
#ifndef BINDING_OPERATION_H
#define BINDING_OPERATION_H

#include "call.h"

/* A set of arguments has a bit for each. */
#define TAKES(argument) (UINT64_C(1) << (argument))
#define TAKES_PARAMETERS (TAKES(ARGUMENTS) - TAKES(FIRST_PARAMETER))
#define TAKES_RANDOMNESS (TAKES(RNG) | TAKES(UNIFORM) | TAKES(SEED) | TAKES(STEP))

struct operation {
    const char *name;
    uint64_t required; /* these may come by position, in the order of enum argument */
    uint64_t optional; /* these come by keyword only */
    PyObject *(*perform)(struct call *call);
};

extern const struct operation top_k_operation, apply_operation, sample_operation,
    candidates_operation, softmax_operation, cumsum_operation, uniform_operation;

#endif
