/* One sweep's findings as JSON, which is also what the page draws. */
#include "harness/render/json.h"
#include "harness/render/report.h"
#include "harness/render/wording.h"

#include <math.h>

static json_t *line_to_json(const struct series *series, const struct line *line) {
    json_t *points = json_array();
    for (size_t i = 0; i < series->values.count; i++)
        if (has_point(line, i))
            json_array_append_new(points,
                                  json_pack("{so so}", "value",
                                            number_to_json(series->axis, series->values.items[i]),
                                            "time", estimate_to_json(line->points[i].time)));
    return merged(json_pack("{ss ss sb so}", "name", line->name, "kind",
                            contender_kind_names[line->kind], "is_peer",
                            line->kind == CONTENDER_PEER, "points", points),
                  contender_to_json(&line->cell));
}

static json_t *rival_to_json(const struct rival *other) {
    if (!other->line)
        return json_null();
    return json_pack("{ss so so so sb ss}", "name", other->line->name, "ratio",
                     real_to_json(other->ratio.value), "low", real_to_json(other->ratio.low),
                     "high", real_to_json(other->ratio.high), "tie", other->verdict == VERDICT_TIE,
                     "verdict", verdict_names[other->verdict]);
}

static json_t *time_to_json(const struct cell *task, double time) {
    return json_pack("{so so so}", "time", real_to_json(time), "gb_per_s",
                     real_to_json(gigabytes_a_second(task, time)), "ns_per_logit",
                     real_to_json(nanoseconds_a_logit(task, time)));
}

static json_t *winner_to_json(const struct series_findings *found, const struct winner *winner) {
    double time = winner->time.value;
    return merged(json_pack("{so ss so so so so so}", "value",
                            number_to_json(found->series.axis, winner->value), "kernel",
                            winner->line->name, "runner_up", rival_to_json(&winner->runner_up),
                            "auto", rival_to_json(&winner->automatic), "partial_sort",
                            rival_to_json(&winner->heap), "peer", rival_to_json(&winner->best_peer),
                            "over_limit", real_to_json(winner->over_limit)),
                  time_to_json(&found->series.task, time));
}

static void append_crossings(json_t *array, const struct axis *axis, struct crossings crossings,
                             bool between_leaders) {
    FOR_EACH (crossing, crossings)
        json_array_append_new(array, merged(crossing_to_json(axis, crossing),
                                            json_pack("{sb}", "between_leaders", between_leaders)));
}

static json_t *series_to_json(const struct results *results, const struct series_findings *found) {
    const struct series *series = &found->series;
    json_t *limit = found->limit ? merged(json_pack("{ss}", "name", found->limit->cell.contender),
                                          time_to_json(&series->task, found->limit->median))
                                 : json_null();
    json_t *crossings = json_array();
    append_crossings(crossings, series->axis, found->crossings, true);
    append_crossings(crossings, series->axis, found->llama_crossings, false);
    return merged(
        task_to_json(results, &series->task),
        json_pack("{ss so so so so so sb}", "axis", series->axis ? series->axis->key : "", "limit",
                  limit, "lines", JSON_ARRAY_OF(line, series->lines, line_to_json(series, line)),
                  "winners", JSON_ARRAY_OF(winner, found->winners, winner_to_json(found, winner)),
                  "ranges", division_to_json(series->axis, found->division), "crossovers",
                  crossings, "is_main", found->is_main));
}

static json_t *curve_point_to_json(const struct speedup *speedup) {
    return json_pack("{sI so so}", "value", (json_int_t)speedup->heap->cell.k, "speedup",
                     estimate_to_json(speedup->ratio), "published",
                     real_to_json(speedup->published ? speedup->published : NAN));
}

static json_t *published_to_json(const struct published_check *check) {
    if (check->curve.count == 0)
        return json_null();
    json_t *headline =
        check->headline
            ? merged(json_pack("{ss}", "verdict", published_verdict_names[check->verdict]),
                     curve_point_to_json(check->headline))
            : json_null();
    return json_pack("{so so}", "headline", headline, "curve",
                     JSON_ARRAY_OF(speedup, check->curve, curve_point_to_json(speedup)));
}

json_t *findings_to_json(const struct findings *findings) {
    const struct results *results = findings->results;
    const struct loss *loss = findings->auto_loss;
    json_t *auto_loss = loss ? json_pack("{so so}", "mean_loss", real_to_json(loss->mean),
                                         "worst_loss", real_to_json(loss->worst))
                             : json_null();
    return merged(
        origin_to_json(results, &findings->steadiness),
        json_pack(
            "{so so so so so so so so so}", "contenders", descriptions_to_json(results->contenders),
            "distributions", descriptions_to_json(results->distributions), "wrong",
            faults_to_json(results), "inconclusive", count_to_json(findings->inconclusive), "auto",
            auto_loss, "published", published_to_json(&findings->published), "best_settings",
            best_settings_to_json(results, findings->best_settings), "study",
            findings->study.crossovers.count ? study_to_json(&findings->study) : json_null(),
            "series", JSON_ARRAY_OF(found, findings->series, series_to_json(results, found))));
}

json_t *sweeps_to_json(struct sweeps sweeps) {
    return json_pack("{so}", "sweeps", JSON_ARRAY_OF(findings, sweeps, findings_to_json(findings)));
}
