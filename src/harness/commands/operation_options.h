/* The options of top-k, apply and sample. Those for the library's parameters come from its table.
 */
#ifndef HARNESS_OPERATION_OPTIONS_H
#define HARNESS_OPERATION_OPTIONS_H

#include "harness/commands/command.h"
#include "harness/data/operations/operation.h"

/* A table of an option for each filter and each edit. */
const struct poptOption *parameter_options(struct operation *operation);

/* Adds the options that all three share to `own`, parses them, and runs the operation. */
bool run_operation(struct invocation *invocation, struct operation *operation,
                   const struct poptOption *own, const char *out_help, struct failure *failure);

#endif
