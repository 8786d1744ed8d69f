/* Loads a profile: the file, its envelope, and whether it suits this processor. */
#include "profile/refusal.h"
#include "profile/rule.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <topkp_profile.h>

struct tkp_profile {
    char mismatch[320]; /* empty if there is none */
    size_t rule_count;
    tkp_rule rules[];
};

static json_t *decode(const char *text, size_t length, tkp_error *error) {
    if (length > TKP_PROFILE_MAX_BYTES) {
        refuse(error, TKP_ERROR_ARGUMENT, "too large for a profile: the limit is %d bytes",
               TKP_PROFILE_MAX_BYTES);
        return NULL;
    }
    if (memchr(text, 0, length)) {
        refuse(error, TKP_ERROR_ARGUMENT,
               "a profile is UTF-8 text, but this holds zero bytes; if it is UTF-16, save it as "
               "UTF-8");
        return NULL;
    }
    size_t mark = length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    json_error_t problem;
    json_t *root = json_loadb(text + mark, length - mark, JSON_REJECT_DUPLICATES, &problem);
    if (!root && (!problem.text[0] || json_error_code(&problem) == json_error_out_of_memory))
        refuse(error, TKP_ERROR_MEMORY, "out of memory");
    else if (!root)
        refuse(error, TKP_ERROR_ARGUMENT, "not valid JSON at line %d, column %d: %s", problem.line,
               problem.column, problem.text);
    return root;
}

static bool check_envelope(const json_t *root, tkp_error *error) {
    const char *format = json_string_value(json_object_get(root, "format"));
    if (!format || strcmp(format, "topkp-profile") != 0)
        return refuse(error, TKP_ERROR_ARGUMENT,
                      "not a profile: it lacks \"format\": \"topkp-profile\"; 'topkp tune' "
                      "writes one");
    double version = json_number_value(json_object_get(root, "version"));
    if (version > TKP_PROFILE_VERSION)
        return refuse(error, TKP_ERROR_UNSUPPORTED,
                      "the profile has format version %g, and topkp %s reads up to %d; upgrade "
                      "topkp or run 'topkp tune' again",
                      version, tkp_version(), TKP_PROFILE_VERSION);
    if (version < 1)
        return refuse(error, TKP_ERROR_ARGUMENT,
                      "\"version\" must be a number, 1 or more, without quotes");
    const json_t *rules = json_object_get(root, "rules");
    if (!json_is_array(rules))
        return refuse(error, TKP_ERROR_ARGUMENT, "\"rules\" must be a list");
    return json_array_size(rules) <= TKP_MAX_RULES ||
           refuse(error, TKP_ERROR_ARGUMENT, "the profile has %zu rules; the limit is %d",
                  json_array_size(rules), TKP_MAX_RULES);
}

static bool runs_here(const tkp_rule *rule) {
    for (size_t i = 0; tkp_isa_name(i); i++)
        if (!rule->isa || strcmp(rule->isa, tkp_isa_name(i)) == 0)
            return true;
    return false;
}

static void describe_mismatch(const json_t *root, tkp_profile *profile) {
    const char *tuned_on =
        json_string_value(json_object_get(json_object_get(root, "machine"), "cpu"));
    tkp_cpu_name here = tkp_profile_this_cpu();
    if (tuned_on && strcmp(tuned_on, here.text) != 0) {
        snprintf(profile->mismatch, sizeof profile->mismatch,
                 "the profile was tuned on %.95s, but this is %s; answers are the same, speed may "
                 "not be the best",
                 tuned_on, here.text);
        keep_printable_ascii(profile->mismatch);
        return;
    }
    for (size_t i = 0; i < profile->rule_count && !profile->mismatch[0]; i++)
        if (!runs_here(&profile->rules[i]))
            snprintf(profile->mismatch, sizeof profile->mismatch,
                     "the profile asks for %s, which cannot run here; answers are the same, speed "
                     "may not be the best",
                     profile->rules[i].isa);
}

static tkp_profile *read_profile(const json_t *root, tkp_error *error) {
    const json_t *rules = json_object_get(root, "rules");
    size_t count = json_array_size(rules);
    tkp_profile *profile = calloc(1, sizeof *profile + count * sizeof(tkp_rule));
    if (!profile) {
        refuse(error, TKP_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    profile->rule_count = count;
    for (size_t i = 0; i < count; i++) {
        tkp_error cause;
        if (!tkp_profile_read_rule(json_array_get(rules, i), &profile->rules[i], &cause)) {
            refuse(error, cause.status, "rule %zu: %s", i + 1, cause.message);
            free(profile);
            return NULL;
        }
    }
    describe_mismatch(root, profile);
    return profile;
}

/* Empties the result, and reports a null argument. */
static bool begin(const void *source, tkp_profile **profile, tkp_error *error) {
    if (profile)
        *profile = NULL;
    if (source && profile)
        return true;
    refuse(error, TKP_ERROR_ARGUMENT, "the profile's source or destination is NULL");
    return false;
}

tkp_status tkp_profile_parse(const char *text, size_t length, tkp_profile **profile,
                             tkp_error *error) {
    tkp_error unwanted;
    error = error ? error : &unwanted;
    if (!begin(text, profile, error))
        return TKP_ERROR_ARGUMENT;
    json_t *root = decode(text, length, error);
    if (root && check_envelope(root, error))
        *profile = read_profile(root, error);
    json_decref(root);
    return *profile ? TKP_OK : error->status;
}

static bool read_file(const char *path, char *text, size_t *length, tkp_error *error) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return refuse(error, TKP_ERROR_ARGUMENT, "cannot open the profile: %s", strerror(errno));
    *length = fread(text, 1, *length, file);
    bool ok = !ferror(file) ||
              refuse(error, TKP_ERROR_ARGUMENT, "cannot read the profile: %s", strerror(errno));
    fclose(file);
    return ok;
}

tkp_status tkp_profile_load(const char *path, tkp_profile **profile, tkp_error *error) {
    tkp_error unwanted;
    error = error ? error : &unwanted;
    if (!begin(path, profile, error))
        return TKP_ERROR_ARGUMENT;
    size_t length = TKP_PROFILE_MAX_BYTES + 1; /* one more, to see a file that is too large */
    char *text = malloc(length);
    if (!text)
        refuse(error, TKP_ERROR_MEMORY, "out of memory");
    else if (read_file(path, text, &length, error))
        tkp_profile_parse(text, length, profile, error);
    free(text);
    return *profile ? TKP_OK : error->status;
}

void tkp_profile_free(tkp_profile *profile) { free(profile); }

const tkp_rule *tkp_profile_rules(const tkp_profile *profile, size_t *count) {
    if (count)
        *count = profile ? profile->rule_count : 0;
    return profile ? profile->rules : NULL;
}

const char *tkp_profile_mismatch(const tkp_profile *profile) {
    return profile && profile->mismatch[0] ? profile->mismatch : NULL;
}
