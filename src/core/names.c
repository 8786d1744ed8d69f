#include "core/names.h"

#include "core/name_lists.h"

const char *tkp_version(void) { return TKP_VERSION; }

const char *tkp_isa_name(size_t index) {
    for (const struct isa *const *isa = tkp_isas; *isa; isa++) {
        if ((*isa)->runs_here() && index-- == 0)
            return (*isa)->name;
    }
    return NULL;
}

const struct isa *tkp_find_isa(const char *name) {
    const struct isa *found = NULL;
    for (const struct isa *const *isa = tkp_isas; *isa; isa++) {
        if ((!name || strcmp(name, (*isa)->name) == 0) && (*isa)->runs_here())
            found = *isa;
    }
    return found;
}

bool tkp_is_isa_name(const char *name) { return tkp_name_index(tkp_isa_names, name) >= 0; }

/* Counts each name once, at its first build, and only if that runs here. */
static const struct kernel *usable_kernel(size_t index) {
    for (const struct kernel *kernel = tkp_kernels; kernel->name; kernel++) {
        bool is_first = kernel == tkp_kernels || strcmp(kernel->name, kernel[-1].name) != 0;
        if (is_first && kernel->isa->runs_here() && index-- == 0)
            return kernel;
    }
    return NULL;
}

const char *tkp_kernel_name(size_t index) {
    const struct kernel *kernel = usable_kernel(index);
    return kernel ? kernel->name : NULL;
}

const char *tkp_kernel_summary(size_t index) {
    const struct kernel *kernel = usable_kernel(index);
    return kernel ? kernel->slots->summary : NULL;
}

bool tkp_is_kernel_name(const char *name) {
    const struct kernel *kernel = tkp_kernels;
    while (kernel->name && strcmp(kernel->name, name) != 0)
        kernel++;
    return kernel->name != NULL;
}

static bool is_no_higher(const struct isa *isa, const struct isa *limit) {
    const struct isa *const *lower = tkp_isas;
    while (*lower != isa && *lower != limit)
        lower++;
    return *lower == isa;
}

const struct kernel *tkp_find_kernel(const char *name, const struct isa *isa, tkp_slot slot) {
    const struct kernel *found = NULL;
    for (const struct kernel *kernel = tkp_kernels; kernel->name; kernel++) {
        if (strcmp(kernel->name, name) == 0 && is_no_higher(kernel->isa, isa) &&
            kernel_fills(kernel, slot))
            found = kernel;
    }
    return found;
}

bool tkp_kernel_fills(const char *kernel, const char *isa, tkp_slot slot) {
    const struct isa *wanted = kernel && isa ? tkp_find_isa(isa) : NULL;
    const struct kernel *found = wanted ? tkp_find_kernel(kernel, wanted, slot) : NULL;
    return found && found->isa == wanted;
}
