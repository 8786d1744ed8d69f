/* Which kernel runs a row. Names are resolved once, so choosing is a short scan of numbers. */
#ifndef TKP_CHOICE_H
#define TKP_CHOICE_H

#include "kernels/table.h"

struct choice {
    tkp_rule rule; /* its ranges; the names are not kept */
    const struct kernel *kernel;
    const struct primitives *ops; /* of an instruction set that may be higher than the kernel's */
};

/* How many choices these options can resolve to. */
size_t tkp_most_choices(const tkp_options *options);

/* The forced kernel, then the caller's rules, then the built-in ones, and last a match for every
 * row. `isa` is the context's. */
tkp_status tkp_resolve_choices(const tkp_options *options, const struct isa *isa,
                               struct choice *choices, tkp_error *error);

const struct choice *tkp_choose(const struct choice *choices, tkp_slot slot, tkp_dtype dtype,
                                size_t vocab, double value);

static inline bool is_auto(const char *name) { return !name || strcmp(name, "auto") == 0; }

static inline bool is_dtype(int dtype) { return dtype >= TKP_FLOAT32 && dtype <= TKP_BFLOAT16; }

static inline bool is_slot(tkp_slot slot) {
    return slot == TKP_SLOT_TOP_K || slot == TKP_SLOT_TOP_P;
}

#endif
