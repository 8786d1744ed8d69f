#include "harness/analysis/findings.h"

#include "harness/analysis/standings.h"
#include "harness/results/published.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static json_t *describe_line(const struct series *series, const struct line *line) {
    json_t *points = json_array();
    for (size_t i = 0; i < series->value_count; i++)
        if (line->at[i])
            append_json(&points,
                        json_pack("{s:o, s:o}", "value",
                                  value_to_json(place_of(series->task).slot, series->values[i]),
                                  "time",
                                  estimate_to_json(estimate_median(samples_of(line->at[i])))));
    return json_pack("{s:s, s:b, s:o}", "name", line->name.text, "is_peer",
                     line->kind == CONTENDER_PEER, "points", points);
}

static bool is_timed(const struct measurement *item) {
    return item && item->outcome == OUTCOME_TIMED;
}

static json_t *describe_series(const struct cell_index *index, const struct series *series,
                               const char *usual_isa) {
    struct cell pass = cell_limit(series->task, job_limit(series->task->job));
    const struct measurement *limit = index_find(index, &pass);
    double limit_time = is_timed(limit) ? summarize(samples_of(limit)).median : 0;
    json_t *lines = json_array();
    for (size_t i = 0; i < series->line_count; i++)
        append_json(&lines, describe_line(series, &series->lines[i]));
    json_t *contents =
        json_pack("{s:s, s:o, s:o, s:o}", "axis", place_of(series->task).axis, "limit",
                  limit_time ? json_pack("{s:s, s:f}", "name", pass.contender, "time", limit_time)
                             : json_null(),
                  "lines", lines, "winners", list_winners(series, limit_time));
    return merge_json(merge_json(task_to_json(series->task, usual_isa), contents),
                      list_switches(series));
}

static json_t *published_at(double k) {
    for (size_t i = 0; i < PUBLISHED_POINTS; i++)
        if ((double)published_curve[i].k == k)
            return json_real(published_curve[i].speedup);
    return json_null();
}

/* A sweep's few samples may leave an interval so wide that it allows both a match and a miss. */
static const char *judge_published(struct estimate speedup) {
    bool holds_it = speedup.low <= PUBLISHED_SPEEDUP && PUBLISHED_SPEEDUP <= speedup.high;
    bool is_narrow = speedup.high < 1.3 * speedup.low;
    return holds_it && !is_narrow ? "unclear" : published_verdict(speedup.value);
}

static json_t *check_published(const struct series *series) {
    const struct line *heap = find_line(series, "llama_heap");
    const struct line *bucket = find_line(series, "llama_bucket");
    json_t *curve = json_array();
    json_t *headline = json_null();
    for (size_t i = 0; heap && bucket && i < series->value_count; i++) {
        if (!heap->at[i] || !bucket->at[i])
            continue;
        struct estimate speedup =
            estimate_ratio(samples_of(heap->at[i]), samples_of(bucket->at[i]));
        json_t *point = json_pack(
            "{s:o, s:o, s:o}", "value", value_to_json(TKP_SLOT_TOP_K, series->values[i]), "speedup",
            estimate_to_json(speedup), "published", published_at(series->values[i]));
        if (series->values[i] == PUBLISHED_K)
            headline = merge_json(json_pack("{s:s}", "verdict", judge_published(speedup)),
                                  json_incref(point));
        append_json(&curve, point);
    }
    return json_pack("{s:o, s:o}", "headline", headline, "curve", curve);
}

static bool has_published_setting(const struct cell *task, const char *usual_isa) {
    return task->job == JOB_TOP_K && task->vocab == PUBLISHED_VOCAB &&
           strcmp(task->dist, "normal") == 0 && !name_setting(task, usual_isa).text[0];
}

/* The values at which kernels were set against each other. */
static size_t contest_count(const json_t *series) {
    return json_array_size(json_object_get(series, "ranges"))
               ? json_array_size(json_object_get(series, "winners"))
               : 0;
}

static bool is_along_k(const json_t *series) {
    return strcmp(json_string_value(json_object_get(series, "axis")), "k") == 0;
}

/* A sweep runs a few series along all of k or p, and many others at a few points. The former, which
 * have over half as many points as the longest, carry the advice. */
static bool mark_main_series(json_t *all) {
    size_t longest[2] = {0, 0};
    size_t i = 0;
    json_t *series = NULL;
    json_array_foreach(all, i, series) {
        if (contest_count(series) > longest[is_along_k(series)])
            longest[is_along_k(series)] = contest_count(series);
    }
    json_array_foreach(all, i, series) {
        bool is_main = 2 * contest_count(series) > longest[is_along_k(series)];
        if (json_object_set_new(series, "is_main", json_boolean(is_main)) != 0)
            return false;
    }
    return true;
}

/* How far "auto" is behind the fastest kernel, over the main series. */
static json_t *judge_auto(const json_t *all) {
    double count = 0;
    double sum = 0;
    double worst = 0;
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *series = json_array_get(all, i);
        const json_t *winners = json_object_get(series, "winners");
        for (size_t j = 0; j < json_array_size(winners); j++) {
            const json_t *beside = json_object_get(json_array_get(winners, j), "auto");
            if (!json_is_true(json_object_get(series, "is_main")) || !json_is_object(beside))
                continue;
            double loss = fmax(json_number_value(json_object_get(beside, "ratio")) - 1, 0);
            count++;
            sum += loss;
            worst = fmax(worst, loss);
        }
    }
    return count ? json_pack("{s:f, s:f}", "mean_loss", sum / count, "worst_loss", worst)
                 : json_null();
}

static json_t *list_wrong(const struct results *results) {
    json_t *wrong = json_array();
    for (size_t i = 0; i < results->count; i++)
        if (results->items[i].outcome == OUTCOME_WRONG)
            append_json(&wrong, fault_to_json(&results->items[i]));
    return wrong;
}

static bool read_all_series(const struct cell_index *index, const char *usual_isa, json_t **all,
                            json_t **published, struct failure *failure) {
    struct series *series = malloc(sizeof *series);
    bool ok = series || fail(failure, "out of memory");
    for (size_t next = 0; series && ok && next < index->count;) {
        ok = read_series(index, &next, series, failure);
        if (!ok || series->line_count == 0 || series->task->job == JOB_LIMIT)
            continue;
        append_json(all, describe_series(index, series, usual_isa));
        if (has_published_setting(series->task, usual_isa))
            *published = check_published(series);
    }
    free(series);
    return ok;
}

json_t *find_findings(const struct results *results, struct failure *failure) {
    struct cell_index index;
    if (!index_cells(results, &index, failure))
        return NULL;
    json_t *all = json_array();
    json_t *published = json_null();
    bool ok = read_all_series(&index, best_isa_of(&results->machine), &all, &published, failure);
    free(index.items);
    json_t *verdict_on_auto = mark_main_series(all) ? judge_auto(all) : NULL;
    json_t *findings =
        merge_json(origin_to_json(results),
                   json_pack("{s:o, s:o, s:o, s:o}", "wrong", list_wrong(results), "auto",
                             verdict_on_auto, "published", published, "series", all));
    if (ok && (findings || fail(failure, "out of memory")))
        return findings;
    json_decref(findings);
    return NULL;
}
