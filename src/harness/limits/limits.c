#include "harness/limits/limits.h"

#include "kernels/kernel_list.h"

#include <string.h>

#define DECLARE_PASSES(name) extern const struct limit_passes limit_passes_##name;
#define RETURN_IF_NAMED(name)                                                                      \
    if (strcmp(isa, #name) == 0)                                                                   \
        return &limit_passes_##name;

ISA_LIST(DECLARE_PASSES)

const struct limit_passes *limit_passes_for(const char *isa) {
    ISA_LIST(RETURN_IF_NAMED)
    return NULL;
}
