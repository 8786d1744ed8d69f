#include "harness/analysis/comparison.h"

#include "harness/analysis/series.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct pair {
    const struct measurement *before, *after;
    struct estimate ratio; /* after's time over before's, if both were timed */
};

struct comparison {
    struct pair *pairs; /* in the order of order_cells() */
    size_t count;
    double margin; /* on a log scale: what two runs of the same code may differ by */
    double tolerance;
    size_t faster, slower, regressions;
};

static bool is_timed(const struct pair *pair) {
    return pair->before->outcome == OUTCOME_TIMED && pair->after->outcome == OUTCOME_TIMED;
}

/* Each machine's best instruction set is paired with the other's, whatever they are called. */
static void pair_cells(const struct cell_index indexes[2], const char *const best_isas[2],
                       struct comparison *comparison) {
    for (size_t i = 0; i < indexes[0].count; i++) {
        struct pair pair = {.before = indexes[0].items[i]};
        struct cell cell = pair.before->cell;
        if (strcmp(cell.isa, best_isas[0]) == 0)
            cell_set_isa(&cell, best_isas[1]);
        else if (strcmp(cell.isa, best_isas[1]) == 0)
            continue;
        pair.after = index_find(&indexes[1], &cell);
        if (pair.after && is_timed(&pair))
            pair.ratio = estimate_ratio(samples_of(pair.after), samples_of(pair.before));
        if (pair.after)
            comparison->pairs[comparison->count++] = pair;
    }
}

/* The same contender at the k or p before, or NULL. */
static const struct pair *neighbour_of(const struct comparison *comparison, size_t i) {
    const struct cell *cell = &comparison->pairs[i].before->cell;
    for (size_t j = i; j-- > 0 && i - j <= MAX_LINES;) {
        struct cell moved = comparison->pairs[j].before->cell;
        if (place_of(&moved).slot == TKP_SLOT_TOP_K)
            moved.k = cell->k;
        else
            moved.p = cell->p;
        if (!cell_same_task(&moved, cell))
            return NULL;
        if (cell_equal(&moved, cell) && is_timed(&comparison->pairs[j]))
            return &comparison->pairs[j];
    }
    return NULL;
}

/* A cell's samples come from one process and one moment, so their interval misses part of the
 * noise. Real changes vary smoothly along k and p, so the steps between neighbours show the rest.
 * The margin is as many deviations as the worst of so many cells reaches by chance. */
static double run_to_run_margin(const struct comparison *comparison) {
    double steps[MAX_SAMPLES];
    size_t count = 0;
    size_t stride = comparison->count / MAX_SAMPLES + 1;
    for (size_t i = 0; i < comparison->count; i += stride) {
        const struct pair *pair = &comparison->pairs[i];
        const struct pair *neighbour = is_timed(pair) ? neighbour_of(comparison, i) : NULL;
        if (neighbour)
            steps[count++] = fabs(log(pair->ratio.value / neighbour->ratio.value));
    }
    if (count < 8) /* too few to tell a real step from noise */
        return 0;
    const double upper_quartile_in_deviations = 1.15 * sqrt(2);
    double deviation =
        summarize((struct samples){steps, count}).upper_quartile / upper_quartile_in_deviations;
    return deviation * sqrt(2 * log((double)comparison->count / 0.05));
}

static struct estimate widen(struct estimate ratio, double margin) {
    return (struct estimate){ratio.value,
                             ratio.value * exp(-hypot(log(ratio.value / ratio.low), margin)),
                             ratio.value * exp(hypot(log(ratio.high / ratio.value), margin))};
}

static const char *judge_pair(struct comparison *comparison, struct pair *pair,
                              bool *is_regression) {
    *is_regression = pair->after->outcome == OUTCOME_WRONG;
    if (!is_timed(pair))
        return *is_regression ? "wrong" : "fixed";
    pair->ratio = widen(pair->ratio, comparison->margin);
    if (pair->ratio.high < 1 / (1 + TIE_MARGIN)) {
        comparison->faster++;
        return "faster";
    }
    if (pair->ratio.low <= 1 + TIE_MARGIN)
        return "same";
    comparison->slower++;
    *is_regression = pair->ratio.low > 1 + comparison->tolerance;
    return "slower";
}

static json_t *time_or_null(const struct measurement *item) {
    return item->outcome == OUTCOME_TIMED ? json_real(summarize(samples_of(item)).median)
                                          : json_null();
}

static json_t *describe_pair(struct comparison *comparison, struct pair *pair,
                             const char *usual_isa) {
    bool is_regression = false;
    const char *verdict = judge_pair(comparison, pair, &is_regression);
    is_regression &= pair->after->kind == CONTENDER_KERNEL;
    comparison->regressions += is_regression;
    const struct cell *cell = &pair->before->cell;
    struct place place = place_of(cell);
    return merge_json(task_to_json(cell, usual_isa),
                      json_pack("{s:s, s:s, s:o, s:o, s:o, s:o, s:s, s:b}", "contender",
                                name_contender(cell).text, "axis", place.axis, "value",
                                value_to_json(place.slot, place.value), "before",
                                time_or_null(pair->before), "after", time_or_null(pair->after),
                                "ratio",
                                is_timed(pair) ? estimate_to_json(pair->ratio) : json_null(),
                                "verdict", verdict, "is_regression", is_regression));
}

/* For each contender, the geometric mean of its ratios. */
static json_t *average_by_contender(const struct comparison *comparison) {
    json_t *means = json_object();
    for (size_t i = 0; i < comparison->count; i++) {
        const struct pair *pair = &comparison->pairs[i];
        if (!is_timed(pair))
            continue;
        const char *name = pair->before->cell.contender;
        const json_t *mean = json_object_get(means, name);
        json_int_t cells = json_integer_value(json_object_get(mean, "cells")) + 1;
        double so_far = mean ? json_number_value(json_object_get(mean, "ratio")) : 1;
        double ratio = so_far * pow(pair->ratio.value / so_far, 1 / (double)cells);
        means =
            merge_json(means, json_pack("{s:{s:I, s:f}}", name, "cells", cells, "ratio", ratio));
    }
    return means;
}

static json_t *describe_comparison(struct comparison *comparison, const struct results *before,
                                   const struct results *after) {
    comparison->margin = run_to_run_margin(comparison);
    json_t *cells = json_array();
    for (size_t i = 0; i < comparison->count; i++)
        append_json(&cells, describe_pair(comparison, &comparison->pairs[i],
                                          best_isa_of(&before->machine)));
    return json_pack("{s:o, s:o, s:f, s:I, s:I, s:I, s:I, s:o, s:o}", "before",
                     origin_to_json(before), "after", origin_to_json(after), "noise",
                     expm1(comparison->margin), "faster", (json_int_t)comparison->faster, "slower",
                     (json_int_t)comparison->slower, "regressions",
                     (json_int_t)comparison->regressions, "unpaired",
                     (json_int_t)(before->count + after->count - 2 * comparison->count),
                     "contenders", average_by_contender(comparison), "cells", cells);
}

json_t *compare_results(const struct results *before, const struct results *after, double tolerance,
                        struct failure *failure) {
    struct cell_index indexes[2] = {{0}};
    struct comparison comparison = {.pairs = calloc(before->count + 1, sizeof(struct pair)),
                                    .tolerance = tolerance};
    json_t *result = NULL;
    bool paired = comparison.pairs && index_cells(before, &indexes[0], failure) &&
                  index_cells(after, &indexes[1], failure);
    if (paired)
        pair_cells(indexes,
                   (const char *[]){best_isa_of(&before->machine), best_isa_of(&after->machine)},
                   &comparison);
    if (comparison.count > 0)
        result = describe_comparison(&comparison, before, after);
    if (paired && comparison.count == 0)
        fail(failure, "the two sweeps have no cell in common; run both with the same options");
    else if (!result)
        fail(failure, "out of memory");
    free(indexes[0].items);
    free(indexes[1].items);
    free(comparison.pairs);
    return result;
}
