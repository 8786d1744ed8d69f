/* A finished tuning as a profile, and that profile as JSON text or as a C header. */
#ifndef HARNESS_PROFILE_FILE_H
#define HARNESS_PROFILE_FILE_H

#include "harness/tuning/tuner.h"

/* As docs/profile-format.md describes it. NULL if memory runs out. */
json_t *describe_profile(const struct tuner *tuner);

/* Both replace the file atomically. `name` is the C array's. */
bool write_profile(const char *path, json_t *profile, struct failure *failure);
bool write_header(const char *path, const char *name, const json_t *profile,
                  const struct rule_list *rules, struct failure *failure);

bool is_c_identifier(const char *name);

#endif
