#include "harness/render/profile.h"

#include "harness/render/json.h"
#include "harness/render/wording.h"
#include "harness/util/output.h"

#include <topkp_profile.h>

const char *rule_dtype(const tkp_rule *rule) {
    return rule->dtype == TKP_ANY_DTYPE ? NULL : axes[AXIS_dtype].choices[rule->dtype];
}

static json_t *rule_to_json(const tkp_rule *rule) {
    const struct axis *axis = rule_axis(rule);
    return json_pack("{ss* s[oo] s[oo] ss ss*}", "dtype", rule_dtype(rule), "vocab",
                     count_to_json(rule->vocab_min), count_to_json(rule->vocab_max), axis->key,
                     number_to_json(axis, rule->low), number_to_json(axis, rule->high), "kernel",
                     rule->kernel, "isa", rule->isa);
}

static json_t *threshold_to_json(const struct crossing *crossing) {
    const struct cell *task = &crossing->below->cell;
    const struct axis *axis = series_axis(task);
    return merged(merged(axes_to_json(task, AXIS_BIT(vocab) | AXIS_BIT(dtype)),
                         json_pack("{ss}", "axis", axis->key)),
                  crossing_to_json(axis, crossing));
}

static struct names tuned_rows(const struct deployment *deployment) {
    return deployment->rows.count ? deployment->rows : split_text("usual", " ");
}

static json_t *deployment_to_json(const struct deployment *deployment) {
    struct names rows = tuned_rows(deployment);
    return json_pack(
        "{ss* so so so sb ss}", "model", deployment->model, "vocab",
        JSON_ARRAY_OF(vocab, deployment->vocabs, value_to_json(&axes[AXIS_vocab], *vocab)), "dtype",
        JSON_ARRAY_OF(dtype, deployment->dtypes, value_to_json(&axes[AXIS_dtype], *dtype)), "rows",
        JSON_ARRAY_OF(name, rows, json_string(*name)), "quick", deployment->is_quick, "cache",
        cache_state_names[deployment->cache]);
}

json_t *profile_to_json(const struct tuning *tuning) {
    const struct results *results = tuning->results;
    const struct machine *machine = &results->machine;
    return json_pack("{ss si s{ss ss* ss} s{ss ss ss} so so so so}", "format", "topkp-profile",
                     "version", TKP_PROFILE_VERSION, "machine", "cpu", tkp_profile_this_cpu().text,
                     "core", *machine->core_kind ? machine->core_kind : NULL, "isas", machine->isas,
                     "tuned_by", "topkp", results->build.version, "compiler",
                     results->build.compiler, "date", format_text("%.10s", results->date),
                     "tuned_for", deployment_to_json(&tuning->deployment), "steadiness",
                     steadiness_to_json(&tuning->steadiness), "rules",
                     JSON_ARRAY_OF(rule, tuning->rules, rule_to_json(rule)), "thresholds",
                     JSON_ARRAY_OF(crossing, tuning->crossings, threshold_to_json(crossing)));
}

static const char *on_one_line(const json_t *value) {
    return keep(json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)));
}

/* One line for each member and each rule, so that a profile reads and diffs as a table. */
bool write_profile(const char *path, const struct tuning *tuning, struct failure *failure) {
    json_t *profile = profile_to_json(tuning);
    if (!profile)
        out_of_memory();
    struct names members = {0};
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (profile, key, value) {
        struct names items = {0};
        for (size_t i = 0; i < json_array_size(value); i++)
            APPEND(items, on_one_line(json_array_get(value, i)));
        APPEND(members,
               items.count ? format_text("\"%s\": [\n    %s\n  ]", key, join_text(",\n    ", items))
                           : format_text("\"%s\": %s", key, on_one_line(value)));
    }
    json_decref(profile);
    struct output output;
    if (!output_open(&output, path, 0, failure))
        return false;
    fprintf(output.stream, "{\n  %s\n}\n", join_text(",\n  ", members));
    return output_commit(&output, failure);
}

/* Nothing that could end the comment, continue its line or form a trigraph gets through. */
static const char *in_comment(const char *text) {
    return g_strcanon(format_text("%s", text),
                      G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS " .,:()+-#@%", '_');
}

static void print_rule(const tkp_rule *rule, FILE *stream) {
    const char *dtype = keep(g_ascii_strup(rule_dtype(rule) ? rule_dtype(rule) : "any_dtype", -1));
    fprintf(stream, "    {%s, TKP_%s, %zu, %zu, %.15g, %.15g, \"%s\", \"%s\"},\n",
            rule->slot == TKP_SLOT_TOP_K ? "TKP_SLOT_TOP_K" : "TKP_SLOT_TOP_P", dtype,
            rule->vocab_min, rule->vocab_max, rule->low, rule->high, rule->kernel, rule->isa);
}

bool write_rules_header(const char *path, const char *name, const struct tuning *tuning,
                        struct failure *failure) {
    struct output output;
    if (!output_open(&output, path, 0, failure))
        return false;
    fprintf(output.stream,
            "/* Rules for tkp_options, written by `topkp tune`.\n"
            " * Tuned on: %s\n * Rows: %s\n * Cache: %s\n * %s\n */\n",
            in_comment(tkp_profile_this_cpu().text),
            in_comment(join_text(" ", tuned_rows(&tuning->deployment))),
            cache_state_names[tuning->deployment.cache], steadiness_text(&tuning->steadiness));
    fprintf(
        output.stream,
        "#pragma once\n\n#include <topkp.h>\n\nenum { %s_count = %zu };\n\n"
        "/* slot, dtype, vocabulary from and to, k or p from and to, kernel, instruction set */\n"
        "static const tkp_rule %s[%s_count] = {\n",
        name, tuning->rules.count, name, name);
    FOR_EACH (rule, tuning->rules)
        print_rule(rule, output.stream);
    fputs("};\n", output.stream);
    return output_commit(&output, failure);
}

/* The keywords of C and C++, what compilers predefine, and what topkp.h declares or includes. */
static const char taken_names[] =
    "^(alignas|alignof|and|and_eq|asm|auto|bitand|bitor|bool|break|case|catch|char|class|compl|"
    "concept|const|const(eval|expr|init)|continue|co_(await|return|yield)|decltype|default|delete|"
    "do|double|else|enum|explicit|export|extern|false|float|for|friend|goto|if|inline|int|long|"
    "mutable|namespace|new|noexcept|not|not_eq|nullptr|operator|or|or_eq|private|protected|public|"
    "register|requires|restrict|return|short|signed|sizeof|static|static_assert|struct|switch|"
    "template|this|thread_local|throw|true|try|typedef|typeid|typename|typeof|typeof_unqual|union|"
    "unsigned|using|virtual|void|volatile|while|xor|xor_eq|(const|dynamic|reinterpret|static)_cast|"
    "_[A-Z_].*|main|std|linux|unix|NULL|offsetof|"
    "(u?int.*|size|ptrdiff|max_align|nullptr|w?char[0-9]*)_t|"
    "(U?INT.*|SIZE|PTRDIFF|SIG_ATOMIC|WCHAR|WINT)_(MIN|MAX|WIDTH)|"
    "TOPKP_H|TKP_(?!.*RULES$).*|tkp_(?!.*rules$).*)$";

bool check_array_name(const char *name, struct failure *failure) {
    if (!g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_]*\\z", name, G_REGEX_RAW, 0))
        return fail_usage(failure, "--name: '%s' is not a C identifier", printable(name));
    return !g_regex_match_simple(taken_names, name, G_REGEX_RAW, 0) ||
           fail_usage(failure, "--name: '%s' is reserved by C, C++ or topkp.h; choose another",
                      name);
}
