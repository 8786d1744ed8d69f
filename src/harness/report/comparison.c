/* Words the result of `topkp compare`. */
#include "harness/report/wording.h"

#include <string.h>

static void add_origins(struct document *document, const json_t *result) {
    static const char *const sides[] = {"before", "after"};
    add_table(document, "l" ORIGIN_ALIGNMENT, "|" ORIGIN_TITLES);
    for (size_t i = 0; i < 2; i++) {
        add_cell(document, "%s", sides[i]);
        add_origin_cells(document, json_object_get(result, sides[i]));
    }
}

static void add_change_cells(struct document *document, const json_t *change) {
    const char *verdict = text_in(change, "verdict");
    add_ratio_cells(document, json_object_get(change, "ratio"));
    add_cell(document, "%s%s", strcmp(verdict, "same") == 0 ? "" : verdict,
             flag_in(change, "is_regression") ? ", regression" : "");
}

static void add_contenders(struct document *document, json_t *contenders) {
    add_heading(document, "contenders", "Time after over time before, in the median cell");
    add_table(document, "lrrrl", "contender|cells|ratio|interval|");
    const char *name = NULL;
    json_t *typical = NULL;
    json_object_foreach(contenders, name, typical) {
        add_cell(document, "%s", name);
        add_cell(document, "%.0f", number_in(typical, "cells"));
        add_change_cells(document, typical);
    }
}

static void add_time_cell(struct document *document, const json_t *cell, const char *key) {
    add_cell(document, "%s", number_in(cell, key) > 0 ? time_text(number_in(cell, key)).text : "");
}

static void add_cells(struct document *document, const json_t *result, bool with_ties) {
    bool has_table = false;
    foreach (cell, result, "cells") {
        if (strcmp(text_in(cell, "verdict"), "same") == 0 && !with_ties)
            continue;
        if (!has_table) {
            add_heading(document, "cells", with_ties ? "Every cell" : "Real differences");
            add_table(document, TASK_ALIGNMENT "llrrrrl",
                      TASK_TITLES "|at|contender|before|after|ratio|interval|");
            has_table = true;
        }
        add_task_cells(document, cell);
        add_place_cell(document, text_in(cell, "axis"), cell);
        add_cell(document, "%s", text_in(cell, "contender"));
        add_time_cell(document, cell, "before");
        add_time_cell(document, cell, "after");
        add_change_cells(document, cell);
    }
}

void word_comparison(struct document *document, const json_t *result, bool with_ties) {
    add_heading(document, "title", "Two sweeps side by side");
    add_origins(document, result);
    add_contenders(document, json_object_get(result, "contenders"));
    add_cells(document, result, with_ties);
    add_text(
        document,
        "Cells in both: %s. Really faster: %s. Really slower: %s. Their intervals allow at least "
        "%s for the noise between runs, and a difference under 5%% is a tie.",
        count_text((double)size_in(result, "cells")).text,
        count_text(number_in(result, "faster")).text, count_text(number_in(result, "slower")).text,
        percent_text(number_in(result, "noise")).text);
    if (number_in(result, "unpaired") > 0)
        add_text(document, "Cells in only one of the sweeps: %s.",
                 count_text(number_in(result, "unpaired")).text);
}
