#include "harness/report/winners.h"

enum { GRID_COLUMNS = 4 };

bool same_but_vocab(const json_t *a, const json_t *b) {
    static const char *const keys[] = {"job", "dist", "setting"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (!json_equal(json_object_get(a, keys[i]), json_object_get(b, keys[i])))
            return false;
    return true;
}

const json_t *winner_at(const json_t *series, const json_t *point) {
    foreach (winner, series, "winners")
        if (number_in(winner, "value") == number_in(point, "value"))
            return winner;
    return NULL;
}

void add_winner_cell(struct document *document, const json_t *winner) {
    if (winner)
        add_cell(document, "%s%s %9s",
                 flag_in(json_object_get(winner, "runner_up"), "tie") ? "≈ " : "",
                 text_in(winner, "kernel"), time_text(number_in(winner, "time")).text);
    else
        add_cell(document, "%s", "");
}

static void add_grid(struct document *document, const json_t *const *columns, size_t count) {
    const json_t *longest = columns[0];
    char alignment[GRID_COLUMNS + 2] = "r";
    for (size_t i = 0; i < count; i++) {
        alignment[i + 1] = 'r';
        if (size_in(columns[i], "winners") > size_in(longest, "winners"))
            longest = columns[i];
    }
    add_heading(document, "grid", "Winners: %s, %s", text_in(longest, "job"),
                rows_text(longest).text);
    add_table(document, alignment, text_in(longest, "axis"));
    for (size_t i = 0; i < count; i++)
        add_cell(document, "%s logits", value_in(columns[i], "vocab").text);
    foreach (point, longest, "winners") {
        add_cell(document, "%s", value_in(point, "value").text);
        for (size_t i = 0; i < count; i++)
            add_winner_cell(document, winner_at(columns[i], point));
    }
}

/* Adds the grids of the main series that are like `first`, unless one of them comes before it. */
static void add_grids_like(struct document *document, const json_t *findings, const json_t *first) {
    const json_t *columns[GRID_COLUMNS];
    size_t count = 0;
    foreach (series, findings, "series") {
        if (!flag_in(series, "is_main") || !same_but_vocab(series, first))
            continue;
        if (count == 0 && series != first)
            return;
        columns[count++ % GRID_COLUMNS] = series;
        if (count % GRID_COLUMNS == 0)
            add_grid(document, columns, GRID_COLUMNS);
    }
    if (count % GRID_COLUMNS != 0)
        add_grid(document, columns, count % GRID_COLUMNS);
}

bool add_winner_grids(struct document *document, const json_t *findings) {
    bool any = false;
    foreach (series, findings, "series") {
        if (flag_in(series, "is_main"))
            add_grids_like(document, findings, series);
        any |= flag_in(series, "is_main");
    }
    if (any)
        add_text(document, WINNER_CELL_KEY);
    return any;
}

static void add_rival_cell(struct document *document, const json_t *rival) {
    if (json_is_object(rival))
        add_cell(document, "%s %s", text_in(rival, "name"),
                 flag_in(rival, "tie") ? "ties" : ratio_in(rival, "ratio").text);
    else
        add_cell(document, "%s", "");
}

static void add_winner_row(struct document *document, const json_t *series, const json_t *winner) {
    add_task_cells(document, series);
    add_place_cell(document, text_in(series, "axis"), winner);
    add_cell(document, "%s", text_in(winner, "kernel"));
    add_cell(document, "%s", time_text(number_in(winner, "time")).text);
    add_rival_cell(document, json_object_get(winner, "runner_up"));
    add_cell(document, "%s", ratio_in(json_object_get(winner, "auto"), "ratio").text);
    add_cell(document, "%s", ratio_in(json_object_get(winner, "partial_sort"), "ratio").text);
    add_cell(document, "%s", ratio_in(winner, "over_limit").text);
}

#define LIST_ALIGNMENT TASK_ALIGNMENT "llrlrrr"
#define LIST_TITLES TASK_TITLES "|at|winner|time|runner-up|auto|partial_sort|over limit"

void add_winner_list(struct document *document, const json_t *findings, bool main_ones) {
    bool any = false;
    bool with_peers = false;
    foreach (series, findings, "series") {
        foreach (winner, series, "winners") {
            any |= flag_in(series, "is_main") == main_ones;
            with_peers |= json_is_object(json_object_get(winner, "peer"));
        }
    }
    if (!any)
        return;
    add_heading(document, main_ones ? "winners" : "others",
                main_ones ? "Winners" : "Other jobs, rows and settings");
    add_text(document, "Times are for one row. A rival's ratio is its time over the winner's. The "
                       "limit is a bare pass over the row.");
    add_table(document, with_peers ? LIST_ALIGNMENT "l" : LIST_ALIGNMENT,
              with_peers ? LIST_TITLES "|best peer" : LIST_TITLES);
    foreach (series, findings, "series") {
        if (flag_in(series, "is_main") != main_ones)
            continue;
        foreach (winner, series, "winners") {
            add_winner_row(document, series, winner);
            if (with_peers)
                add_rival_cell(document, json_object_get(winner, "peer"));
        }
    }
}
