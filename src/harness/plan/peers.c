#include "harness/analysis/peers.h"
#include "harness/measure/contender.h"
#include "harness/plan/plans.h"
#include "harness/util/text.h"

static const struct grid_text headline_jobs[] = {
    {{[AXIS_job] = "top_k", [AXIS_k] = "1,40,128,1000,8000,32000"}},
    {{[AXIS_job] = "chain,request"}},
    {{[AXIS_job] = "top_p", [AXIS_dist] = "confident,flat"}},
    {{[AXIS_job] = "min_p,draw,apply,softmax,cumsum"}},
};

bool headline_cells(struct cells *cells, const struct grid *given, struct failure *failure) {
    struct cells all = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(headline_jobs); i++)
        if (!add_cells(&all, &headline_jobs[i], given, failure))
            return false;
    *cells = supported_cells(all);
    return check_plan(*cells, given, failure);
}

static bool is_worth_timing(const struct contender *peer, const struct cell *cell) {
    const char *name = peer->description.name;
    /* A sort of the whole row costs the table seconds and cannot win a small selection. */
    if (same_text(name, "std_sort") || same_text(name, "hwy_sort"))
        return cell->k == 0 || cell->k >= cell->vocab / 8;
    /* Our heap stands in for an engine's own, which only selects. */
    return peer->kind != CONTENDER_KERNEL || job_is_in(cell->job, JOB(TOP_K) | JOB(CHAIN));
}

static void add_doubts(struct doubts *doubts, const struct results *results, const void *ours) {
    struct peer_table table = compare_with_peers(results, *(const struct cells *)ours);
    FOR_EACH (row, table.rows)
        if (row->best_peer && row->verdict == VERDICT_INCONCLUSIVE)
            add_doubt(doubts, row->ours, row->best_peer);
}

void plan_peers(struct plan *plan, const struct cells *ours, bool is_quick) {
    *plan = (struct plan){.search = {.effort = {.repetitions = is_quick ? 6 : 11,
                                                .seconds = is_quick ? 0.003 : 0.008},
                                     .add_doubts = add_doubts,
                                     .data = ours,
                                     .patience = 0.5}};
    FOR_EACH (cell, *ours)
        APPEND(plan->cells, *cell);
    add_limit_cells(&plan->cells);
    struct contenders contenders = known_contenders();
    FOR_EACH (peer, contenders) {
        FOR_EACH (cell, *ours) {
            struct cell theirs = peer_cell(cell, (*peer)->description.name);
            if (*library_of(&(*peer)->description) && is_worth_timing(*peer, &theirs) &&
                cell_is_supported(&theirs))
                APPEND(plan->cells, theirs);
        }
    }
}
