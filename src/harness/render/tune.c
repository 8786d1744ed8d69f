/* What `topkp tune` shows. */
#include "harness/model/published.h"
#include "harness/render/json.h"
#include "harness/render/profile.h"
#include "harness/render/wording.h"

#include <math.h>

static const char *dtype_text(const struct cell *cell) { return phrases_of(cell, AXIS_BIT(dtype)); }

/* With its instruction set, unless that is the machine's best. */
static const char *kernel_text(const struct tuning *tuning, const struct line *line) {
    bool is_usual = same_text(cell_isa(&line->cell), best_isa_of(&tuning->results->machine));
    return is_usual ? line->cell.contender
                    : format_text("%s:%s", line->cell.contender, cell_isa(&line->cell));
}

static void add_rules(struct document *document, struct rules rules) {
    add_heading(document, "rules", "Rules (the first that matches wins)");
    add_table(document, "*vocabulary|*dtype|*range|kernel|instruction set");
    FOR_EACH (rule, rules) {
        add_entry(document, "%s", span_text((double)rule->vocab_min, (double)rule->vocab_max));
        add_entry(document, "%s", rule_dtype(rule) ? rule_dtype(rule) : "any");
        add_entry(document, "%s %s", rule_axis(rule)->title, span_text(rule->low, rule->high));
        add_entry(document, "%s", rule->kernel);
        add_entry(document, "%s", rule->isa);
    }
}

static void add_thresholds(struct document *document, const struct tuning *tuning) {
    if (tuning->crossings.count == 0)
        return;
    add_heading(document, "thresholds", "The measured thresholds");
    add_table(document, "*>logits|*dtype|*below|*above|" THRESHOLD_TITLES);
    FOR_EACH (crossing, tuning->crossings) {
        const struct cell *task = &crossing->below->cell;
        add_entry(document, "%s", number_text((double)task->vocab));
        add_entry(document, "%s", dtype_text(task));
        add_entry(document, "%s", kernel_text(tuning, crossing->below));
        add_entry(document, "%s", kernel_text(tuning, crossing->above));
        add_threshold_entries(document, series_axis(task), crossing);
    }
}

static void add_checks(struct document *document, const struct tuning *tuning) {
    add_heading(document, "checks", "Check on rows and values that were not measured");
    add_table(document, "*>logits|*dtype|*at|kernel|>time|>loss|to|>over built-in|>over llama.cpp");
    FOR_EACH (check, tuning->checks) {
        add_entry(document, "%s", number_text((double)check->task.vocab));
        add_entry(document, "%s", dtype_text(&check->task));
        add_entry(document, "%s", place_text(check->axis, check->value));
        add_entry(document, "%s", kernel_text(tuning, check->chosen));
        add_entry(document, "%s", time_text(check->time));
        add_entry(document, "%s", percent_text(check->loss));
        if (check->chosen == check->fastest)
            add_empty_entries(document, 1);
        else
            add_entry(document, "%s%s", verdict_mark(check->verdict),
                      kernel_text(tuning, check->fastest));
        add_entry(document, "%s", ratio_text(check->gain_over_defaults));
        add_entry(document, "%s", ratio_text(check->gain_over_llama));
    }
    if (tuning->worst_loss > 0)
        add_text(document, VERDICT_MARKS_KEY);
}

static void add_summary(struct document *document, const struct tuning *tuning) {
    add_text(document,
             "Against the fastest kernel for each, the profile loses %s on average and %s at "
             "worst. A rule cannot see the kind of row, so those are over the mix; on a single "
             "kind it loses %s at worst.",
             percent_text(tuning->mean_loss), percent_text(tuning->worst_loss),
             percent_text(tuning->worst_loss_on_one_kind));
    if (isfinite(tuning->gain_over_defaults))
        add_text(document,
                 "It runs at %s the speed of the built-in rules, which lose %s on average.",
                 ratio_text(tuning->gain_over_defaults), percent_text(tuning->defaults_mean_loss));
    if (isfinite(tuning->gain_over_llama))
        add_text(document,
                 "Its top-k runs at %s the speed of llama.cpp's rule (" HEAP_KERNEL
                 " up to k = %d, then " BUCKET_KERNEL ").",
                 ratio_text(tuning->gain_over_llama), PUBLISHED_THRESHOLD);
}

void word_tuning(struct document *document, const struct tuning *tuning) {
    const struct machine *machine = &tuning->results->machine;
    add_heading(document, "title", "Profile for %s%s, %s cache", machine->cpu,
                *machine->core_kind ? format_text(", %s core", machine->core_kind) : "",
                cache_state_names[tuning->deployment.cache]);
    add_rules(document, tuning->rules);
    add_thresholds(document, tuning);
    if (tuning->checks.count) {
        add_checks(document, tuning);
        add_summary(document, tuning);
    }
    add_text(document, "%s", steadiness_text(&tuning->steadiness));
    word_faults(document, tuning->results);
}

static json_t *check_to_json(const struct rule_check *check) {
    const struct cell *chosen = &check->chosen->cell;
    const struct cell *fastest = &check->fastest->cell;
    return merged(axes_to_json(&check->task, AXIS_BIT(vocab) | AXIS_BIT(dtype)),
                  json_pack("{ss so ss ss so ss ss so ss so so so so}", "axis", check->axis->key,
                            "value", number_to_json(check->axis, check->value), "kernel",
                            chosen->contender, "isa", cell_isa(chosen), "time",
                            real_to_json(check->time), "best_kernel", fastest->contender,
                            "best_isa", cell_isa(fastest), "loss", real_to_json(check->loss),
                            "verdict", verdict_names[check->verdict], "loss_on_one_kind",
                            real_to_json(check->loss_on_one_kind), "defaults_loss",
                            real_to_json(check->defaults_loss), "gain_over_defaults",
                            real_to_json(check->gain_over_defaults), "gain_over_llama",
                            real_to_json(check->gain_over_llama)));
}

json_t *tuning_to_json(const struct tuning *tuning) {
    json_t *summary =
        json_pack("{so so so so so so so so}", "count", count_to_json(tuning->checks.count),
                  "inconclusive", count_to_json(tuning->inconclusive), "mean_loss",
                  real_to_json(tuning->mean_loss), "worst_loss", real_to_json(tuning->worst_loss),
                  "worst_loss_on_one_kind", real_to_json(tuning->worst_loss_on_one_kind),
                  "defaults_mean_loss", real_to_json(tuning->defaults_mean_loss),
                  "gain_over_defaults", real_to_json(tuning->gain_over_defaults), "gain_over_llama",
                  real_to_json(tuning->gain_over_llama));
    return json_pack("{so so so s{sb} so so}", "profile", profile_to_json(tuning), "summary",
                     summary, "steadiness", steadiness_to_json(&tuning->steadiness), "noise",
                     "is_noisy", tuning->steadiness.state == MACHINE_NOISY, "wrong",
                     faults_to_json(tuning->results), "checks",
                     JSON_ARRAY_OF(check, tuning->checks, check_to_json(check)));
}
