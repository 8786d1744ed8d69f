/* Looks kernels and instruction sets up by name. */
#ifndef TKP_NAMES_H
#define TKP_NAMES_H

#include "kernels/table.h"

/* NULL unless it is in this build and runs here. A NULL name is the best one. */
const struct isa *tkp_find_isa(const char *name);

/* Whether some machine could run an instruction set of this name. */
bool tkp_is_isa_name(const char *name);

/* Whether this build has such a kernel, for any instruction set. */
bool tkp_is_kernel_name(const char *name);

/* The kernel's best build that fills the slot and is no higher than `isa`, or NULL. */
const struct kernel *tkp_find_kernel(const char *name, const struct isa *isa, tkp_slot slot);

#endif
