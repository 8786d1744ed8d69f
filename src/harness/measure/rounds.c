#include "harness/measure/rounds.h"

#include "harness/measure/caches.h"
#include "harness/measure/placement.h"
#include "harness/measure/stopwatch.h"
#include "harness/measure/worker.h"
#include "harness/model/axis.h"
#include "harness/util/quantiles.h"
#include "harness/util/text.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_CALLS = 4096 };

/* Top-p's time depends on the row, so a repetition may take this many times as long to visit all.
 */
static const double overrun_for_top_p = 50;

/* One worker's task. */
struct round {
    struct measurements cells;
    struct repetition *repetitions; /* shared; one for each cell */
    bool is_check;
    uint64_t seed; /* of the rows */
};

/* What a cell has gathered, until the whole portion is finished. */
struct gathered {
    struct samples samples;
    struct numbers call_times;
};

bool take_turns(const struct cell *a, const struct cell *b) {
    return order_cells(a, b, axes_with_role(ROLE_ROWS) | axes_with_role(ROLE_TASK)) == 0;
}

/* A flush takes far longer than most calls, so it has an allowance of its own. */
double flushing_seconds(double flush_seconds, struct effort effort) {
    return flush_seconds * fmin(fmax(floor(10 * effort.seconds / flush_seconds), 1), MIN_ROWS);
}

static void work(void *data) {
    const struct round *round = data;
    struct {
        LIST_OF(struct repetition *);
    } turns = {0};
    start_stopwatch();
    for (size_t i = 0; i < round->cells.count; i++) {
        struct repetition *repetition = &round->repetitions[i];
        struct failure ignored; /* the main process has loaded these rows before */
        if (!repetition->has_ended) {
            repetition->rows = rows_for(repetition->cell, round->seed, &ignored);
            if (round->is_check)
                check_cell(repetition);
            else
                APPEND(turns, repetition);
        }
        if (turns.count > 0 &&
            (i + 1 == round->cells.count || !take_turns(repetition->cell, repetition[1].cell))) {
            take_repetitions(turns.items, turns.count);
            turns.count = 0;
        }
    }
}

static void set_fault(struct measurement *measurement, const char *fault) {
    *measurement = (struct measurement){
        .cell = measurement->cell, .kind = measurement->kind, .fault = printable(fault)};
}

/* Each further hang would cost as long as the first, so such a contender is not called again. */
static bool has_hung(const struct results *results, const struct measurement *measurement) {
    FOR_EACH (other, results->measurements)
        if ((*other)->fault && g_str_has_prefix((*other)->fault, "hung") &&
            same_text((*other)->cell.contender, measurement->cell.contender))
            return true;
    return false;
}

/* Blames the cell that was running; false if none was. */
static bool blame(const struct round *round, const char *mishap) {
    for (size_t i = 0; i < round->cells.count; i++) {
        struct repetition *repetition = &round->repetitions[i];
        if (repetition->has_begun && !repetition->has_ended) {
            set_fault(round->cells.items[i], mishap);
            return true;
        }
    }
    return false;
}

/* Starts a worker, and after a mishap another for the cells that are left. */
static bool run_round(const struct results *results, struct round *round, struct failure *failure) {
    for (;;) {
        bool any_left = false;
        for (size_t i = 0; i < round->cells.count; i++) {
            struct measurement *measurement = round->cells.items[i];
            struct repetition *repetition = &round->repetitions[i];
            if (!measurement->fault && measurement->kind == CONTENDER_PLUGIN &&
                has_hung(results, measurement))
                set_fault(measurement, "not called again after it hung");
            if (!measurement->fault && repetition->has_ended && repetition->fault[0])
                set_fault(measurement, repetition->fault);
            repetition->has_ended = repetition->has_ended || measurement->fault;
            any_left = any_left || !repetition->has_ended;
        }
        const char *mishap = NULL;
        if (!any_left)
            return true;
        if (!run_worker(work, round, &mishap, failure))
            return false;
        if (mishap && !blame(round, mishap))
            return fail(failure, "a measuring process %s", mishap);
    }
}

static void clear_round(struct round *round, double seconds, int64_t number) {
    for (size_t i = 0; i < round->cells.count; i++) {
        const struct measurement *measurement = round->cells.items[i];
        round->repetitions[i] = (struct repetition){
            .cell = &measurement->cell,
            .contender = find_contender(measurement->cell.contender),
            .seconds = seconds,
            .calls = (size_t)measurement->calls,
            .first_call = (size_t)(number * measurement->calls),
            .has_ended = round->is_check && is_timed(measurement),
        };
    }
}

static int64_t calls_per_repetition(const struct results *results, const struct cell *cell,
                                    size_t rotation, double step_seconds, struct effort effort) {
    double flush = cell->cache == CACHE_WARM ? 0 : prepare_flush(flush_bytes(&results->machine));
    double affordable = effort.seconds / step_seconds;
    if (flush > 0)
        affordable = fmin(affordable, round(flushing_seconds(flush, effort) / flush));
    size_t calls = (size_t)fmin(fmax(affordable, 1), MAX_CALLS);
    if (calls >= rotation)
        return (int64_t)(calls / rotation * rotation);
    bool needs_all_rows =
        effort.all_rows || (cell->job == JOB_TOP_P && (double)rotation * (step_seconds + flush) <
                                                          overrun_for_top_p * effort.seconds);
    return (int64_t)(needs_all_rows ? rotation : calls);
}

/* Checks the cells that have no times yet, and learns how many calls each can afford. */
static bool check_cells(const struct results *results, struct round *round, struct effort effort,
                        struct failure *failure) {
    size_t *rotations = NEW(size_t, round->cells.count);
    for (size_t i = 0; i < round->cells.count; i++) {
        const struct measurement *measurement = round->cells.items[i];
        struct rows *rows = rows_for(&measurement->cell, results->seed, failure);
        if (!rows)
            return false;
        rotations[i] = calls_per_rotation(&measurement->cell, rows);
        /* Here, so that later workers inherit the ranks. */
        for (size_t row = 0; row < rows->count; row++)
            if (is_pending(measurement) && measurement->kind != CONTENDER_LIMIT)
                ranked_row(rows, row);
    }
    round->is_check = true;
    clear_round(round, effort.seconds * (double)effort.repetitions / 2, 0);
    if (!run_round(results, round, failure))
        return false;
    round->is_check = false;
    for (size_t i = 0; i < round->cells.count; i++) {
        struct measurement *measurement = round->cells.items[i];
        if (is_pending(measurement))
            measurement->calls = calls_per_repetition(results, &measurement->cell, rotations[i],
                                                      round->repetitions[i].step_seconds, effort);
    }
    return true;
}

static void gather(struct results *results, const struct repetition *repetition, int64_t round,
                   struct gathered *gathered) {
    APPEND(gathered->samples, (struct sample){round, repetition->time});
    for (size_t call = 0; call < MIN(repetition->call_count, KEPT_CALLS); call++)
        APPEND(gathered->call_times, repetition->call_times[call]);
    results->interference.seconds += repetition->interference.seconds;
    results->interference.lost_seconds += repetition->interference.lost_seconds;
    results->interference.calls += repetition->interference.calls;
    results->interference.preempted_calls += repetition->interference.preempted_calls;
}

static void finish(struct measurement *measurement, struct gathered gathered) {
    if (measurement->fault)
        return;
    if (!is_timed(measurement))
        measurement->tail = quantile(
            gathered.call_times.count ? gathered.call_times : times_of(gathered.samples), 0.95);
    FOR_EACH (sample, gathered.samples)
        APPEND(measurement->samples, *sample);
    summarize_samples(measurement);
}

bool measure_portion(struct results *results, struct measurements portion, struct effort effort,
                     int64_t first_round, struct failure *failure) {
    size_t bytes = portion.count * sizeof(struct repetition);
    struct round round = {portion, share_memory(bytes), false, results->seed};
    struct gathered *gathered = NEW(struct gathered, portion.count);
    bool ok = check_cells(results, &round, effort, failure);
    for (int64_t number = first_round; ok && number < first_round + (int64_t)effort.repetitions;
         number++) {
        round.seed = results->seed + (effort.new_rows ? (uint64_t)number : 0);
        clear_round(&round, effort.seconds, number);
        ok = run_round(results, &round, failure);
        for (size_t i = 0; ok && i < portion.count; i++)
            gather(results, &round.repetitions[i], number, &gathered[i]);
    }
    for (size_t i = 0; ok && i < portion.count; i++)
        finish(portion.items[i], gathered[i]);
    unshare_memory(round.repetitions, bytes);
    trim_rows();
    return ok;
}
