#include "core/choice.h"

#include "core/default_rules.h"
#include "core/error.h"
#include "core/names.h"

/* Fills both slots on every instruction set. */
#define LAST_RESORT "tiles"

size_t tkp_most_choices(const tkp_options *options) {
    return 2 + options->rule_count + default_rules_count + 2;
}

/* Adds nothing where the kernel leaves the slot empty, so that a later rule decides. */
static struct choice *add_rule(struct choice *next, const tkp_rule *rule, const struct isa *isa) {
    const struct kernel *kernel = tkp_find_kernel(rule->kernel, isa, rule->slot);
    if (!kernel)
        return next;
    *next = (struct choice){*rule, kernel, isa->ops};
    next->rule.kernel = next->rule.isa = NULL;
    return next + 1;
}

static struct choice *add_kernel(struct choice *next, const char *name, const struct isa *isa) {
    tkp_rule rule = {TKP_SLOT_TOP_K, TKP_ANY_DTYPE, 0, SIZE_MAX, -INFINITY, INFINITY, name, NULL};
    next = add_rule(next, &rule, isa);
    rule.slot = TKP_SLOT_TOP_P;
    return add_rule(next, &rule, isa);
}

static tkp_status check_rule(const tkp_rule *rule, size_t index, tkp_error *error) {
    if (!is_slot(rule->slot))
        return BAD_ARGUMENT(error, "rule %zu: unknown slot %d", index, (int)rule->slot);
    if (rule->dtype != TKP_ANY_DTYPE && !is_dtype(rule->dtype))
        return BAD_ARGUMENT(error, "rule %zu: unknown dtype %d", index, rule->dtype);
    if (rule->vocab_min > rule->vocab_max || !(rule->low <= rule->high))
        return BAD_ARGUMENT(error, "rule %zu: a range ends before it starts", index);
    if (!rule->kernel || !tkp_is_kernel_name(rule->kernel))
        return BAD_ARGUMENT(error, "rule %zu: unknown kernel '%s'", index,
                            rule->kernel ? rule->kernel : "");
    if (!is_auto(rule->isa) && !tkp_is_isa_name(rule->isa))
        return BAD_ARGUMENT(error, "rule %zu: unknown instruction set '%s'", index, rule->isa);
    return TKP_OK;
}

tkp_status tkp_resolve_choices(const tkp_options *options, const struct isa *isa,
                               struct choice *choices, tkp_error *error) {
    struct choice *next = choices;
    if (!is_auto(options->kernel)) {
        if (!tkp_is_kernel_name(options->kernel))
            return BAD_ARGUMENT(error, "unknown kernel '%s'", options->kernel);
        next = add_kernel(next, options->kernel, isa);
        if (next == choices)
            return FAIL(error, TKP_ERROR_UNSUPPORTED, "kernel '%s' is not built for %s",
                        options->kernel, isa->name);
    }
    for (size_t i = 0; i < options->rule_count; i++) {
        const tkp_rule *rule = &options->rules[i];
        TRY(check_rule(rule, i, error));
        const struct isa *own = rule->isa && is_auto(options->isa) ? tkp_find_isa(rule->isa) : NULL;
        next = add_rule(next, rule, own ? own : isa);
    }
    /* These name the instruction set that they were tuned on, but serve for all. */
    for (size_t i = 0; i < default_rules_count; i++)
        next = add_rule(next, &default_rules[i], isa);
    add_kernel(next, LAST_RESORT, isa);
    return TKP_OK;
}

const struct choice *tkp_choose(const struct choice *choices, tkp_slot slot, tkp_dtype dtype,
                                size_t vocab, double value) {
    for (const struct choice *choice = choices;; choice++) {
        const tkp_rule *rule = &choice->rule;
        if (rule->slot == slot && (rule->dtype == TKP_ANY_DTYPE || rule->dtype == (int)dtype) &&
            value >= rule->low && value <= rule->high && vocab >= rule->vocab_min &&
            vocab <= rule->vocab_max)
            return choice;
    }
}
