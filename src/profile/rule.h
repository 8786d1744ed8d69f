/* One entry of a profile's "rules". */
#ifndef PROFILE_RULE_H
#define PROFILE_RULE_H

#include <jansson.h>
#include <topkp.h>

/* The rule's names point to constants, not into `entry`. */
bool tkp_profile_read_rule(json_t *entry, tkp_rule *rule, tkp_error *error);

#endif
