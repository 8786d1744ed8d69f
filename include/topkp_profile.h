/* libtopkp-profile: reads a profile written by `topkp tune` into rules for libtopkp.
 *
 *     tkp_profile *profile;
 *     if (tkp_profile_load("deploy.json", &profile, &error) != TKP_OK)
 *         return report(error.message);
 *     if (tkp_profile_mismatch(profile))
 *         warn(tkp_profile_mismatch(profile));
 *     tkp_options options = TKP_OPTIONS_INIT;
 *     options.rules = tkp_profile_rules(profile, &options.rule_count);
 *     status = tkp_context_create(&options, &context, &error);
 *     tkp_profile_free(profile);
 *
 * A profile changes speed, never an answer. docs/profile-format.md describes the file.
 * The pkg-config name is topkp-profile. Every `error` argument may be NULL.
 */
#ifndef TOPKP_PROFILE_H
#define TOPKP_PROFILE_H

#include <topkp.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The newest format that this release reads, and the one it writes. */
#define TKP_PROFILE_VERSION 1
#define TKP_PROFILE_MAX_BYTES 1048576

/* Never changes once loaded, so threads may share it. */
typedef struct tkp_profile tkp_profile;

/* Both load the whole profile or, leaving `*profile` NULL, none of it. A file that is unreadable or
 * damaged is TKP_ERROR_ARGUMENT; one in a newer format is TKP_ERROR_UNSUPPORTED. The message gives
 * the reason but not the path. `text` need not end in a zero byte, and need not outlive the call.
 */
TKP_API tkp_status tkp_profile_load(const char *path, tkp_profile **profile, tkp_error *error);
TKP_API tkp_status tkp_profile_parse(const char *text, size_t length, tkp_profile **profile,
                                     tkp_error *error);

/* NULL is allowed. Contexts made from the profile's rules stay valid. */
TKP_API void tkp_profile_free(tkp_profile *profile);

/* The rules, for tkp_options. They last as long as the profile. */
TKP_API const tkp_rule *tkp_profile_rules(const tkp_profile *profile, size_t *count);

/* NULL if the profile suits this processor. Otherwise one line for the user that says how they
 * differ: the profile still gives right answers, but may not choose the fastest kernels. */
TKP_API const char *tkp_profile_mismatch(const tkp_profile *profile);

typedef struct tkp_cpu_name {
    char text[96];
} tkp_cpu_name;

/* This processor as profiles name it, for choosing among the profiles of a mixed fleet. */
TKP_API tkp_cpu_name tkp_profile_this_cpu(void);

#ifdef __cplusplus
}
#endif

#endif
