/* What `topkp compare` shows. */
#include "harness/render/json.h"
#include "harness/render/views.h"
#include "harness/render/wording.h"

static const char *cell_verdict(const struct cell_change *cell) {
    if (both_timed(cell))
        return verdict_names[cell->change.verdict];
    return cell->after->fault ? "wrong" : "fixed";
}

/* Which build ran it goes without saying. */
static const char *compared_contender(const struct cell_change *change) {
    struct cell cell = change->before->cell;
    cell.library = "";
    return contender_title(&cell);
}

static void add_verdict_entry(struct document *document, const char *verdict,
                              const struct change *change) {
    add_entry(document, "%s%s", verdict, change->is_regression ? ", regression" : "");
}

static void add_origins(struct document *document, const struct comparison *comparison) {
    if (comparison->is_interleaved) {
        add_heading(document, "title", "Two builds side by side");
        if (comparison->cells.count)
            add_text(document, "Before is %s, and after is %s. They took turns in one run on %s.",
                     comparison->cells.items[0].before->cell.library,
                     comparison->cells.items[0].after->cell.library,
                     comparison->before->machine.cpu);
        add_text(document, "%s", steadiness_text(&comparison->steadiness[0]));
        return;
    }
    add_heading(document, "title", "Two sweeps side by side");
    add_table(document, "*|" ORIGIN_TITLES);
    add_entry(document, "before");
    add_origin_entries(document, comparison->before);
    add_entry(document, "after");
    add_origin_entries(document, comparison->after);
    add_text(document, "Before: %s", steadiness_text(&comparison->steadiness[0]));
    add_text(document, "After: %s", steadiness_text(&comparison->steadiness[1]));
}

static void add_contenders(struct document *document, const struct comparison *comparison) {
    if (comparison->contenders.count == 0)
        return;
    add_heading(document, "contenders", "Time after over time before, in the median cell");
    add_table(document, "*contender|>cells|>ratio|>interval|verdict");
    FOR_EACH (each, comparison->contenders) {
        add_entry(document, "%s", each->contender);
        add_entry(document, "%s", number_text((double)each->cells));
        add_ratio_entries(document, each->change.ratio);
        add_verdict_entry(document, verdict_names[each->change.verdict], &each->change);
    }
}

static void add_cell_row(struct document *document, const struct cell_change *change) {
    const struct cell *cell = &change->before->cell;
    add_entry(document, "%s", place_text(series_axis(cell), series_value(cell)));
    add_entry(document, "%s", compared_contender(change));
    add_entry(document, "%s", microseconds_text(change->before));
    add_entry(document, "%s", microseconds_text(change->after));
    if (both_timed(change))
        add_ratio_entries(document, change->change.ratio);
    else
        add_empty_entries(document, 2);
    add_verdict_entry(document, cell_verdict(change), &change->change);
}

static void add_cells(struct document *document, const struct comparison *comparison,
                      bool every_cell) {
    const char *last_task = NULL;
    FOR_EACH (cell, comparison->cells) {
        bool differs = !both_timed(cell) || cell->change.verdict == VERDICT_FASTER ||
                       cell->change.verdict == VERDICT_SLOWER;
        if (!differs && !every_cell)
            continue;
        if (!last_task)
            add_heading(document, "cells", every_cell ? "Every cell" : "Real differences");
        const char *task = task_text(comparison->before, &cell->before->cell);
        if (!last_task || !same_text(task, last_task)) {
            add_text(document, "%s:", task);
            add_table(document, "*at|*contender|>before µs|>after µs|>ratio|>interval|verdict");
        }
        last_task = task;
        add_cell_row(document, cell);
    }
}

static const char *count_text(size_t count) { return number_text((double)count); }

void word_comparison(struct document *document, const struct comparison *comparison,
                     bool every_cell) {
    const size_t *verdicts = comparison->verdicts;
    add_origins(document, comparison);
    add_contenders(document, comparison);
    add_cells(document, comparison, every_cell);
    word_faults(document, comparison->after);
    add_text(document,
             "Cells in both: %s. Faster: %s. Slower: %s. Tie: %s. Inconclusive: %s. A tie is known "
             "to be within 5%%.",
             count_text(comparison->cells.count), count_text(verdicts[VERDICT_FASTER]),
             count_text(verdicts[VERDICT_SLOWER]), count_text(verdicts[VERDICT_TIE]),
             count_text(verdicts[VERDICT_INCONCLUSIVE]));
    if (comparison->noise > 0)
        add_text(document, "Every interval allows %s for the noise between runs.",
                 percent_text(comparison->noise));
    if (comparison->unseen)
        add_text(document,
                 "Intervals wide enough to hide a regression: %s. --all lists every cell.",
                 count_text(comparison->unseen));
    if (comparison->unpaired)
        add_text(document, "Cells in only one of the sweeps: %s.",
                 count_text(comparison->unpaired));
    if (comparison->changed_rows.count)
        add_text(document, "Not compared, since the rows differ under the same name: %s.",
                 join_text(", ", comparison->changed_rows));
}

static json_t *change_to_json(const struct change *change) {
    return json_pack("{so ss sb sb}", "ratio", estimate_to_json(change->ratio), "verdict",
                     verdict_names[change->verdict], "is_regression", change->is_regression,
                     "is_unseen", change->is_unseen);
}

static json_t *median_to_json(const struct measurement *measurement) {
    return is_timed(measurement) ? real_to_json(measurement->median) : json_null();
}

static json_t *cell_change_to_json(const struct results *results,
                                   const struct cell_change *change) {
    const struct cell *cell = &change->before->cell;
    const struct axis *axis = series_axis(cell);
    json_t *times =
        json_pack("{ss ss so so so}", "contender", compared_contender(change), "axis",
                  axis ? axis->key : "", "value", number_to_json(axis, series_value(cell)),
                  "before", median_to_json(change->before), "after", median_to_json(change->after));
    json_t *object =
        merged(merged(task_to_json(results, cell), times), change_to_json(&change->change));
    if (both_timed(change))
        return object;
    return merged(object, json_pack("{sn ss ss?}", "ratio", "verdict", cell_verdict(change),
                                    "fault", change->after->fault));
}

json_t *comparison_to_json(const struct comparison *comparison) {
    json_t *object = json_pack(
        "{so so sb so so so so so so}", "before",
        origin_to_json(comparison->before, &comparison->steadiness[0]), "after",
        origin_to_json(comparison->after, &comparison->steadiness[1]), "is_interleaved",
        comparison->is_interleaved, "noise", real_to_json(comparison->noise), "regressions",
        count_to_json(comparison->regressions), "unseen", count_to_json(comparison->unseen),
        "unpaired", count_to_json(comparison->unpaired), "missing",
        count_to_json(comparison->missing), "changed_rows",
        JSON_ARRAY_OF(name, comparison->changed_rows, json_string(*name)));
    for (size_t i = 0; i < G_N_ELEMENTS(comparison->verdicts); i++)
        json_object_set_new(object, verdict_names[i], count_to_json(comparison->verdicts[i]));
    json_t *contenders = json_object();
    FOR_EACH (each, comparison->contenders)
        json_object_set_new(contenders, each->contender,
                            merged(json_pack("{so}", "cells", count_to_json(each->cells)),
                                   change_to_json(&each->change)));
    return merged(object, json_pack("{so so}", "contenders", contenders, "cells",
                                    JSON_ARRAY_OF(cell, comparison->cells,
                                                  cell_change_to_json(comparison->before, cell))));
}
