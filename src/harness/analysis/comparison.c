#include "harness/analysis/comparison.h"

#include "harness/model/axis.h"
#include "harness/util/quantiles.h"
#include "harness/util/text.h"

#include <math.h>

/* A slow-down this far beyond the tolerance must not pass for noise. Separate sweeps time each cell
 * briefly, and at different moments. Builds that take turns are timed until it is known. */
static const double serious_between_sweeps = 0.25;
static const double serious_when_interleaved = 0.05;

static bool on_one_processor(const struct comparison *comparison) {
    const struct machine *before = &comparison->before->machine;
    const struct machine *after = &comparison->after->machine;
    return same_text(before->cpu, after->cpu) && same_text(before->isas, after->isas);
}

static void add_pair(struct comparison *comparison, const struct measurement *before,
                     const struct measurement *after) {
    struct cell_change cell = {.before = before, .after = after};
    if (both_timed(&cell))
        cell.change.ratio = estimate_ratio(after->samples, before->samples);
    if (after)
        APPEND(comparison->cells, cell);
    else
        comparison->missing += before->kind == CONTENDER_KERNEL;
}

static struct estimate widen(struct estimate ratio, double noise) {
    return (struct estimate){ratio.value, ratio.low / (1 + noise), ratio.high * (1 + noise)};
}

/* `feared` is the ratio that must be known not to be serious. */
static struct change judge_change(struct comparison *comparison, struct estimate ratio,
                                  double feared, enum contender_kind kind, double tolerance) {
    double serious = comparison->is_interleaved ? serious_when_interleaved : serious_between_sweeps;
    struct change change = {ratio, judge(ratio), false, false};
    /* Of so many ratios some will stray, so a difference needs its whole interval beyond a tie. */
    if (change.verdict != VERDICT_TIE && ratio.low <= 1 + TIE_MARGIN &&
        ratio.high >= 1 / (1 + TIE_MARGIN))
        change.verdict = VERDICT_INCONCLUSIVE;
    if (kind == CONTENDER_KERNEL) {
        change.is_regression = ratio.low > 1 + tolerance;
        change.is_unseen = !change.is_regression && feared > 1 + tolerance + serious;
    }
    comparison->regressions += change.is_regression;
    comparison->unseen += change.is_unseen;
    return change;
}

static void judge_contender(struct comparison *comparison, const struct measurement *any,
                            double drift, double tolerance) {
    struct numbers ratios = {0};
    struct numbers lows = {0};
    struct numbers highs = {0};
    FOR_EACH (cell, comparison->cells) {
        if (!both_timed(cell) || !same_text(cell->after->cell.contender, any->cell.contender))
            continue;
        APPEND(ratios, cell->change.ratio.value);
        APPEND(lows, cell->change.ratio.low);
        APPEND(highs, cell->change.ratio.high);
    }
    /* The scatter of many cells says more than their own intervals; that of a few says less. */
    struct estimate typical = {quantile(ratios, 0.5), quantile(lows, 0.5), quantile(highs, 0.5)};
    struct estimate ratio = ratios.count < 6 ? widen(typical, fmax(drift, comparison->noise))
                                             : widen(estimate_median(ratios), drift);
    APPEND(comparison->contenders,
           (struct contender_change){
               any->cell.contender, ratios.count,
               judge_change(comparison, ratio, widen(typical, drift).high, any->kind, tolerance)});
}

/* Neighbours on a shared machine can change the cost of reading memory by a third, and every kernel
 * pays that. So a cell may move by as many microseconds as a bare read of its rows may have. */
static double noise_of_rows(const struct comparison *comparison, const struct cell_change *cell) {
    struct cell read = limit_cell(&cell->before->cell, "read");
    const struct measurement *before = results_find(comparison->before, &read);
    const struct measurement *after = results_find(comparison->after, &read);
    if (!is_timed(before) || !is_timed(after) || !on_one_processor(comparison))
        return 0;
    struct estimate ratio = estimate_ratio(after->samples, before->samples);
    return fmax(ratio.high - 1, 1 - ratio.low) * before->median /
           fmin(cell->before->median, cell->after->median);
}

static void judge_all(struct comparison *comparison, double drift, double tolerance) {
    struct names judged = {0};
    FOR_EACH (cell, comparison->cells) {
        if (both_timed(cell) && !has_name(judged, cell->after->cell.contender)) {
            APPEND(judged, cell->after->cell.contender);
            judge_contender(comparison, cell->after, drift, tolerance);
        }
    }
    FOR_EACH (cell, comparison->cells) {
        if (!both_timed(cell)) {
            cell->change.is_regression =
                cell->after->fault && cell->after->kind == CONTENDER_KERNEL;
            comparison->regressions += cell->change.is_regression;
            continue;
        }
        double own_noise = noise_of_rows(comparison, cell);
        struct estimate ratio = widen(cell->change.ratio, fmax(comparison->noise, own_noise));
        /* Among a sweep's hundreds of cells some interval is always wide, so there a cell must look
         * serious. It is the contender's typical interval that must be narrow. */
        double feared = comparison->is_interleaved ? ratio.high : ratio.value / (1 + own_noise);
        cell->change = judge_change(comparison, ratio, feared, cell->after->kind, tolerance);
        comparison->verdicts[cell->change.verdict]++;
    }
    comparison->steadiness[0] = steadiness_of(comparison->before);
    comparison->steadiness[1] = steadiness_of(comparison->after);
}

/* Whether a file's rows are known to differ between two runs, though it has one name. */
static bool rows_changed(const struct results *a, const struct results *b, const char *dist) {
    const struct description *first = find_description(a->distributions, dist);
    const struct description *second = find_description(b->distributions, dist);
    return first && second && !same_text(first->checksum, second->checksum);
}

/* The limits and the peers are the same code on both sides, so how far they moved between two runs
 * on one processor is noise. This sets the most that one moved, and returns the drift of them all.
 * Bare reads are left to noise_of_rows(). */
static double measure_noise(struct comparison *comparison) {
    const struct results *before = comparison->before;
    const struct results *after = comparison->after;
    bool built_alike = same_text(before->build.compiler, after->build.compiler) &&
                       same_text(before->build.flags, after->build.flags);
    struct numbers moves = {0};
    FOR_EACH (cell, comparison->cells) {
        enum contender_kind kind = cell->after->kind;
        if (!both_timed(cell) || !on_one_processor(comparison) ||
            !(kind == CONTENDER_LIMIT || (kind == CONTENDER_PEER && built_alike)))
            continue;
        APPEND(moves, log(cell->change.ratio.value));
        if (!same_text(cell->after->cell.contender, "read"))
            comparison->noise = fmax(comparison->noise, expm1(fabs(LAST(moves))));
    }
    return moves.count > 0 ? expm1(fabs(quantile(moves, 0.5))) : 0;
}

struct comparison compare_sweeps(const struct results *before, const struct results *after,
                                 double tolerance) {
    struct comparison comparison = {.before = before, .after = after};
    const char *best_before = best_isa_of(&before->machine);
    const char *best_after = best_isa_of(&after->machine);
    FOR_EACH (measurement, before->measurements) {
        /* Each machine's best instruction set is paired with the other's, whatever their names. */
        struct cell cell = (*measurement)->cell;
        if (same_text(cell.isa, best_before))
            cell.isa = best_after;
        else if (same_text(cell.isa, best_after) ||
                 (*best_after && !has_name(split_text(after->machine.isas, " "), cell.isa)))
            continue;
        bool has_other_rows = rows_changed(before, after, cell.dist);
        if (has_other_rows)
            add_name(&comparison.changed_rows, cell.dist);
        add_pair(&comparison, *measurement, has_other_rows ? NULL : results_find(after, &cell));
    }
    comparison.unpaired =
        before->measurements.count + after->measurements.count - 2 * comparison.cells.count;
    judge_all(&comparison, measure_noise(&comparison), tolerance);
    return comparison;
}

/* The same results, under the name and version of one of their libraries. */
static const struct results *side_of(const struct results *results, const char *library) {
    const struct description *description = find_description(results->contenders, library);
    struct results *side = NEW(struct results, 1);
    *side = *results;
    side->label = library;
    side->build = (struct build){description->summary, description->checksum, "", "", ""};
    return side;
}

struct comparison compare_libraries(const struct results *results, const char *before,
                                    const char *after, double tolerance) {
    struct comparison comparison = {.before = side_of(results, before),
                                    .after = side_of(results, after),
                                    .is_interleaved = true};
    FOR_EACH (measurement, results->measurements) {
        struct cell cell = (*measurement)->cell;
        cell.library = after;
        if (same_text((*measurement)->cell.library, before))
            add_pair(&comparison, *measurement, results_find(results, &cell));
    }
    judge_all(&comparison, 0, tolerance);
    return comparison;
}

bool add_run(struct results *runs, const struct results *another, struct failure *failure) {
    if (!same_text(runs->build.id, another->build.id) ||
        !same_text(runs->machine.cpu, another->machine.cpu))
        return fail(failure, "%s is no repeat of %s: the build or processor differs",
                    another->label, runs->label);
    FOR_EACH (dist, runs->distributions)
        if (rows_changed(runs, another, dist->name))
            return fail(failure, "%s is no repeat of %s: the rows of %s differ", another->label,
                        runs->label, dist->name);
    FOR_EACH (each, runs->measurements) {
        struct measurement *measurement = *each;
        const struct measurement *repeat = results_find(another, &measurement->cell);
        if (repeat && repeat->fault)
            *measurement = *repeat;
        if (!is_timed(measurement) || !is_timed(repeat))
            continue;
        FOR_EACH (sample, repeat->samples)
            APPEND(measurement->samples,
                   (struct sample){LAST(measurement->samples).round + 1, sample->time});
        summarize_samples(measurement);
    }
    runs->complete = runs->complete && another->complete;
    return true;
}
