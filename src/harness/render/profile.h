/* A tuning as docs/profile-format.md describes it. */
#ifndef HARNESS_RENDER_PROFILE_H
#define HARNESS_RENDER_PROFILE_H

#include "harness/render/views.h"

json_t *profile_to_json(const struct tuning *tuning);

static inline const struct axis *rule_axis(const tkp_rule *rule) {
    return &axes[rule->slot == TKP_SLOT_TOP_K ? AXIS_k : AXIS_p];
}

/* NULL for a rule that takes any. */
const char *rule_dtype(const tkp_rule *rule);

#endif
