#include "harness/analysis/comparison.h"
#include "harness/measure/contender.h"
#include "harness/plan/plans.h"

/* Among a dozen cells one may look slower by chance, so a regression must last through more rounds.
 */
enum { ROUNDS_TO_CONFIRM = 36 };

/* Until each interval is wholly on one side of the tolerance. */
static void add_doubts(struct doubts *doubts, const struct results *results, const void *data) {
    const struct library_pair *pair = data;
    struct comparison comparison =
        compare_libraries(results, pair->before, pair->after, pair->tolerance);
    FOR_EACH (cell, comparison.cells)
        if (both_timed(cell) && cell->change.ratio.high > 1 + pair->tolerance &&
            (!cell->change.is_regression || cell->after->samples.count < ROUNDS_TO_CONFIRM))
            add_doubt(doubts, cell->before, cell->after);
}

bool plan_library_comparison(struct plan *plan, const struct grid *given,
                             const struct library_pair *pair, struct failure *failure) {
    struct cells cells = {0};
    if (!headline_cells(&cells, given, failure))
        return false;
    *plan =
        (struct plan){.search = {.effort = {.repetitions = 12, .seconds = 0.002, .all_rows = true},
                                 .add_doubts = add_doubts,
                                 .data = pair,
                                 .patience = 10}};
    FOR_EACH (cell, cells) {
        struct cell sides[] = {*cell, *cell};
        sides[0].library = pair->before;
        sides[1].library = pair->after;
        if (find_contender(cell->contender)->kind != CONTENDER_KERNEL)
            return fail_usage(failure, "--kernel: %s is no part of the library", cell->contender);
        /* What only the first can do stays in, and so shows as missing. */
        for (size_t side = 0; side < 2 && cell_is_supported(&sides[side]); side++)
            APPEND(plan->cells, sides[side]);
    }
    return check_plan(plan->cells, given, failure);
}
