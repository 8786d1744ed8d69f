#include "harness/tuning/profile_file.h"

#include "harness/analysis/naming.h"
#include "harness/report/document.h"
#include "harness/support/output.h"

#include <ctype.h>
#include <string.h>
#include <time.h>
#include <topkp_profile.h>

static json_t *describe_rule(const tkp_rule *rule) {
    return json_pack("{s:s*, s:[II], s:[oo], s:s, s:s}", "dtype",
                     rule->dtype == TKP_ANY_DTYPE ? NULL : dtype_name((tkp_dtype)rule->dtype),
                     "vocab", (json_int_t)rule->vocab_min, (json_int_t)rule->vocab_max,
                     rule->slot == TKP_SLOT_TOP_K ? "k" : "p", value_to_json(rule->slot, rule->low),
                     value_to_json(rule->slot, rule->high), "kernel", rule->kernel, "isa",
                     rule->isa);
}

static json_t *list_names(const struct name_list *list) {
    json_t *names = json_array();
    for (size_t i = 0; i < list->count; i++)
        append_json(&names, json_string(list->names[i]));
    return names;
}

static json_t *describe_deployment(const struct deployment *deployment) {
    json_t *vocabs = json_array();
    json_t *dtypes = json_array();
    for (size_t i = 0; i < deployment->vocabs.count; i++)
        append_json(&vocabs, json_integer((json_int_t)deployment->vocabs.values[i]));
    for (size_t i = 0; i < deployment->dtypes.count; i++)
        append_json(&dtypes, json_string(dtype_name((tkp_dtype)deployment->dtypes.values[i])));
    const struct name_list *dists = &deployment->bench->axes.dists;
    return json_pack("{s:s*, s:o, s:o, s:o, s:b}", "model",
                     deployment->preset ? deployment->preset->name : NULL, "vocab", vocabs, "dtype",
                     dtypes, "rows", dists->count ? list_names(dists) : json_pack("[s]", "usual"),
                     "quick", deployment->is_quick);
}

json_t *describe_profile(const struct tuner *tuner) {
    json_t *rules = json_array();
    for (size_t i = 0; i < tuner->rules.count; i++)
        append_json(&rules, describe_rule(&tuner->rules.rules[i]));
    const struct machine *machine = &tuner->deployment->bench->machine;
    struct build build = this_build();
    char date[16];
    struct tm now;
    strftime(date, sizeof date, "%Y-%m-%d", gmtime_r(&(time_t){time(NULL)}, &now));
    return json_pack("{s:s, s:i, s:{s:s, s:s*, s:s}, s:{s:s, s:s, s:s}, s:o, s:o}", "format",
                     "topkp-profile", "version", TKP_PROFILE_VERSION, "machine", "cpu",
                     tkp_profile_this_cpu().text, "core",
                     machine->core_kind[0] ? machine->core_kind : NULL, "isas", machine->isas,
                     "tuned_by", "topkp", build.version, "compiler", build.compiler, "date", date,
                     "tuned_for", describe_deployment(tuner->deployment), "rules", rules);
}

/* One line for each member and each rule, so that a profile reads and diffs as a table. */
bool write_profile(const char *path, json_t *profile, struct failure *failure) {
    struct output output;
    if (!output_open(&output, path, 0, failure))
        return false;
    const size_t flags = JSON_ENCODE_ANY | JSON_REAL_PRECISION(15);
    const char *before = "{";
    const char *key = NULL;
    json_t *value = NULL;
    int status = 0;
    json_object_foreach(profile, key, value) {
        fprintf(output.stream, "%s\n  \"%s\": ", before, key);
        before = ",";
        if (!json_is_array(value))
            status |= json_dumpf(value, output.stream, flags);
        for (size_t i = 0; i < json_array_size(value); i++) {
            fputs(i ? ",\n    " : "[\n    ", output.stream);
            status |= json_dumpf(json_array_get(value, i), output.stream, flags);
            fputs(i + 1 < json_array_size(value) ? "" : "\n  ]", output.stream);
        }
    }
    fputs("\n}\n", output.stream);
    if (status == 0 || ferror(output.stream))
        return output_commit(&output, failure);
    output_discard(&output);
    return fail(failure, "out of memory");
}

bool is_c_identifier(const char *name) {
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == '_')
        length++;
    return length > 0 && !name[length] && !isdigit((unsigned char)name[0]);
}

/* Nothing that could end the comment, continue its line or form a trigraph gets through. */
static void print_in_comment(const char *text, FILE *stream) {
    for (; *text; text++)
        fputc(isalnum((unsigned char)*text) || strchr(" .,:()+-#@", *text) ? *text : '_', stream);
}

static void print_provenance(const json_t *profile, FILE *stream) {
    fputs("/* Rules for tkp_options, written by `topkp tune`.\n * Tuned on: ", stream);
    print_in_comment(text_in(json_object_get(profile, "machine"), "cpu"), stream);
    fputs("\n * Rows:", stream);
    const json_t *rows = json_object_get(json_object_get(profile, "tuned_for"), "rows");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        fputc(' ', stream);
        print_in_comment(json_string_value(json_array_get(rows, i)), stream);
    }
    fputs("\n */\n", stream);
}

static void print_rule(const tkp_rule *rule, FILE *stream) {
    static const char *const dtypes[] = {[TKP_FLOAT32] = "TKP_FLOAT32",
                                         [TKP_FLOAT16] = "TKP_FLOAT16",
                                         [TKP_BFLOAT16] = "TKP_BFLOAT16"};
    fprintf(stream, "    {%s, %s, %zu, %zu, %.15g, %.15g, \"%s\", \"%s\"},\n",
            rule->slot == TKP_SLOT_TOP_K ? "TKP_SLOT_TOP_K" : "TKP_SLOT_TOP_P",
            rule->dtype == TKP_ANY_DTYPE ? "TKP_ANY_DTYPE" : dtypes[rule->dtype], rule->vocab_min,
            rule->vocab_max, rule->low, rule->high, rule->kernel, rule->isa);
}

bool write_header(const char *path, const char *name, const json_t *profile,
                  const struct rule_list *rules, struct failure *failure) {
    struct output output;
    if (!output_open(&output, path, 0, failure))
        return false;
    print_provenance(profile, output.stream);
    fprintf(
        output.stream,
        "#pragma once\n\n#include <topkp.h>\n\nenum { %s_count = %zu };\n\n"
        "/* slot, dtype, vocabulary from and to, k or p from and to, kernel, instruction set */\n"
        "static const tkp_rule %s[%s_count] = {\n",
        name, rules->count, name, name);
    for (size_t i = 0; i < rules->count; i++)
        print_rule(&rules->rules[i], output.stream);
    fputs("};\n", output.stream);
    return output_commit(&output, failure);
}
