#include "harness/analysis/pairs.h"

#include "harness/model/parse.h"

/* A contender as the question names it. */
struct side {
    struct cell cell;
    axis_set open; /* the settings that it leaves to the study */
};

static bool read_side(const char *title, struct side *side) {
    struct failure ignored;
    axis_set carried = 0;
    *side = (struct side){usual_cell(JOB_TOP_K), 0};
    bool ok = *title && parse_contender(title, &side->cell, &carried, &ignored);
    side->open = setting_axes() & axes_that_apply(&side->cell) & ~carried;
    return ok;
}

static bool is_on_side(const struct line *line, const struct side *side) {
    return order_cells(&line->cell, &side->cell, axes_with_role(ROLE_CONTENDER) & ~side->open) == 0;
}

static void add_pairs(struct series_list *pairs, const struct series *series,
                      const struct line *first, const struct side sides[2]) {
    FOR_EACH (second, series->lines) {
        if (second == first || !is_on_side(second, &sides[1]) ||
            order_cells(&first->cell, &second->cell, sides[0].open & sides[1].open) != 0)
            continue;
        struct series pair = pair_series(series, first, second);
        cell_copy_axes(&pair.task, &first->cell, sides[0].open);
        cell_copy_axes(&pair.task, &second->cell, sides[1].open);
        if (pair.values.count > 0)
            APPEND(*pairs, pair);
    }
}

struct series_list pairs_in_question(const struct results *results) {
    struct series_list pairs = {0};
    struct side sides[2];
    if (!read_side(results->question.first, &sides[0]) ||
        !read_side(results->question.second, &sides[1]))
        return pairs;
    struct series_list all = collect_series(results, 0);
    FOR_EACH (series, all)
        FOR_EACH (first, series->lines)
            if (series->axis && is_on_side(first, &sides[0]))
                add_pairs(&pairs, series, first, sides);
    return pairs;
}

struct series pair_named(const struct series *series, const char *first, const char *second) {
    const struct line *lines[] = {find_line(series, first), find_line(series, second)};
    return lines[0] && lines[1] ? pair_series(series, lines[0], lines[1])
                                : (struct series){.task = series->task, .axis = series->axis};
}
