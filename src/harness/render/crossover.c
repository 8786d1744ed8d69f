/* What `topkp crossover` shows. */
#include "harness/analysis/pairs.h"
#include "harness/render/json.h"
#include "harness/render/sections.h"
#include "harness/render/wording.h"

/* More answers than this read better as one table. */
enum { MOST_IN_SENTENCES = 2 };

/* NULL if a switch pays, or if neither is known to be the faster. */
static const char *name_throughout(const struct crossover *crossover) {
    bool leads = crossover->overall == VERDICT_FASTER || crossover->overall == VERDICT_SLOWER;
    return !crossover->best && leads
               ? crossover->series.lines.items[crossover->overall == VERDICT_SLOWER].name
               : NULL;
}

static void add_advice(struct document *document, const struct crossover *crossover) {
    const struct series *series = &crossover->series;
    const struct crossing *best = crossover->best;
    const char *first = place_text(series->axis, *series->values.items);
    const char *range = series->values.count == 1 ? format_text("at %s", first)
                                                  : format_text("from %s to %s", first,
                                                                number_text(LAST(series->values)));
    if (best)
        add_text(document,
                 "Use %s up to %s, and %s above. The 95%% interval is %s to %s, and the two tie "
                 "from %s to %s.",
                 best->below->name, place_text(series->axis, best->threshold.value),
                 best->above->name, number_text(best->threshold.low),
                 number_text(best->threshold.high), number_text(best->tie_low),
                 number_text(best->tie_high));
    else if (name_throughout(crossover))
        add_text(document, "%s: use %s %s.",
                 crossover->crossings.count ? "No single switch pays" : "No crossover",
                 name_throughout(crossover), range);
    else if (crossover->overall == VERDICT_TIE)
        add_text(document, "No crossover: the two tie %s.", range);
    else
        add_text(document,
                 "Inconclusive: neither leads %s, but %zu of the %zu points are too unsteady to "
                 "call a tie. More --processes would narrow them.",
                 range, crossover->inconclusive, series->values.count);
}

static void add_price(struct document *document, const struct axis *axis,
                      const struct priced_switch *price) {
    add_text(document,
             "Switching from %s to %s after %s costs %s on average, and %s at worst (%s), over "
             "always using the faster.",
             price->below->name, price->above->name, place_text(axis, price->threshold),
             percent_text(price->loss.mean), percent_text(price->loss.worst),
             place_text(axis, price->loss.worst_at));
}

static void add_crossings(struct document *document, const struct crossover *crossover) {
    add_text(document, "The lead changes %zu times:", crossover->crossings.count);
    add_table(document, "*below|*above|" THRESHOLD_TITLES);
    FOR_EACH (crossing, crossover->crossings) {
        add_entry(document, "%s", crossing->below->name);
        add_entry(document, "%s", crossing->above->name);
        add_threshold_entries(document, crossover->series.axis, crossing);
    }
    if (crossover->best)
        add_price(document, crossover->series.axis, &crossover->best_price);
}

static void add_points(struct document *document, const struct question *question,
                       const struct series *series) {
    const struct line *lines = series->lines.items;
    add_table(document, "");
    add_column(document, "*>", series->axis->title);
    add_column(document, ">", question->first);
    add_column(document, ">", question->second);
    add_columns(document, ">ratio|>95% interval|the first is");
    for (size_t i = 0; i < series->values.count; i++) {
        struct estimate ratio = ratio_at(&lines[0], &lines[1], i);
        add_entry(document, "%s", number_text(series->values.items[i]));
        add_entry(document, "%s", time_text(lines[0].points[i].time.value));
        add_entry(document, "%s", time_text(lines[1].points[i].time.value));
        add_ratio_entries(document, ratio);
        add_entry(document, "%s", verdict_names[judge(ratio)]);
    }
}

static const char *answer_title(const struct study *study, const struct crossover *crossover) {
    struct names parts = {0};
    APPEND(parts, task_text(study->results, &crossover->setting));
    APPEND(parts, phrases_of(&crossover->setting, study->varied & setting_axes()));
    return join_text(", ", parts);
}

static void add_answer(struct document *document, const struct study *study,
                       const struct crossover *crossover) {
    add_heading(document, "study", "%s", answer_title(study, crossover));
    add_advice(document, crossover);
    if (crossover->crossings.count > 1)
        add_crossings(document, crossover);
    if (crossover->against)
        add_price(document, crossover->series.axis, crossover->against);
}

void word_points(struct document *document, const struct study *study) {
    FOR_EACH (crossover, study->crossovers) {
        add_heading(document, "series", "Times: %s", answer_title(study, crossover));
        add_points(document, &study->results->question, &crossover->series);
    }
}

/* The threshold's entry where there is none. */
static const char *no_switch_text(const struct crossover *crossover) {
    if (!name_throughout(crossover))
        return verdict_names[crossover->overall];
    return crossover->overall == VERDICT_FASTER ? "never" : "at once";
}

static void add_answer_row(struct document *document, const struct study *study,
                           const struct crossover *crossover) {
    add_axis_entries(document, &crossover->setting, study->varied, study->varied);
    const struct crossing *best = crossover->best;
    if (best) {
        add_threshold_entries(document, crossover->series.axis, best);
    } else {
        add_entry(document, "%s", no_switch_text(crossover));
        add_empty_entries(document, 2);
    }
    bool is_reversed = best && best->below != crossover->series.lines.items;
    add_entry(document, "%s", is_reversed ? "the other way round" : "");
    add_entry(document, "%s",
              crossover->against ? percent_text(crossover->against->loss.mean) : "");
}

static void add_answer_table(struct document *document, const struct study *study) {
    const struct question *question = &study->results->question;
    const struct crossover *first = study->crossovers.items;
    const struct axis *along = first->series.axis;
    const axis_set fixed = task_axes(&first->setting) & ~study->varied;
    const axis_set always_named = AXIS_BIT(vocab) | AXIS_BIT(dist);
    struct names common = {0};
    APPEND(common, fixed & AXIS_BIT(job) ? job_title(first->setting.job) : "");
    APPEND(common, phrases_of(&first->setting, fixed & always_named));
    APPEND(common, unusual_phrases(&first->setting, fixed & ~always_named & ~AXIS_BIT(job),
                                   best_isa_of(&study->results->machine)));
    add_heading(document, "study", "Thresholds: %s", join_text(", ", common));
    add_text(document, "Where to switch from %s to %s:", question->first, question->second);
    add_table(document, "");
    add_axis_columns(document, study->varied);
    add_columns(document, THRESHOLD_TITLES "|order");
    add_column(document, ">", format_text("cost of %s", place_text(along, question->against)));
    FOR_EACH (crossover, study->crossovers)
        add_answer_row(document, study, crossover);
    if (first->against)
        add_text(document, "The cost is the average time lost by switching there, over always "
                           "using the faster.");
}

void word_answers(struct document *document, const struct study *study) {
    if (study->crossovers.count > MOST_IN_SENTENCES)
        add_answer_table(document, study);
    else
        FOR_EACH (crossover, study->crossovers)
            add_answer(document, study, crossover);
    word_best_settings(document, study->results, study->best_settings);
}

void word_study(struct document *document, const struct study *study, bool with_points) {
    const struct results *results = study->results;
    add_heading(document, "title", "%s against %s", results->question.first,
                results->question.second);
    add_text(document, "Measured in at least %zu fresh processes a point, on %s. %s",
             study->processes, results->machine.cpu, steadiness_text(&study->steadiness));
    if (with_points)
        word_points(document, study);
    word_answers(document, study);
}

static json_t *price_to_json(const struct axis *axis, const struct priced_switch *price) {
    if (!price)
        return json_null();
    return json_pack("{so ss ss so so so}", "threshold", number_to_json(axis, price->threshold),
                     "below", price->below->name, "above", price->above->name, "mean_loss",
                     real_to_json(price->loss.mean), "worst_loss", real_to_json(price->loss.worst),
                     "worst_at", number_to_json(axis, price->loss.worst_at));
}

static json_t *point_to_json(const struct series *series, size_t index) {
    const struct line *lines = series->lines.items;
    struct estimate ratio = ratio_at(&lines[0], &lines[1], index);
    return json_pack("{so sf sf so ss}", "value",
                     number_to_json(series->axis, series->values.items[index]), "first",
                     lines[0].points[index].time.value, "second", lines[1].points[index].time.value,
                     "ratio", estimate_to_json(ratio), "verdict", verdict_names[judge(ratio)]);
}

static json_t *crossover_to_json(const struct study *study, const struct crossover *crossover) {
    const struct series *series = &crossover->series;
    const struct axis *axis = series->axis;
    json_t *task = merged(task_to_json(study->results, &crossover->setting),
                          axes_to_json(&crossover->setting, study->varied & setting_axes()));
    json_t *best = crossover->best ? merged(crossing_to_json(axis, crossover->best),
                                            price_to_json(axis, &crossover->best_price))
                                   : json_null();
    return merged(
        task,
        json_pack("{so ss? ss? so so so}", "crossover", best, "throughout",
                  name_throughout(crossover), "verdict",
                  crossover->best ? NULL : verdict_names[crossover->overall], "against",
                  price_to_json(axis, crossover->against), "crossings",
                  JSON_ARRAY_OF(crossing, crossover->crossings, crossing_to_json(axis, crossing)),
                  "points",
                  JSON_ARRAY_OF(value, series->values,
                                point_to_json(series, (size_t)(value - series->values.items)))));
}

json_t *study_to_json(const struct study *study) {
    const struct results *results = study->results;
    json_t *varied = json_array();
    FOR_EACH_AXIS_IN (axis, study->varied)
        json_array_append_new(varied, json_string(axis->key));
    json_t *question = json_pack(
        "{ss ss ss so so}", "first", results->question.first, "second", results->question.second,
        "axis", study->crossovers.count ? study->crossovers.items[0].series.axis->key : "",
        "processes", count_to_json(study->processes), "varied", varied);
    /* "duels" is the released name of the answers. */
    return merged(merged(question, setup_to_json(results, &study->steadiness)),
                  json_pack("{so so}", "duels",
                            JSON_ARRAY_OF(each, study->crossovers, crossover_to_json(study, each)),
                            "best_settings", best_settings_to_json(results, study->best_settings)));
}
