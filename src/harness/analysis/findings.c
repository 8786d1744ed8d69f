#include "harness/analysis/findings.h"

#include "harness/analysis/scale.h"
#include "harness/model/published.h"
#include "harness/util/text.h"

#include <math.h>

static bool is_auto(const struct line *line) { return same_text(line->cell.contender, "auto"); }

static bool competes(const struct line *line, const void *data) {
    const struct series *series = data;
    bool auto_competes = true;
    FOR_EACH (other, series->lines)
        auto_competes = auto_competes && (other->kind != CONTENDER_KERNEL || is_auto(other));
    return line->kind == CONTENDER_PLUGIN ||
           (line->kind == CONTENDER_KERNEL && (!is_auto(line) || auto_competes));
}

struct series_list competing_series(const struct results *results) {
    struct series_list all = collect_series(results, 0);
    FOR_EACH (series, all)
        *series = narrow_series(series, competes, series);
    return all;
}

/* Of the lines that are peers, or that compete; NULL if none was timed at that value. */
static const struct line *fastest_of(const struct series *series, size_t index, bool peers,
                                     const struct line *except) {
    const struct line *fastest = NULL;
    FOR_EACH (line, series->lines)
        if (line != except && has_point(line, index) &&
            (peers ? line->kind == CONTENDER_PEER : competes(line, series)) &&
            (!fastest || line->points[index].time.value < fastest->points[index].time.value))
            fastest = line;
    return fastest;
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
    for (size_t i = 0; i < series->values.count; i++) {
        const struct line *best = fastest_of(series, i, false, NULL);
        best = !best && has_point(automatic, i) ? automatic : best;
        if (best)
            APPEND(found->winners,
                   (struct winner){
                       .value = series->values.items[i],
                       .line = best,
                       .time = best->points[i].time,
                       .runner_up = set_beside(fastest_of(series, i, false, best), best, i),
                       .automatic = set_beside(automatic, best, i),
                       .heap = set_beside(find_line(series, HEAP_KERNEL), best, i),
                       .best_peer = set_beside(fastest_of(series, i, true, NULL), best, i),
                   });
    }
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
    struct series competing = narrow_series(series, competes, series);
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
            if (!found->is_main || !winner->automatic.line)
                continue;
            double extra = fmax(winner->automatic.ratio.value - 1, 0);
            loss->mean += (extra - loss->mean) / ++count;
            loss->worst = fmax(loss->worst, extra);
        }
    }
    findings->auto_loss = count ? loss : NULL;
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
    return findings;
}
