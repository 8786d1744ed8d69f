#include "harness/tuning/duel.h"

#include "harness/analysis/axis.h"
#include "harness/analysis/duel_findings.h"
#include "harness/analysis/series.h"
#include "harness/measure/progress.h"
#include "harness/process/worker.h"
#include "harness/tuning/pairing.h"
#include "harness/tuning/values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PASSES = 3, POINTS_PER_CROSSING = 5, MAX_FIRST_POINTS = MAX_DUEL_POINTS / 2 };

/* A duel's samples: one from each process, at each point. */
struct arena {
    const struct duel_request *request;
    uint64_t seed;
    struct progress progress;
    double done, share; /* of the whole work: finished, and one process's */
    struct cell cells[2];
    struct duel duel;
    struct number_list values, fresh; /* all that are measured or about to be; the latter */
    struct duel_point points[MAX_DUEL_POINTS];
    double times[MAX_DUEL_POINTS][2][MAX_PROCESSES];
    struct measurement items[2 * MAX_DUEL_POINTS];
};

static bool measure_once(struct arena *arena, struct effort effort, size_t process,
                         struct failure *failure) {
    size_t count = 2 * arena->fresh.count;
    for (size_t i = 0; i < count; i++) {
        arena->items[i] = (struct measurement){.cell = arena->cells[i % 2]};
        cell_set_value(&arena->items[i].cell, arena->duel.slot, arena->fresh.values[i / 2]);
    }
    /* Each process draws its own rows, so that the interval counts their variation too. */
    if (!measure_in_worker(arena->request->argc, arena->request->argv, arena->seed + process,
                           effort, arena->items, count, failure))
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct measurement *item = &arena->items[i];
        if (item->outcome != OUTCOME_TIMED) {
            char name[CELL_NAME_SIZE];
            cell_name(&item->cell, name);
            return fail(failure, "%s %s%s", name,
                        item->outcome == OUTCOME_WRONG ? "gave a wrong answer: " : "cannot run",
                        item->fault);
        }
        arena->times[arena->duel.count + i / 2][i % 2][process] = item->median;
    }
    return true;
}

static int by_value(const void *left, const void *right) {
    double a = ((const struct duel_point *)left)->value;
    double b = ((const struct duel_point *)right)->value;
    return (a > b) - (a < b);
}

static bool measure_fresh_values(struct arena *arena, struct effort effort,
                                 struct failure *failure) {
    size_t processes = arena->request->processes;
    for (size_t process = 0; process < processes; process++) {
        if (arena->fresh.count > 0 && !measure_once(arena, effort, process, failure))
            return false;
        arena->done += arena->share;
        progress_update(&arena->progress, arena->done);
    }
    for (size_t i = 0; i < arena->fresh.count; i++) {
        size_t point = arena->duel.count++;
        arena->points[point] = (struct duel_point){arena->fresh.values[i],
                                                   {arena->times[point][0], processes},
                                                   {arena->times[point][1], processes}};
    }
    qsort(arena->points, arena->duel.count, sizeof *arena->points, by_value);
    arena->fresh.count = 0;
    return true;
}

static void want_value(struct arena *arena, double value) {
    size_t known = arena->values.count;
    if (number_list_add(&arena->values, value) && arena->values.count > known)
        number_list_add(&arena->fresh, value);
}

/* The second pass spans each crossing's tie band, and the third its interval. */
static void want_values_near_crossings(struct arena *arena, int pass) {
    tkp_slot slot = arena->duel.slot;
    struct crossover crossover;
    find_crossover(&arena->duel, &crossover);
    double margin = pass == 1 ? 0.15 : 0.03;
    for (size_t i = 0; i < crossover.crossing_count; i++) {
        const struct crossing *crossing = &crossover.crossings[i];
        double low = axis_position(slot, pass == 1 ? crossing->tie_low : crossing->at.low);
        double high = axis_position(slot, pass == 1 ? crossing->tie_high : crossing->at.high);
        low = fmax(axis_round(slot, axis_value(slot, low - margin)), arena->points[0].value);
        high = fmin(axis_round(slot, axis_value(slot, high + margin)),
                    arena->points[arena->duel.count - 1].value);
        for (int step = 0; step < POINTS_PER_CROSSING; step++)
            want_value(arena, axis_between(slot, low, high, step / (POINTS_PER_CROSSING - 1.0)));
    }
}

static bool start_duel(struct arena *arena, const struct pairing *pairing, size_t index,
                       struct failure *failure) {
    pairing_cells(pairing, index, arena->cells);
    arena->duel = (struct duel){pairing->slot, arena->points, 0, true};
    fill_grid(pairing->slot, arena->cells[0].vocab, pairing->typed, 1, &arena->fresh);
    if (arena->fresh.count == 0)
        return fail_usage(failure,
                          "there is nothing to measure: k must be below the vocabulary "
                          "(%zu), and p below 1",
                          arena->cells[0].vocab);
    if (arena->fresh.count > MAX_FIRST_POINTS)
        return fail_usage(failure, "more than %d values of k or p; give the ends of the range",
                          MAX_FIRST_POINTS);
    arena->values = arena->fresh;
    double against = arena->request->against;
    if (against < (pairing->slot == TKP_SLOT_TOP_K ? (double)arena->cells[0].vocab : 1))
        want_value(arena, against);
    return true;
}

static bool fight(struct arena *arena, struct failure *failure) {
    /* Top-k costs much the same on every row, so a slow point may do with a few; top-p does not. */
    const struct effort coarse = {1, 0.004, arena->duel.slot == TKP_SLOT_TOP_P};
    const struct effort fine = {3, 0.006, true};
    for (int pass = 0; pass < PASSES; pass++) {
        if (pass > 0)
            want_values_near_crossings(arena, pass);
        if (!measure_fresh_values(arena, pass == 0 ? coarse : fine, failure))
            return false;
    }
    return true;
}

static bool fight_each(struct arena *arena, const struct pairing *pairing, const char *usual_isa,
                       json_t **duels, struct failure *failure) {
    double work = 0;
    for (size_t i = 0; i < pairing->count; i++) {
        if (!start_duel(arena, pairing, i, failure))
            return false;
        work += (double)(arena->cells[0].vocab * PASSES * arena->request->processes);
    }
    for (size_t i = 0; i < pairing->count; i++) {
        start_duel(arena, pairing, i, failure);
        arena->share = (double)arena->cells[0].vocab / work;
        if (!fight(arena, failure))
            return false;
        struct cell task = arena->cells[0];
        cell_set_isa(&task, pairing->task.isa);
        append_json(duels, merge_json(task_to_json(&task, usual_isa),
                                      find_duel_findings(&arena->duel, arena->request->names,
                                                         arena->request->against)));
    }
    return true;
}

json_t *fight_duels(struct bench *bench, const struct duel_request *request,
                    struct failure *failure) {
    struct pairing pairing;
    if (!plan_pairing(bench, request->names, request->against, &pairing, failure))
        return NULL;
    struct arena *arena = calloc(1, sizeof *arena);
    if (!arena) {
        fail(failure, "out of memory");
        return NULL;
    }
    arena->request = request;
    arena->seed = bench->seed;
    arena->progress = progress_start("measuring");
    json_t *duels = json_array();
    bool ok = fight_each(arena, &pairing, best_isa_of(&bench->machine), &duels, failure);
    progress_clear(&arena->progress);
    free(arena);
    if (!ok) {
        json_decref(duels);
        return NULL;
    }
    struct build build = this_build();
    json_t *result =
        json_pack("{s:s, s:s, s:s, s:I, s:o, s:o, s:o}", "first", request->names[0], "second",
                  request->names[1], "axis", place_of(&pairing.task).axis, "processes",
                  (json_int_t)request->processes, "machine", machine_to_json(&bench->machine),
                  "build", build_to_json(&build), "duels", duels);
    if (!result)
        fail(failure, "out of memory");
    return result;
}
