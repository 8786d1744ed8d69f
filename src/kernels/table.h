/* The function-pointer table: every kernel and instruction set in this build. */
#ifndef TKP_TABLE_H
#define TKP_TABLE_H

#include "kernels/kernel.h"

struct isa {
    const char *name;
    const struct primitives *ops;
    bool (*runs_here)(void);
};

/* One kernel, as built for one instruction set. */
struct kernel {
    const char *name;
    const struct isa *isa;
    const struct kernel_slots *slots;
};

/* Both end with NULL. Instruction sets go from scalar to the best; the builds of one kernel stand
 * together, in that order. */
extern const struct isa *const tkp_isas[];
extern const struct kernel tkp_kernels[];

static inline bool kernel_fills(const struct kernel *kernel, tkp_slot slot) {
    return slot == TKP_SLOT_TOP_K ? kernel->slots->top_k != NULL : kernel->slots->top_p != NULL;
}

#endif
