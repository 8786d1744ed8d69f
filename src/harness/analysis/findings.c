#include "harness/analysis/findings.h"

#include "harness/analysis/scale.h"
#include "harness/model/published.h"
#include "harness/util/quantiles.h"
#include "harness/util/text.h"

#include <math.h>
#include <stdlib.h>

static bool is_auto(const struct line *line) { return same_text(line->cell.contender, "auto"); }

static bool is_forced_kernel(const struct line *line, const void *unused) {
    (void)unused;
    return line->kind == CONTENDER_KERNEL && !is_auto(line);
}

static bool is_peer(const struct line *line, const void *unused) {
    (void)unused;
    return line->kind == CONTENDER_PEER;
}

/* Who can win in a series. */
struct eligible {
    bool takes_auto;
    const struct line *left_out; /* or NULL */
};

static struct eligible eligible_in(const struct series *series) {
    FOR_EACH (line, series->lines)
        if (is_forced_kernel(line, NULL))
            return (struct eligible){.takes_auto = false};
    return (struct eligible){.takes_auto = true};
}

static bool competes(const struct line *line, const void *data) {
    const struct eligible *eligible = data;
    return line != eligible->left_out &&
           (line->kind == CONTENDER_PLUGIN || is_forced_kernel(line, NULL) ||
            (line->kind == CONTENDER_KERNEL && eligible->takes_auto));
}

static struct series competitors_in(const struct series *series) {
    struct eligible eligible = eligible_in(series);
    return narrow_series(series, competes, &eligible);
}

struct series_list competing_series(const struct results *results) {
    struct series_list all = collect_series(results, 0);
    FOR_EACH (series, all)
        *series = competitors_in(series);
    return all;
}

static struct rival set_beside(const struct line *line, const struct line *winner, size_t index) {
    if (!has_point(line, index))
        return (struct rival){0};
    struct estimate ratio =
        line == winner ? (struct estimate){1, 1, 1} : ratio_at(line, winner, index);
    return (struct rival){line, ratio, judge(ratio)};
}

static void add_winners(struct series_findings *found) {
    const struct series *series = &found->series;
    const struct line *automatic = find_line(series, "auto");
    const struct line *heap = find_line(series, HEAP_KERNEL);
    const struct eligible all = eligible_in(series);
    for (size_t i = 0; i < series->values.count; i++) {
        const struct line *best = fastest_among(series, i, competes, &all);
        best = !best && has_point(automatic, i) ? automatic : best;
        if (!best)
            continue;
        const struct eligible others = {all.takes_auto, best};
        const struct line *kernel = fastest_among(series, i, is_forced_kernel, NULL);
        APPEND(found->winners,
               (struct winner){
                   .value = series->values.items[i],
                   .line = best,
                   .time = best->points[i].time,
                   .over_limit = over_limit(best->points[i].time.value, found->limit),
                   .auto_loss = kernel && has_point(automatic, i)
                                    ? fmax(ratio_at(automatic, kernel, i).value - 1, 0)
                                    : NAN,
                   .runner_up = set_beside(fastest_among(series, i, competes, &others), best, i),
                   .automatic = set_beside(automatic, best, i),
                   .heap = set_beside(heap, best, i),
                   .best_peer = set_beside(fastest_among(series, i, is_peer, NULL), best, i),
               });
    }
}

/* NULL if there is no winner. */
static const struct winner *nearest_to_usual(const struct series_findings *found) {
    struct cell usual = usual_cell(found->series.task.job);
    double value = series_value(&usual);
    const struct winner *nearest = found->winners.items;
    FOR_EACH (winner, found->winners)
        if (fabs(winner->value - value) < fabs(nearest->value - value))
            nearest = winner;
    return nearest;
}

static void add_llama_crossing(struct series_findings *found, const char *heap,
                               const char *buckets) {
    FOR_EACH (crossing, found->crossings)
        if (same_text(crossing->below->name, heap) && same_text(crossing->above->name, buckets))
            return;
    const struct crossing *best =
        find_crossover(pair_named(&found->series, heap, buckets), -1).best;
    if (best)
        APPEND(found->llama_crossings, *best);
}

static struct series_findings examine(const struct results *results, const struct series *series) {
    struct series_findings found = {.series = *series};
    struct cell limit = limit_cell(&series->task, job_limit(series->task.job));
    found.limit = is_timed(results_find(results, &limit)) ? results_find(results, &limit) : NULL;
    add_winners(&found);
    found.everyday = nearest_to_usual(&found);
    struct series competing = competitors_in(series);
    if (competing.lines.count > 1 || (competing.lines.count && !is_auto(competing.lines.items))) {
        found.division = divide_range(&competing, ANY_NUMBER);
        found.crossings = crossings_of(&competing, found.division);
    }
    if (series->axis == &axes[AXIS_k]) {
        add_llama_crossing(&found, PUBLISHED_HEAP, PUBLISHED_BUCKETS);
        add_llama_crossing(&found, HEAP_KERNEL, BUCKET_KERNEL);
    }
    return found;
}

/* The values at which kernels were set against each other. */
static size_t contested_values(const struct series_findings *found) {
    return found->division.count ? found->winners.count : 0;
}

static void mark_main_series(struct findings *findings) {
    size_t longest[2] = {0, 0};
    FOR_EACH (found, findings->series) {
        size_t *most = &longest[is_along_k(found->series.axis)];
        *most = MAX(*most, contested_values(found));
    }
    FOR_EACH (found, findings->series)
        found->is_main = 2 * contested_values(found) > longest[is_along_k(found->series.axis)];
}

static void tally_winners(struct findings *findings) {
    struct loss *loss = NEW(struct loss, 1);
    double count = 0;
    FOR_EACH (found, findings->series) {
        FOR_EACH (winner, found->winners) {
            findings->races += winner->runner_up.line != NULL;
            findings->inconclusive +=
                winner->runner_up.line && winner->runner_up.verdict == VERDICT_INCONCLUSIVE;
            if (!found->is_main || isnan(winner->auto_loss))
                continue;
            loss->mean += (winner->auto_loss - loss->mean) / ++count;
            loss->worst = fmax(loss->worst, winner->auto_loss);
        }
    }
    findings->auto_loss = count ? loss : NULL;
}

/* Equal for the series of one task, and for no others. */
static struct cell *key_of(const struct series *series) {
    struct cell *key = NEW(struct cell, 1);
    *key = series->task;
    if (series->axis)
        cell_set(key, series->axis, (struct value){.number = -1});
    return key;
}

static void place_in_grid(struct findings *findings, GHashTable *grids,
                          const struct series_findings *found) {
    struct cell *key = key_of(&found->series);
    key->vocab = 0;
    struct winner_grid *grid = g_hash_table_lookup(grids, key);
    if (!grid) {
        grid = NEW(struct winner_grid, 1);
        g_hash_table_insert(grids, key, grid);
        APPEND(findings->grids, grid);
    }
    APPEND(*grid, found);
}

static void index_series(struct findings *findings) {
    GHashTable *grids = new_cell_table();
    findings->by_task = new_cell_table();
    FOR_EACH (found, findings->series) {
        g_hash_table_insert(findings->by_task, key_of(&found->series), found);
        if (found->is_main)
            place_in_grid(findings, grids, found);
    }
}

const struct series_findings *find_counterpart(const struct findings *findings,
                                               const struct series *series,
                                               const struct machine *machine) {
    struct cell *key = key_of(series);
    if (same_text(key->isa, best_isa_of(machine)))
        key->isa = best_isa_of(&findings->results->machine);
    return g_hash_table_lookup(findings->by_task, key);
}

const struct winner *winner_at(const struct series_findings *found, double value) {
    if (!found || found->winners.count == 0)
        return NULL;
    /* A winner starts with its value. */
    return bsearch(&value, found->winners.items, found->winners.count, sizeof(struct winner),
                   order_doubles);
}

struct findings find_findings(const struct results *results) {
    struct findings findings = {.results = results,
                                .published = check_published(results),
                                .best_settings = find_best_settings(results),
                                .study = study_crossovers(results),
                                .steadiness = steadiness_of(results)};
    struct series_list all = collect_series(results, 0);
    FOR_EACH (series, all)
        APPEND(findings.series, examine(results, series));
    mark_main_series(&findings);
    tally_winners(&findings);
    index_series(&findings);
    return findings;
}
