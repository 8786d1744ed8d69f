/* Words several sweeps' findings side by side. */
#include "harness/report/winners.h"

/* NULL if this sweep did not run that task at that value. */
static const json_t *winner_in(const json_t *findings, const json_t *task, const json_t *point) {
    foreach (series, findings, "series")
        if (same_but_vocab(series, task) && number_in(series, "vocab") == number_in(task, "vocab"))
            return winner_at(series, point);
    return NULL;
}

static void add_row(struct document *document, const json_t *fleet, const json_t *series,
                    const json_t *point) {
    add_task_cells(document, series);
    add_place_cell(document, text_in(series, "axis"), point);
    foreach (findings, fleet, "sweeps")
        add_winner_cell(document, winner_in(findings, series, point));
}

void word_fleet(struct document *document, const json_t *fleet) {
    size_t count = size_in(fleet, "sweeps");
    add_heading(document, "title", "%zu sweeps", count);
    add_table(document, ORIGIN_ALIGNMENT, ORIGIN_TITLES);
    foreach (findings, fleet, "sweeps")
        add_origin_cells(document, findings);

    add_heading(document, "fleet", "The winner in each, at the first sweep's points");
    char alignment[sizeof TASK_ALIGNMENT + 1 + MAX_SWEEPS] = TASK_ALIGNMENT "l";
    for (size_t i = 0; i < count; i++)
        alignment[sizeof TASK_ALIGNMENT + i] = 'r';
    add_table(document, alignment, TASK_TITLES "|at");
    foreach (findings, fleet, "sweeps")
        add_cell(document, "%s", text_in(findings, "name"));
    foreach (series, json_array_get(json_object_get(fleet, "sweeps"), 0), "series") {
        if (!flag_in(series, "is_main"))
            continue;
        foreach (point, series, "winners")
            add_row(document, fleet, series, point);
    }
    add_text(document, WINNER_CELL_KEY);
}
