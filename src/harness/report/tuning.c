/* Words the result of `topkp tune`. */
#include "harness/report/wording.h"

#include <string.h>

static void add_range_cell(struct document *document, const char *prefix, const json_t *range) {
    add_cell(document, "%s%s–%s", prefix,
             value_text(json_number_value(json_array_get(range, 0))).text,
             value_text(json_number_value(json_array_get(range, 1))).text);
}

static void add_rules(struct document *document, const json_t *profile) {
    add_heading(document, "rules", "Rules (the first that matches wins)");
    add_table(document, "lllll", "vocabulary|dtype|range|kernel|instruction set");
    foreach (rule, profile, "rules") {
        bool is_top_k = json_object_get(rule, "k") != NULL;
        add_range_cell(document, "", json_object_get(rule, "vocab"));
        add_cell(document, "%s", *text_in(rule, "dtype") ? text_in(rule, "dtype") : "any");
        add_range_cell(document, is_top_k ? "k " : "p ",
                       json_object_get(rule, is_top_k ? "k" : "p"));
        add_cell(document, "%s", text_in(rule, "kernel"));
        add_cell(document, "%s", text_in(rule, "isa"));
    }
}

static void add_checks(struct document *document, const json_t *result) {
    add_heading(document, "checks", "Check on rows and values that were not measured");
    add_table(document, "rlllrrlrr",
              "vocabulary|dtype|at|kernel|time|loss|to|over defaults|over llama.cpp's rule");
    foreach (check, result, "checks") {
        add_cell(document, "%s", value_in(check, "vocab").text);
        add_cell(document, "%s", text_in(check, "dtype"));
        add_place_cell(document, text_in(check, "axis"), check);
        add_cell(document, "%s", text_in(check, "kernel"));
        add_cell(document, "%s", time_text(number_in(check, "time")).text);
        add_cell(document, "%s", percent_text(number_in(check, "loss")).text);
        if (strcmp(text_in(check, "best_isa"), text_in(check, "isa")) != 0)
            add_cell(document, "%s:%s", text_in(check, "best_kernel"), text_in(check, "best_isa"));
        else
            add_cell(document, "%s",
                     number_in(check, "loss") > 0 ? text_in(check, "best_kernel") : "");
        add_cell(document, "%s", ratio_in(check, "gain_over_defaults").text);
        add_cell(document, "%s", ratio_in(check, "gain_over_llama").text);
    }
}

static void add_summary(struct document *document, const json_t *summary) {
    add_text(document,
             "Against the fastest kernel for each, the profile loses %s on average and %s at "
             "worst. A rule cannot see the kind of row, so those are over the mix; on a single "
             "kind it loses %s at worst.",
             percent_text(number_in(summary, "mean_loss")).text,
             percent_text(number_in(summary, "worst_loss")).text,
             percent_text(number_in(summary, "worst_loss_on_one_kind")).text);
    if (number_in(summary, "gain_over_defaults") > 0)
        add_text(document,
                 "It runs at %s the speed of the built-in rules, which lose %s on average.",
                 ratio_in(summary, "gain_over_defaults").text,
                 percent_text(number_in(summary, "defaults_mean_loss")).text);
    if (number_in(summary, "gain_over_llama") > 0)
        add_text(document,
                 "Its top-k runs at %s the speed of llama.cpp's rule (partial_sort up to k = 128, "
                 "then bucket128).",
                 ratio_in(summary, "gain_over_llama").text);
}

static void add_noise(struct document *document, const json_t *noise) {
    if (flag_in(noise, "is_noisy"))
        add_text(document,
                 "This machine is noisy, and measuring again did not help: %.0f of %.0f close "
                 "races stayed unsteady. Thresholds may be off; tune again when it is idle, or "
                 "pick another core with --cpu.",
                 number_in(noise, "still_noisy"), number_in(noise, "races"));
    else if (number_in(noise, "measured_again") > 0)
        add_text(document,
                 "Noise: %.0f of %.0f close races were measured again; %.0f stayed unsteady.",
                 number_in(noise, "measured_again"), number_in(noise, "races"),
                 number_in(noise, "still_noisy"));
}

void word_tuning(struct document *document, const json_t *result) {
    const json_t *profile = json_object_get(result, "profile");
    const json_t *machine = json_object_get(profile, "machine");
    const char *core = text_in(machine, "core");
    add_heading(document, "title", "Profile for %s%s%s%s", text_in(machine, "cpu"),
                *core ? ", " : "", core, *core ? " core" : "");
    add_rules(document, profile);
    add_checks(document, result);
    add_summary(document, json_object_get(result, "summary"));
    add_noise(document, json_object_get(result, "noise"));
    foreach (fault, result, "wrong")
        add_text(document, "%s gave a wrong answer, so the profile leaves it out. %s: %s",
                 text_in(fault, "kernel"), text_in(fault, "cell"), text_in(fault, "fault"));
}
