#include "harness/analysis/comparison.h"

#include "harness/analysis/pairs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct score {
    double tolerance;
    size_t faster, slower, regressions;
};

static json_t *describe_change(struct score *score, struct estimate ratio,
                               enum contender_kind kind) {
    enum verdict verdict = judge_strictly(ratio);
    bool is_regression = kind == CONTENDER_KERNEL && ratio.low > 1 + score->tolerance;
    score->regressions += is_regression;
    return json_pack("{s:o, s:s, s:b}", "ratio", estimate_to_json(ratio), "verdict",
                     verdict == TIE               ? "same"
                     : verdict == FIRST_IS_FASTER ? "faster"
                                                  : "slower",
                     "is_regression", is_regression);
}

static json_t *describe_outcome(struct score *score, const struct pair *pair) {
    if (pair_is_timed(pair)) {
        score->faster += judge_strictly(pair->ratio) == FIRST_IS_FASTER;
        score->slower += judge_strictly(pair->ratio) == SECOND_IS_FASTER;
        return describe_change(score, pair->ratio, pair->after->kind);
    }
    bool is_wrong = pair->after->outcome == OUTCOME_WRONG;
    bool is_regression = is_wrong && pair->after->kind == CONTENDER_KERNEL;
    score->regressions += is_regression;
    return json_pack("{s:n, s:s, s:b}", "ratio", "verdict", is_wrong ? "wrong" : "fixed",
                     "is_regression", is_regression);
}

static json_t *time_or_null(const struct measurement *item) {
    return item->outcome == OUTCOME_TIMED ? json_real(item->median) : json_null();
}

static json_t *list_cells(struct score *score, const struct pairs *pairs, const char *usual_isa) {
    json_t *cells = json_array();
    for (const struct pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        const struct cell *cell = &pair->before->cell;
        struct place place = place_of(cell);
        json_t *times =
            json_pack("{s:s, s:s, s:o, s:o, s:o}", "contender", name_contender(cell).text, "axis",
                      place.axis, "value", value_to_json(place.slot, place.value), "before",
                      time_or_null(pair->before), "after", time_or_null(pair->after));
        append_json(&cells, merge_json(merge_json(task_to_json(cell, usual_isa), times),
                                       describe_outcome(score, pair)));
    }
    return cells;
}

/* A change too small to show in any one cell shows in all of a contender's together. */
static json_t *describe_contenders(struct score *score, const struct pairs *pairs) {
    json_t *contenders = json_object();
    for (const struct pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        const char *name = pair->before->cell.contender;
        if (!contenders || !pair_is_timed(pair) || json_object_get(contenders, name))
            continue;
        size_t count = 0;
        struct estimate ratio = typical_ratio(pairs, name, &count);
        json_t *entry = merge_json(json_pack("{s:I}", "cells", (json_int_t)count),
                                   describe_change(score, ratio, pair->after->kind));
        contenders = merge_json(contenders, json_pack("{s:o}", name, entry));
    }
    return contenders;
}

static json_t *describe_comparison(const struct pairs *pairs, const struct results *before,
                                   const struct results *after, double tolerance) {
    struct score score = {.tolerance = tolerance};
    json_t *cells = list_cells(&score, pairs, best_isa_of(&before->machine));
    json_t *contenders = describe_contenders(&score, pairs);
    return json_pack("{s:o, s:o, s:f, s:I, s:I, s:I, s:I, s:o, s:o}", "before",
                     origin_to_json(before), "after", origin_to_json(after), "noise",
                     expm1(pairs->scatter + pairs->drift), "faster", (json_int_t)score.faster,
                     "slower", (json_int_t)score.slower, "regressions",
                     (json_int_t)score.regressions, "unpaired",
                     (json_int_t)(before->count + after->count - 2 * pairs->count), "contenders",
                     contenders, "cells", cells);
}

json_t *compare_results(const struct results *before, const struct results *after, double tolerance,
                        struct failure *failure) {
    struct pairs pairs;
    bool ok =
        pair_results(before, after, &pairs, failure) &&
        (pairs.count > 0 ||
         fail(failure, "the two sweeps have no cell in common; run both with the same options"));
    json_t *result = ok ? describe_comparison(&pairs, before, after, tolerance) : NULL;
    if (ok && !result)
        fail(failure, "out of memory");
    free(pairs.items);
    return result;
}

bool add_run(struct results *runs, bool is_first, const struct results *another,
             struct failure *failure) {
    if (strcmp(runs->build.id, another->build.id) != 0 ||
        strcmp(runs->machine.cpu, another->machine.cpu) != 0)
        return fail(failure, "%s is no repeat of %s: the build or processor differs",
                    another->label, runs->label);
    struct cell_index index;
    if (!index_cells(another, &index, failure))
        return false;
    for (struct measurement *item = runs->items; item < runs->items + runs->count; item++) {
        const struct measurement *repeat = index_find(&index, &item->cell);
        if (repeat && repeat->outcome == OUTCOME_WRONG)
            *item = *repeat;
        if (item->outcome != OUTCOME_TIMED)
            continue;
        if (is_first) {
            item->samples[0] = item->median;
            item->sample_count = 1;
        }
        if (repeat && item->sample_count < MAX_REPETITIONS)
            item->samples[item->sample_count++] = repeat->median;
        item->median = summarize(samples_of(item)).median;
    }
    runs->complete &= another->complete;
    free(index.items);
    return true;
}
