#include "profile/rule.h"

#include "core/name_lists.h"
#include "profile/refusal.h"

#include <math.h>
#include <string.h>

typedef const char *name_list(size_t index);

static const char *dtype_name(size_t index) { return tkp_dtype_names[index]; }

/* Every set, not only this processor's: a profile from another machine must load. */
static const char *isa_name(size_t index) { return tkp_isa_names[index]; }

static const char *key_name(size_t index) {
    static const char *const names[] = {"k", "p", "vocab", "dtype", "kernel", "isa", "note", NULL};
    return names[index];
}

static bool look_up(const char *what, const char *name, name_list *names, size_t *index,
                    tkp_error *error) {
    for (*index = 0; names(*index); ++*index)
        if (strcmp(name, names(*index)) == 0)
            return true;
    char known[160] = "";
    for (size_t i = 0, used = 0; names(i) && used < sizeof known; i++)
        used += (size_t)snprintf(known + used, sizeof known - used, i ? ", %s" : "%s", names(i));
    return refuse(error, TKP_ERROR_ARGUMENT, "unknown %s '%.32s'; expected one of %s", what, name,
                  known);
}

/* NULL if it is left out or null. */
static json_t *member(const json_t *entry, const char *key) {
    json_t *value = json_object_get(entry, key);
    return json_is_null(value) ? NULL : value;
}

static bool find_name(const json_t *entry, const char *key, name_list *names, size_t *index,
                      tkp_error *error) {
    const char *name = json_string_value(member(entry, key));
    if (!name)
        return refuse(error, TKP_ERROR_ARGUMENT, "\"%s\" must be a name in quotes", key);
    return look_up(key, name, names, index, error);
}

static bool read_range(const char *key, json_t *pair, double *low, double *high, tkp_error *error) {
    if (json_unpack(pair, "[FF!]", low, high) != 0)
        return refuse(error, TKP_ERROR_ARGUMENT, "\"%s\" must be two numbers, [lowest, highest]",
                      key);
    return *low <= *high || refuse(error, TKP_ERROR_ARGUMENT,
                                   "\"%s\" runs backwards, from %.9g to %.9g", key, *low, *high);
}

static bool read_token_range(const char *key, json_t *pair, double *low, double *high,
                             tkp_error *error) {
    if (!read_range(key, pair, low, high, error))
        return false;
    if (*low < 1 || *high > TKP_MAX_VOCAB || *low != floor(*low) || *high != floor(*high))
        return refuse(error, TKP_ERROR_ARGUMENT,
                      "\"%s\" must be whole numbers from 1 to %d, not %.9g to %.9g", key,
                      TKP_MAX_VOCAB, *low, *high);
    return true;
}

static bool read_slot(json_t *k, json_t *p, tkp_rule *rule, tkp_error *error) {
    if (!k == !p)
        return refuse(error, TKP_ERROR_ARGUMENT, "give either \"k\" or \"p\"");
    rule->slot = k ? TKP_SLOT_TOP_K : TKP_SLOT_TOP_P;
    if (k)
        return read_token_range("k", k, &rule->low, &rule->high, error);
    if (!read_range("p", p, &rule->low, &rule->high, error))
        return false;
    return (rule->low >= 0 && rule->high <= 1) ||
           refuse(error, TKP_ERROR_ARGUMENT, "\"p\" must lie from 0 to 1, not %.9g to %.9g",
                  rule->low, rule->high);
}

static bool read_vocab(json_t *vocab, tkp_rule *rule, tkp_error *error) {
    double low = 1;
    double high = TKP_MAX_VOCAB;
    if (vocab && !read_token_range("vocab", vocab, &low, &high, error))
        return false;
    rule->vocab_min = (size_t)low;
    rule->vocab_max = (size_t)high;
    return true;
}

static bool read_names(const json_t *entry, tkp_rule *rule, tkp_error *error) {
    size_t index = 0;
    if (!find_name(entry, "kernel", tkp_kernel_name, &index, error))
        return false;
    rule->kernel = tkp_kernel_name(index);
    if (member(entry, "isa") && !find_name(entry, "isa", isa_name, &index, error))
        return false;
    rule->isa = member(entry, "isa") ? isa_name(index) : NULL;
    if (member(entry, "dtype") && !find_name(entry, "dtype", dtype_name, &index, error))
        return false;
    rule->dtype = member(entry, "dtype") ? (int)index : TKP_ANY_DTYPE;
    return true;
}

/* Strict, because a misspelt key that was skipped would silently widen the rule. */
static bool check_keys(json_t *entry, tkp_error *error) {
    if (!json_is_object(entry))
        return refuse(error, TKP_ERROR_ARGUMENT, "it must be an object, in braces");
    size_t index = 0;
    for (void *at = json_object_iter(entry); at; at = json_object_iter_next(entry, at))
        if (!look_up("key", json_object_iter_key(at), key_name, &index, error))
            return false;
    return true;
}

bool tkp_profile_read_rule(json_t *entry, tkp_rule *rule, tkp_error *error) {
    return check_keys(entry, error) &&
           read_slot(member(entry, "k"), member(entry, "p"), rule, error) &&
           read_vocab(member(entry, "vocab"), rule, error) && read_names(entry, rule, error);
}
