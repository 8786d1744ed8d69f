#include "harness/analysis/reproduction.h"

#include "harness/model/published.h"
#include "harness/util/text.h"

const char *const published_verdict_names[] = {"below", "matches", "exceeds", "unclear"};

const int64_t reproduced_vocabs[REPRODUCED_VOCABS] = {PUBLISHED_VOCAB, 128256};

static const double matching_margin = 0.15;

/* The axes in which a cell departs from the headline's, as it would be on the results' machine. */
static axis_set departures(const struct results *results, const struct cell *cell) {
    struct cell headline = published_cell(cell->contender);
    headline.isa = best_isa_of(&results->machine);
    return axes_that_differ(cell, &headline);
}

static struct speedup speedup_of(const struct results *results, const struct measurement *heap,
                                 const char *challenger) {
    struct cell cell = heap->cell;
    cell.contender = challenger;
    struct speedup speedup = {.heap = heap, .challenger = results_find(results, &cell)};
    speedup.is_fallback = speedup.challenger == heap;
    if (is_timed(speedup.challenger))
        speedup.ratio = estimate_ratio(heap->samples, speedup.challenger->samples);
    for (size_t i = 0; i < PUBLISHED_POINTS; i++)
        if (published_curve[i].k == cell.k && !(departures(results, &cell) & ~AXIS_BIT(k)))
            speedup.published = published_curve[i].speedup;
    return speedup;
}

/* The published pair, in each cell that departs from the headline in no axes but these. */
static struct speedups speedups_along(const struct results *results, axis_set free_axes) {
    struct speedups speedups = {0};
    FOR_EACH (heap, results->measurements) {
        if (!same_text((*heap)->cell.contender, PUBLISHED_HEAP) || !is_timed(*heap) ||
            (departures(results, &(*heap)->cell) & ~free_axes))
            continue;
        struct speedup speedup = speedup_of(results, *heap, PUBLISHED_BUCKETS);
        if (is_timed(speedup.challenger))
            APPEND(speedups, speedup);
    }
    return speedups;
}

static int order_by_k(const void *left, const void *right) {
    return order_cells(&((const struct speedup *)left)->heap->cell,
                       &((const struct speedup *)right)->heap->cell, AXIS_BIT(k));
}

static enum published_verdict place_against_published(double speedup) {
    if (speedup < (1 - matching_margin) * PUBLISHED_SPEEDUP)
        return PUBLISHED_BELOW;
    return speedup > (1 + matching_margin) * PUBLISHED_SPEEDUP ? PUBLISHED_EXCEEDS
                                                               : PUBLISHED_MATCHES;
}

struct published_check check_published(const struct results *results) {
    struct published_check check = {.curve = speedups_along(results, AXIS_BIT(k)),
                                    .verdict = PUBLISHED_UNCLEAR};
    SORT(check.curve, order_by_k);
    FOR_EACH (speedup, check.curve) {
        if (speedup->heap->cell.k != PUBLISHED_K)
            continue;
        check.headline = speedup;
        if (place_against_published(speedup->ratio.low) ==
            place_against_published(speedup->ratio.high))
            check.verdict = place_against_published(speedup->ratio.value);
    }
    return check;
}

struct series_list published_pairs(const struct results *results) {
    struct series_list all = collect_series(results, 0);
    struct series_list pairs = {0};
    FOR_EACH (series, all)
        if (!(departures(results, &series->task) & ~(AXIS_BIT(k) | AXIS_BIT(vocab))))
            APPEND(pairs, pair_named(series, PUBLISHED_HEAP, PUBLISHED_BUCKETS));
    return pairs;
}

/* As published: up to the threshold, the challenger is the heap itself. */
static struct speedups curve_at(const struct results *results, int64_t vocab) {
    struct speedups curve = {0};
    struct cell cell = published_cell(PUBLISHED_HEAP);
    cell.vocab = vocab;
    for (size_t i = 0; i < PUBLISHED_POINTS; i++) {
        cell.k = published_curve[i].k;
        APPEND(curve,
               speedup_of(results, results_find(results, &cell),
                          cell.k <= PUBLISHED_THRESHOLD ? PUBLISHED_HEAP : PUBLISHED_BUCKETS));
    }
    return curve;
}

struct reproduction reproduce(const struct results *results) {
    struct reproduction found = {.results = results,
                                 .check = check_published(results),
                                 .steadiness = steadiness_of(results)};
    struct series_list pairs = published_pairs(results);
    for (size_t i = 0; i < REPRODUCED_VOCABS && i < pairs.count; i++) {
        found.curves[i] = curve_at(results, reproduced_vocabs[i]);
        found.crossovers[i] = find_crossover(pairs.items[i], -1);
    }
    struct speedups all = speedups_along(results, ALL_AXES);
    FOR_EACH (speedup, all) {
        axis_set changed = departures(results, &speedup->heap->cell);
        if (changed & AXIS_BIT(job))
            found.whole_step = *speedup;
        else if (changed & AXIS_BIT(dist))
            APPEND(found.other_rows, *speedup);
    }
    struct measurements kernels = {0};
    FOR_EACH (each, results->measurements)
        if ((*each)->kind == CONTENDER_KERNEL)
            APPEND(kernels, *each);
    if (found.check.headline)
        found.fastest_kernel = speedup_of(results, found.check.headline->heap,
                                          fastest_measurement(kernels)->cell.contender);
    return found;
}
