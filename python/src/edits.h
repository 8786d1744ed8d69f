/* The parameters that are a whole list for each row: ids, biases and bitmasks. */
#ifndef BINDING_EDITS_H
#define BINDING_EDITS_H

#include "call.h"

/* Points the member of each row's params at its list. Contiguous int32 is used in place. */
bool read_list(struct call *call, const struct tkp_parameter *parameter, PyObject *given);

#endif
