/* topkp.Context: the operations, run by workers of their own. */
#ifndef BINDING_CONTEXT_H
#define BINDING_CONTEXT_H

#include "api.h"

/* Adds the type, and as the module's functions the operations of a context with no options. */
bool add_context_type(PyObject *module);

#endif
