/* Words several sweeps' findings side by side. */
#include "harness/report/wording.h"

static bool same_task(const json_t *a, const json_t *b) {
    static const char *const keys[] = {"job", "vocab", "dist", "setting"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (!json_equal(json_object_get(a, keys[i]), json_object_get(b, keys[i])))
            return false;
    return true;
}

/* NULL if this sweep did not run that task at that value. */
static const json_t *winner_in(const json_t *findings, const json_t *task, const json_t *point) {
    FOR_EACH(series, findings, "series") {
        if (!same_task(series, task))
            continue;
        FOR_EACH(winner, series, "winners")
        if (number_in(winner, "value") == number_in(point, "value"))
            return winner;
    }
    return NULL;
}

static void add_row(struct document *document, const json_t *fleet, const json_t *series,
                    const json_t *point) {
    add_task_cells(document, series);
    add_place_cell(document, text_in(series, "axis"), point);
    FOR_EACH(findings, fleet, "sweeps") {
        const json_t *winner = winner_in(findings, series, point);
        add_cell(document, "%s%s%s", text_in(winner, "kernel"), winner ? " " : "",
                 winner ? time_text(number_in(winner, "time")).text : "");
    }
}

void word_fleet(struct document *document, const json_t *fleet) {
    size_t count = size_in(fleet, "sweeps");
    add_heading(document, "title", "%zu sweeps", count);
    add_table(document, ORIGIN_ALIGNMENT, ORIGIN_TITLES);
    FOR_EACH(findings, fleet, "sweeps")
    add_origin_cells(document, findings);

    add_heading(document, "fleet", "The winner in each, at the first sweep's points");
    char alignment[sizeof TASK_ALIGNMENT + 1 + MAX_SWEEPS] = TASK_ALIGNMENT "l";
    for (size_t i = 0; i < count; i++)
        alignment[sizeof TASK_ALIGNMENT + i] = 'r';
    add_table(document, alignment, TASK_TITLES "|at");
    FOR_EACH(findings, fleet, "sweeps")
    add_cell(document, "%s", text_in(findings, "name"));
    FOR_EACH(series, json_array_get(json_object_get(fleet, "sweeps"), 0), "series") {
        if (!flag_in(series, "is_main"))
            continue;
        FOR_EACH(point, series, "winners")
        add_row(document, fleet, series, point);
    }
}
