#include "harness/plan/search.h"

#include "harness/analysis/scale.h"
#include "harness/analysis/thresholds.h"
#include "harness/data/workload.h"
#include "harness/measure/contender.h"
#include "harness/measure/progress.h"
#include "harness/measure/timer.h"
#include "harness/model/parse.h"

#include <math.h>

static const double usual_ps[] = {0.1, 0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999};

/* INFINITY past the last. */
static double usual_value_at(const struct axis *axis, size_t index) {
    if (is_along_k(axis))
        return ldexp(1, (int)index);
    return index < G_N_ELEMENTS(usual_ps) ? usual_ps[index] : INFINITY;
}

struct values starting_values(const struct axis *axis, int64_t vocab, struct values typed,
                              size_t stride) {
    double off = is_along_k(axis) ? (double)vocab : 1; /* from here on no kernel is chosen */
    double low = typed.count ? typed.items[0].number : usual_value_at(axis, 0);
    double high = is_along_k(axis) ? floor(0.75 * off) : usual_ps[G_N_ELEMENTS(usual_ps) - 1];
    if (typed.count > 0)
        high = LAST(typed).number < off ? LAST(typed).number : fmax(high, low);
    struct values values = {0};
    if (low >= off || high < low)
        return values;
    FOR_EACH (value, typed)
        if (value->number < off)
            add_value(&values, *value);
    add_value(&values, (struct value){.number = low});
    add_value(&values, (struct value){.number = high});
    for (size_t i = 0; usual_value_at(axis, i) < high; i += stride)
        if (usual_value_at(axis, i) > low)
            add_value(&values, (struct value){.number = usual_value_at(axis, i)});
    return values;
}

void add_along(struct cells *cells, struct cell cell, const struct axis *axis,
               struct values values) {
    FOR_EACH (value, values) {
        cell_set(&cell, axis, *value);
        APPEND(*cells, cell);
    }
}

const struct axis *axis_to_search(enum job job, struct failure *failure) {
    struct cell cell = usual_cell(job);
    if (!series_axis(&cell))
        fail_usage(failure, "--job: %s has neither k nor p to choose a kernel by", job_title(job));
    return series_axis(&cell);
}

/* The first pass spans a crossing's tie band, and the second its interval, with a margin. */
static void add_values_around(struct cells *cells, const struct series *series,
                              const struct crossing *crossing, int count, bool is_first_pass) {
    const struct axis *axis = series->axis;
    double margin = is_first_pass ? 0.15 : 0.03;
    double low = position_of(axis, is_first_pass ? crossing->tie_low : crossing->threshold.low);
    double high = position_of(axis, is_first_pass ? crossing->tie_high : crossing->threshold.high);
    low = fmax(value_at(axis, low - margin, round), series->values.items[0]);
    high = fmin(value_at(axis, high + margin, round), LAST(series->values));
    for (int step = 0; step < count; step++) {
        double value = value_between(axis, low, high, step / (count - 1.0));
        size_t index = index_of_value(series, value);
        if (index < series->values.count)
            continue;
        add_cells_at(cells, series, crossing->below, value);
        add_cells_at(cells, series, crossing->above, value);
    }
}

static struct cells cells_around_thresholds(const struct search *search,
                                            const struct results *results, bool is_first_pass) {
    size_t mark = mark_kept();
    struct cells cells = {0};
    struct series_list contests = search->contests(results, search->data);
    FOR_EACH (series, contests) {
        struct crossings crossings = crossings_of(series, divide_range(series, ANY_NUMBER));
        FOR_EACH (crossing, crossings)
            add_values_around(&cells, series, crossing, search->new_values, is_first_pass);
    }
    release_kept_since(mark, cells.items);
    return results->measurements.count + cells.count <= MAX_CELLS ? cells : (struct cells){0};
}

void add_doubt(struct doubts *doubts, const struct measurement *first,
               const struct measurement *second) {
    APPEND(*doubts, (struct cells){0});
    APPEND(LAST(*doubts), first->cell);
    if (second)
        APPEND(LAST(*doubts), second->cell);
}

/* At each value: the fastest line, and those that are not known to tie with it or to lose. */
static void add_doubts_in(struct doubts *doubts, const struct series *series) {
    for (size_t i = 0; i < series->values.count; i++) {
        const struct line *fastest = fastest_at(series, i);
        struct cells cells = {0};
        FOR_EACH (line, series->lines)
            if (line != fastest && has_point(line, i) &&
                judge(ratio_at(line, fastest, i)) == VERDICT_INCONCLUSIVE)
                add_cells_at(&cells, series, line, series->values.items[i]);
        if (cells.count > 0) {
            add_cells_at(&cells, series, fastest, series->values.items[i]);
            APPEND(*doubts, cells);
        }
    }
}

/* Resumed results may hold cells whose file or plug-in this command line does not name. */
static bool can_take_more(const struct results *results, struct cells cells, struct effort effort) {
    FOR_EACH (cell, cells)
        if (results_find(results, cell)->samples.count + effort.repetitions > MAX_REPETITIONS ||
            !find_dist(cell->dist) || !cell_is_supported(cell))
            return false;
    return true;
}

/* As many of the doubtful cells as should fit into the time. */
static struct cells doubtful_cells(const struct search *search, const struct results *results,
                                   double seconds) {
    size_t mark = mark_kept();
    struct doubts doubts = {0};
    struct series_list contests =
        search->contests ? search->contests(results, search->data) : (struct series_list){0};
    FOR_EACH (series, contests)
        add_doubts_in(&doubts, series);
    if (search->add_doubts)
        search->add_doubts(&doubts, results, search->data);
    struct cells cells = {0};
    FOR_EACH (doubt, doubts) {
        double needed = expected_seconds(results, *doubt, search->effort);
        if (needed > seconds || !can_take_more(results, *doubt, search->effort))
            continue;
        seconds -= needed;
        FOR_EACH (cell, *doubt)
            APPEND(cells, *cell);
    }
    release_kept_since(mark, cells.items);
    return cells;
}

bool run_search(struct bench *bench, struct cells cells, const struct search *search,
                struct range progress, struct failure *failure) {
    struct results *results = bench->results;
    double start = clock_seconds();
    struct cells pending = {0};
    FOR_EACH (cell, cells)
        if (is_pending(enter_cell(results, cell)))
            APPEND(pending, *cell);

    /* Shares of the progress: refining takes about half as long as what it refines. */
    double firm = 1 / (1 + fmin(search->patience, 1) / 2);
    double planned = search->new_values ? firm / 1.5 : firm;
    struct effort first = search->effort;
    first.repetitions = search->weeds_out ? 1 : first.repetitions;
    double split = search->weeds_out ? planned / 3 : planned;
    bool ok = measure_cells(bench, pending, first, part_of(progress, 0, split), failure) &&
              (!search->weeds_out ||
               measure_cells(bench, doubtful_cells(search, results, INFINITY), search->effort,
                             part_of(progress, split, planned), failure));
    for (int pass = 0; ok && search->new_values && pass < 2; pass++)
        ok = measure_cells(
            bench, cells_around_thresholds(search, results, pass == 0), search->effort,
            part_of(part_of(progress, planned, firm), pass / 2.0, (pass + 1) / 2.0), failure);

    double allowed = search->patience * (clock_seconds() - start);
    start = clock_seconds();
    double spent = 0;
    while (ok && spent < allowed) {
        struct cells again = doubtful_cells(search, results, allowed - spent);
        if (again.count == 0)
            break;
        double until =
            fmin((spent + expected_seconds(results, again, search->effort)) / allowed, 1);
        ok = measure_cells(bench, again, search->effort,
                           part_of(part_of(progress, firm, 1), spent / allowed, until), failure);
        spent = clock_seconds() - start;
    }
    return ok;
}
