#include "harness/analysis/pairs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool pair_is_timed(const struct pair *pair) {
    return pair->before->outcome == OUTCOME_TIMED && pair->after->outcome == OUTCOME_TIMED;
}

/* Each machine's best instruction set is paired with the other's, whatever they are called. */
static void pair_cells(const struct cell_index indexes[2], const char *const best_isas[2],
                       struct pairs *pairs) {
    for (size_t i = 0; i < indexes[0].count; i++) {
        struct pair pair = {.before = indexes[0].items[i]};
        struct cell cell = pair.before->cell;
        if (strcmp(cell.isa, best_isas[0]) == 0)
            cell_set_isa(&cell, best_isas[1]);
        else if (strcmp(cell.isa, best_isas[1]) == 0)
            continue;
        pair.after = index_find(&indexes[1], &cell);
        if (pair.after && pair_is_timed(&pair))
            pair.ratio = estimate_ratio(samples_of(pair.after), samples_of(pair.before));
        if (pair.after)
            pairs->items[pairs->count++] = pair;
    }
}

/* The same contender at the k or p before, or NULL. */
static const struct pair *neighbour_of(const struct pairs *pairs, size_t i) {
    const struct cell *cell = &pairs->items[i].before->cell;
    for (size_t j = i; j-- > 0 && i - j <= MAX_LINES;) {
        struct cell moved = pairs->items[j].before->cell;
        if (place_of(&moved).slot == TKP_SLOT_TOP_K)
            moved.k = cell->k;
        else
            moved.p = cell->p;
        if (!cell_same_task(&moved, cell))
            return NULL;
        if (cell_equal(&moved, cell) && pair_is_timed(&pairs->items[j]))
            return &pairs->items[j];
    }
    return NULL;
}

/* A cell's samples come from one process and one moment, so their interval misses part of the
 * noise. Real changes vary smoothly along k and p, so the steps between neighbours show the rest.
 * `contender` is NULL for all. Zeros, if there are under `fewest` steps to judge by. */
static struct summary summarize_steps(const struct pairs *pairs, const char *contender,
                                      size_t fewest) {
    double steps[MAX_SAMPLES];
    size_t count = 0;
    for (size_t i = 0; i < pairs->count && count < MAX_SAMPLES; i++) {
        const struct pair *pair = &pairs->items[i];
        if (!pair_is_timed(pair) ||
            (contender && strcmp(pair->before->cell.contender, contender) != 0))
            continue;
        const struct pair *neighbour = neighbour_of(pairs, i);
        if (neighbour)
            steps[count++] = fabs(log(pair->ratio.value / neighbour->ratio.value));
    }
    return count < fewest ? (struct summary){0} : summarize((struct samples){steps, count});
}

/* The deviation of one cell, from a quantile of the steps that lies this many deviations out. */
static double deviation_from(double quantile, double deviations) {
    return quantile / deviations / sqrt(2);
}

/* As many deviations as the worst of so many cells reaches by chance. */
static double chance_reach(const struct pairs *pairs) {
    return sqrt(2 * log((double)pairs->count / 0.05));
}

/* Some kernels have a fast and a slow state, which shows only in their own largest steps. So would
 * a real jump, hence the cap: that one is still marked if it is large. */
static double own_scatter(const struct pairs *pairs, const char *contender) {
    double deviation = deviation_from(summarize_steps(pairs, contender, 16).tail, 1.96);
    return fmax(pairs->scatter, fmin(deviation * chance_reach(pairs), log(1.4)));
}

/* `scatter` is independent of the samples' own error; `shift` may be all on one side. */
static struct estimate widen(struct estimate ratio, double scatter, double shift) {
    double down = hypot(log(ratio.value / ratio.low), scatter) + shift;
    double up = hypot(log(ratio.high / ratio.value), scatter) + shift;
    return (struct estimate){ratio.value, ratio.value * exp(-down), ratio.value * exp(up)};
}

struct estimate typical_ratio(const struct pairs *pairs, const char *contender, size_t *count) {
    double ratios[MAX_SAMPLES];
    struct estimate last = {1, 1, 1};
    *count = 0;
    for (const struct pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        if (!pair_is_timed(pair) || strcmp(pair->before->cell.contender, contender) != 0)
            continue;
        last = pair->ratio;
        ratios[(*count)++ % MAX_SAMPLES] = last.value;
    }
    if (*count < 2)
        return last;
    struct samples samples = {ratios, *count < MAX_SAMPLES ? *count : MAX_SAMPLES};
    return widen(estimate_median(samples), *count < 6 ? pairs->scatter : 0,
                 pairs->drift + pairs->deviation);
}

/* Where a run's rows land in the caches can change a bare read of them by a third, and every kernel
 * pays that read. So a cell may move by as many microseconds as its read did. */
static double shift_of_rows(const struct cell_index indexes[2], const struct pair *pair) {
    struct cell cell = cell_limit(&pair->before->cell, "read");
    const struct measurement *before = index_find(&indexes[0], &cell);
    const struct measurement *after = index_find(&indexes[1], &cell);
    if (!before || !after || !pair_is_timed(&(struct pair){.before = before, .after = after}))
        return 0;
    return log1p(fabs(after->median - before->median) /
                 fmin(pair->before->median, pair->after->median));
}

static bool allow_for_noise(const struct cell_index indexes[2], bool same_processor,
                            struct pairs *pairs) {
    /* Whether a run's threads share a cache is the scheduler's choice. */
    const double shift_of_threads = log(1.5);
    size_t reads = 0;
    pairs->drift = same_processor ? fabs(log(typical_ratio(pairs, "read", &reads).value)) : 0;
    pairs->deviation = deviation_from(summarize_steps(pairs, NULL, 8).upper_quartile, 1.15);
    pairs->scatter = pairs->deviation * chance_reach(pairs);
    json_t *scatters = json_object(); /* by contender */
    for (struct pair *pair = pairs->items; scatters && pair < pairs->items + pairs->count; pair++) {
        if (!pair_is_timed(pair))
            continue;
        const char *name = pair->before->cell.contender;
        if (!json_object_get(scatters, name))
            scatters = merge_json(scatters, json_pack("{s:f}", name, own_scatter(pairs, name)));
        double shift = same_processor ? fmax(shift_of_rows(indexes, pair), pairs->drift) : 0;
        shift += pair->before->cell.threads > 1 ? shift_of_threads : 0;
        pair->ratio = widen(pair->ratio, json_number_value(json_object_get(scatters, name)), shift);
    }
    bool ok = scatters != NULL;
    json_decref(scatters);
    return ok;
}

bool pair_results(const struct results *before, const struct results *after, struct pairs *pairs,
                  struct failure *failure) {
    *pairs = (struct pairs){.items = calloc(before->count + 1, sizeof(struct pair))};
    if (!pairs->items)
        return fail(failure, "out of memory");
    struct cell_index indexes[2] = {{0}};
    bool ok = index_cells(before, &indexes[0], failure) && index_cells(after, &indexes[1], failure);
    if (ok) {
        pair_cells(indexes,
                   (const char *[]){best_isa_of(&before->machine), best_isa_of(&after->machine)},
                   pairs);
        bool same_processor = strcmp(before->machine.cpu, after->machine.cpu) == 0 &&
                              strcmp(before->machine.isas, after->machine.isas) == 0;
        ok = pairs->count == 0 || allow_for_noise(indexes, same_processor, pairs) ||
             fail(failure, "out of memory");
    }
    free(indexes[0].items);
    free(indexes[1].items);
    return ok;
}
