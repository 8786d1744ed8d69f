#include "harness/analysis/peers.h"

#include "harness/model/axis.h"
#include "harness/model/published.h"
#include "harness/util/text.h"

#include <math.h>

struct cell peer_cell(const struct cell *ours, const char *peer) {
    struct cell cell = usual_cell(ours->job);
    cell_copy_axes(&cell, ours, axes_with_role(ROLE_ROWS) | axes_with_role(ROLE_TASK));
    cell.contender = peer;
    cell.isa = cell_isa(ours);
    return cell;
}

const char *library_of(const struct description *contender) {
    return same_text(contender->name, HEAP_KERNEL) ? "heap" : contender->group;
}

const struct measurement *fastest_peer(const struct peer_table *table, const struct peer_row *row,
                                       const char *library) {
    struct measurements peers = {0};
    FOR_EACH (peer, row->peers)
        if (same_text(
                library_of(find_description(table->results->contenders, (*peer)->cell.contender)),
                library))
            APPEND(peers, *peer);
    return fastest_measurement(peers);
}

static struct peer_row row_of(const struct results *results, const struct cell *ours) {
    struct cell read = limit_cell(ours, "read");
    struct cell limit = limit_cell(ours, job_limit(ours->job));
    struct peer_row row = {.ours = results_find(results, ours),
                           .read = results_find(results, &read),
                           .limit = results_find(results, &limit),
                           .verdict = VERDICT_INCONCLUSIVE};
    FOR_EACH (contender, results->contenders) {
        struct cell cell = peer_cell(ours, contender->name);
        struct measurement *peer = results_find(results, &cell);
        if (peer && *library_of(contender) && !same_text(contender->name, ours->contender))
            APPEND(row.peers, peer);
    }
    row.over_limit = is_timed(row.ours) ? over_limit(row.ours->median, row.limit) : NAN;
    const struct measurement *fastest = fastest_measurement(row.peers);
    if (is_timed(row.ours) && is_timed(fastest)) {
        row.best_peer = fastest;
        row.speedup = estimate_ratio(row.best_peer->samples, row.ours->samples);
        row.verdict = judge(estimate_ratio(row.ours->samples, row.best_peer->samples));
    }
    return row;
}

struct peer_table compare_with_peers(const struct results *results, struct cells ours) {
    struct peer_table table = {.results = results, .steadiness = steadiness_of(results)};
    FOR_EACH (contender, results->contenders)
        if (*contender->group)
            add_name(&table.libraries, contender->group);
    FOR_EACH (cell, ours)
        APPEND(table.rows, row_of(results, cell));
    return table;
}
