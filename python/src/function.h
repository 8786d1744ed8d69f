/* The type of topkp's functions: an operation, and the workers that run it.
 *
 * A built-in function would do, but torch.compile cannot see into one. It does trace the
 * `__call__` that this type has from topkp._function, which Python itself passes over. */
#ifndef BINDING_FUNCTION_H
#define BINDING_FUNCTION_H

#include "operation.h"
#include "workers.h"

bool prepare_function_type(void);

PyObject *new_function(const struct operation *operation, struct workers *workers);

#endif
