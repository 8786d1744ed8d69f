#include "harness/measure/schedule.h"

#include "harness/measure/caches.h"
#include "harness/measure/placement.h"
#include "harness/measure/progress.h"
#include "harness/measure/rounds.h"
#include "harness/model/axis.h"
#include "harness/util/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Cells are finished, and so can be saved, in portions that take about this long. */
static const double portion_seconds = 1.5;

static void describe(struct descriptions *descriptions, const struct description *description) {
    if (!find_description(*descriptions, description->name))
        APPEND(*descriptions, *description);
}

struct measurement *enter_cell(struct results *results, const struct cell *cell) {
    const struct contender *contender = find_contender(cell->contender);
    struct measurement *measurement = results_add(results, cell);
    measurement->kind = contender->kind;
    describe(&results->contenders, &contender->description);
    describe(&results->distributions, &find_dist(cell->dist)->description);
    return measurement;
}

/* Whole-row sorts cost about this much a logit on a current core, and the rest far less. */
static double guess_call_seconds(const struct cell *cell) {
    const char *name = cell->contender;
    double sorted =
        same_text(name, "sort") || same_text(name, "std_sort") ? (double)cell->vocab : 0;
    if (strstr(name, "partial_sort") || strstr(name, "heap"))
        sorted = 3 * (double)cell->k;
    return (double)cell->batch * (6e-8 * sorted + 5e-10 * (double)cell->vocab);
}

static double seconds_for(const struct results *results, const struct cell *cell,
                          struct effort effort) {
    const struct measurement *known = results_find(results, cell);
    double call =
        is_timed(known) ? known->median * 1e-6 * (double)cell->batch : guess_call_seconds(cell);
    double calls = effort.all_rows ? ceil(MIN_ROWS / (double)cell->batch) : 1;
    double repetition = fmax(1.5 * effort.seconds, (calls + 1) * call);
    if (cell->cache != CACHE_WARM)
        repetition += flushing_seconds(2.5e-11 * (double)flush_bytes(&results->machine), effort);
    return (double)effort.repetitions * repetition +
           (is_timed(known) ? 0 : 2 * call + 1e-8 * (double)cell->vocab);
}

double expected_seconds(const struct results *results, struct cells cells, struct effort effort) {
    double seconds = 0;
    FOR_EACH (cell, cells)
        seconds += seconds_for(results, cell, effort);
    return seconds;
}

/* Puts cells on the same rows together, and among those the ones to be compared. */
static int order_for_measuring(const void *left, const void *right) {
    const struct cell *a = &(*(struct measurement *const *)left)->cell;
    const struct cell *b = &(*(struct measurement *const *)right)->cell;
    int order = order_cells(a, b, axes_with_role(ROLE_ROWS));
    order = order ? order : order_cells(a, b, axes_with_role(ROLE_TASK));
    return order ? order : order_cells(a, b, ALL_AXES);
}

/* Each cell once, without those that have a fault or no room for more samples. */
static struct measurements line_up(struct results *results, struct cells cells,
                                   struct effort effort) {
    struct measurements all = {0};
    FOR_EACH (cell, cells)
        APPEND(all, enter_cell(results, cell));
    SORT(all, order_for_measuring);
    struct measurements wanted = {0};
    FOR_EACH (each, all)
        if ((each == all.items || *each != each[-1]) && !(*each)->fault &&
            (*each)->samples.count + effort.repetitions <= MAX_REPETITIONS)
            APPEND(wanted, *each);
    return wanted;
}

static int64_t next_round(const struct results *results) {
    int64_t round = 0;
    FOR_EACH (each, results->measurements)
        if (is_timed(*each))
            round = MAX(round, LAST((*each)->samples).round + 1);
    return round;
}

static void warn_of_placement(const struct machine *machine, struct cells cells) {
    int64_t threads = 0;
    FOR_EACH (cell, cells)
        threads = MAX(threads, cell->threads);
    if (!machine->pinned)
        fputs("note: the timed thread cannot be pinned here, so times may vary more\n", stderr);
    if (machine->cpus == 1)
        fputs("note: only one CPU is available, so any other work will disturb the times\n",
              stderr);
    if (threads > MAX(machine->cpus, 1))
        fputs("note: --threads asks for more threads than there are CPUs\n", stderr);
}

bool measure_cells(struct bench *bench, struct cells cells, struct effort effort,
                   struct range progress, struct failure *failure) {
    struct results *results = bench->results;
    struct measurements wanted = line_up(results, cells, effort);
    int64_t first_round = next_round(results);
    double total = 0;
    FOR_EACH (each, wanted)
        total += seconds_for(results, &(*each)->cell, effort);
    if (!bench->has_begun)
        warn_of_placement(&results->machine, cells);
    bench->has_begun = true;
    show_progress(progress.low);

    bool ok = true;
    double done = 0;
    double seconds = 0;
    struct measurements portion = {0};
    FOR_EACH (each, wanted) {
        const struct cell *cell = &(*each)->cell;
        const struct cell *next = each < &LAST(wanted) ? &each[1]->cell : NULL;
        APPEND(portion, *each);
        seconds += seconds_for(results, cell, effort);
        if (next && order_cells(cell, next, axes_with_role(ROLE_ROWS)) == 0 &&
            (seconds < portion_seconds || take_turns(cell, next)))
            continue;
        ok = measure_portion(results, portion, effort, first_round, failure) &&
             (!bench->checkpoint || bench->checkpoint(bench, failure));
        if (!ok)
            break;
        done += seconds;
        show_progress(part_of(progress, 0, done / total).high);
        portion.count = 0;
        seconds = 0;
    }
    clear_progress();
    return ok;
}
