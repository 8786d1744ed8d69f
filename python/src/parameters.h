/* Python values into a call's tkp_params, by the library's table. The library checks the ranges. */
#ifndef BINDING_PARAMETERS_H
#define BINDING_PARAMETERS_H

#include "call.h"

/* Needs the call's logits to have been read. */
bool read_params(struct call *call);

/* Makes sure that the call has `count` params: 1, or one for each row. */
bool spread_params(struct call *call, size_t count);

/* Copies a member of the first row's params to all the others. */
void share_member(struct call *call, size_t offset, size_t size);

#endif
