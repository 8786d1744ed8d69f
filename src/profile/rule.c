#include "profile/rule.h"

#include "profile/refusal.h"

#include <math.h>
#include <string.h>

typedef const char *name_list(size_t index);

static const char *dtype_name(size_t index) {
    static const char *const names[] = {
        [TKP_FLOAT32] = "float32", [TKP_FLOAT16] = "float16", [TKP_BFLOAT16] = "bfloat16", NULL};
    return names[index];
}

/* Every set, not only this processor's: a profile from another machine must load. */
static const char *isa_name(size_t index) {
    static const char *const names[] = {"scalar", "avx2", "avx512", "neon", NULL};
    return names[index];
}

static bool find_name(const char *key, const char *name, name_list *names, size_t *index,
                      tkp_error *error) {
    for (*index = 0; names(*index); ++*index)
        if (strcmp(name, names(*index)) == 0)
            return true;
    char known[160] = "";
    for (size_t i = 0, used = 0; names(i) && used < sizeof known; i++)
        used += (size_t)snprintf(known + used, sizeof known - used, i ? ", %s" : "%s", names(i));
    return refuse(error, TKP_ERROR_ARGUMENT, "unknown %s '%.32s'; this build has %s", key, name,
                  known);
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

static bool read_names(const char *kernel, const char *isa, const char *dtype, tkp_rule *rule,
                       tkp_error *error) {
    size_t index = 0;
    if (!find_name("kernel", kernel, tkp_kernel_name, &index, error))
        return false;
    rule->kernel = tkp_kernel_name(index);
    if (isa && !find_name("isa", isa, isa_name, &index, error))
        return false;
    rule->isa = isa ? isa_name(index) : NULL;
    if (dtype && !find_name("dtype", dtype, dtype_name, &index, error))
        return false;
    rule->dtype = dtype ? (int)index : TKP_ANY_DTYPE;
    return true;
}

bool tkp_profile_read_rule(json_t *entry, tkp_rule *rule, tkp_error *error) {
    const char *kernel = NULL;
    const char *isa = NULL;
    const char *dtype = NULL;
    json_t *vocab = NULL;
    json_t *k = NULL;
    json_t *p = NULL;
    json_t *note = NULL;
    json_error_t problem;
    /* Strict, because a misspelt key that was skipped would silently widen the rule. */
    if (json_unpack_ex(entry, &problem, JSON_STRICT, "{s:s, s?s, s?s, s?o, s?o, s?o, s?o}",
                       "kernel", &kernel, "isa", &isa, "dtype", &dtype, "vocab", &vocab, "k", &k,
                       "p", &p, "note", &note) != 0)
        return refuse(error, TKP_ERROR_ARGUMENT,
                      "%s (a rule has \"kernel\", \"k\" or \"p\", and may have \"vocab\", "
                      "\"dtype\", \"isa\" and \"note\")",
                      problem.text);
    return read_slot(k, p, rule, error) && read_vocab(vocab, rule, error) &&
           read_names(kernel, isa, dtype, rule, error);
}
