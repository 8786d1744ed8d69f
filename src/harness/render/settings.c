/* Words a study of a contender's settings, for a sweep and for a crossover alike. */
#include "harness/analysis/pairs.h"
#include "harness/render/wording.h"

/* Such as "128 buckets, over -10..10", as far as the line's contender has those axes. */
static const char *settings_of(const struct line *line) {
    return phrases_of(&line->cell, setting_axes() & axes_that_apply(&line->cell));
}

bool has_settings(const struct series *series) {
    FOR_EACH (line, series->lines)
        if (!same_text(line->name, line->cell.contender))
            return true;
    return false;
}

void word_series(struct document *document, const struct results *results,
                 const struct series *series) {
    struct cell usual = usual_cell(series->task.job);
    axis_set unusual = 0;
    FOR_EACH (line, series->lines)
        unusual |= axes_that_differ(&line->cell, &usual) & axes_with_role(ROLE_CONTENDER);
    unusual |= AXIS_BIT(contender);
    add_heading(document, "series", "Median µs a row: %s", task_text(results, &series->task));
    add_table(document, "");
    add_axis_columns(document, unusual);
    FOR_EACH (value, series->values)
        add_column(document, ">", series->axis ? place_text(series->axis, *value) : "time");
    FOR_EACH (line, series->lines) {
        add_axis_entries(document, &line->cell, unusual, axes_that_apply(&line->cell));
        FOR_EACH (value, series->values) {
            struct cell cell = cell_at(series, line, *value);
            add_entry(document, "%s", microseconds_text(results_find(results, &cell)));
        }
    }
}

/* "256 buckets, over -20..40, used after k = 160" */
static const char *setting_text(const struct axis *axis, struct setting setting) {
    const char *text = settings_of(setting.line);

    if (setting.division.count == 1 && setting.division.items[0].line != setting.line)
        return format_text("%s, never used", text);
    if (setting.division.count < 2)
        return text;
    return format_text("%s, used %s %s", text,
                       setting.division.items[0].line == setting.line ? "up to" : "after",
                       place_text(axis, setting.division.items[0].up_to));
}

/* With the threshold that was asked about, if any. */
static const char *baseline_text(const struct results *results, const struct best_setting *found) {
    const struct question *question = &results->question;
    const char *text = settings_of(found->baseline.line);

    if (!*question->first)
        return text;
    return question->against < 0 ? format_text("%s at its best threshold", text)
                                 : format_text("%s with a switch after %s", text,
                                               place_text(found->axis, question->against));
}

static void add_sentence(struct document *document, const struct results *results,
                         const struct best_setting *found) {
    const char *scope = found->series_count > 1
                            ? format_text("Over the %zu tasks together", found->series_count)
                            : format_text("For %s", task_text(results, &found->task));
    const char *contender = found->best.line->cell.contender;
    bool has_asked = *results->question.first && results->question.against >= 0;
    if (found->best.line == found->baseline.line && !has_asked)
        add_text(document, "%s, no setting of %s beats %s.", scope, contender,
                 setting_text(found->axis, found->best));
    else
        add_text(document,
                 "%s, the best setting of %s is %s. On average that is %s as fast as %s (95%% "
                 "interval %s to %s). Verdict: %s.",
                 scope, contender, setting_text(found->axis, found->best),
                 ratio_text(found->speedup.value), baseline_text(results, found),
                 ratio_text(found->speedup.low), ratio_text(found->speedup.high),
                 verdict_names[found->verdict]);
}

void word_best_settings(struct document *document, const struct results *results,
                        struct best_settings best) {
    if (best.count == 0)
        return;
    add_heading(document, "settings", "The best setting");
    FOR_EACH (found, best)
        if (best.count == 1 || found->series_count > 1)
            add_sentence(document, results, found);
    if (best.count == 1)
        return;
    struct names baselines = {0};
    add_table(document, "*task|best setting|>speed-up|>95% interval|verdict");
    FOR_EACH (found, best) {
        if (found->series_count > 1)
            continue;
        add_entry(document, "%s", task_text(results, &found->task));
        add_entry(document, "%s with %s", found->best.line->cell.contender,
                  setting_text(found->axis, found->best));
        add_ratio_entries(document, found->speedup);
        add_entry(document, "%s", verdict_names[found->verdict]);
        add_name(&baselines, baseline_text(results, found));
    }
    add_text(document, "Each speed-up is an average over the range measured, against %s.",
             join_text(", or ", baselines));
}
