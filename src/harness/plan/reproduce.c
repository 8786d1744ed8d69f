#include "harness/analysis/reproduction.h"
#include "harness/data/workload.h"
#include "harness/model/published.h"
#include "harness/plan/plans.h"
#include "harness/util/text.h"

static void add_pair(struct cells *cells, struct cell heap) {
    APPEND(*cells, heap);
    heap.contender = PUBLISHED_BUCKETS;
    APPEND(*cells, heap);
}

/* The published values of k, and smaller ones for the crossover. */
static void add_curve(struct cells *cells, int64_t vocab) {
    struct cell cell = published_cell(PUBLISHED_HEAP);
    cell.vocab = vocab;
    for (cell.k = 8; cell.k < published_curve[0].k; cell.k *= 2)
        add_pair(cells, cell);
    for (size_t i = 0; i < PUBLISHED_POINTS; i++) {
        cell.k = published_curve[i].k;
        add_pair(cells, cell);
    }
}

static void add_other_rows(struct cells *cells) {
    struct names generated = split_text("uniform unit shifted", " ");
    struct dists dists = known_dists();
    FOR_EACH (dist, dists) {
        struct cell cell = published_cell(PUBLISHED_HEAP);
        cell.dist = (*dist)->description.name;
        cell.vocab = (*dist)->vocab ? (*dist)->vocab : cell.vocab;
        cell.k = MIN(cell.k, cell.vocab);
        if ((*dist)->vocab || has_name(generated, cell.dist))
            add_pair(cells, cell);
    }
}

static struct series_list contests(const struct results *results, const void *data) {
    (void)data;
    return published_pairs(results);
}

void add_published_doubt(struct doubts *doubts, const struct results *results, const void *data) {
    (void)data;
    struct published_check check = check_published(results);
    if (check.headline && check.verdict == PUBLISHED_UNCLEAR)
        add_doubt(doubts, check.headline->heap, check.headline->challenger);
}

void plan_reproduction(struct plan *plan, bool is_quick) {
    struct cells cells = {0};
    for (size_t i = 0; i < REPRODUCED_VOCABS; i++)
        add_curve(&cells, reproduced_vocabs[i]);
    add_other_rows(&cells);
    /* Filling the records, the selection, a softmax, top-p and the draw. */
    struct cell whole_step = usual_cell(JOB_CHAIN);
    struct cell headline = published_cell(PUBLISHED_HEAP);
    cell_copy_axes(&whole_step, &headline,
                   axes_with_role(ROLE_ROWS) | AXIS_BIT(contender) | AXIS_BIT(k));
    add_pair(&cells, whole_step);
    for (size_t i = 0; tkp_kernel_name(i); i++)
        APPEND(cells, published_cell(tkp_kernel_name(i)));
    *plan = (struct plan){supported_cells(cells),
                          {.effort = {.repetitions = is_quick ? 7 : 15,
                                      .seconds = is_quick ? 0.0015 : 0.005,
                                      .all_rows = !is_quick},
                           .contests = contests,
                           .add_doubts = add_published_doubt,
                           .new_values = 4,
                           .patience = 0.2}};
}
