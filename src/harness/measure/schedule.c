#include "harness/measure/schedule.h"

#include "harness/measure/progress.h"
#include "harness/measure/stage.h"
#include "harness/support/order.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_GROUP = 48 };

/* Zero for cells that are measured in the same rounds. */
static int compare_groups(const struct cell *a, const struct cell *b) {
    const double keys[][2] = {
        {(double)a->vocab, (double)b->vocab},
        {(double)strcmp(a->dist, b->dist), 0},
        {a->half, b->half},
        {a->dtype, b->dtype},
        {a->cache, b->cache},
        {(double)a->batch, (double)b->batch},
        {a->job, b->job},
        {(double)a->k, (double)b->k},
        {a->p, b->p},
        {a->min_p, b->min_p},
        {a->temperature, b->temperature},
    };
    return order_by_keys(keys, sizeof keys / sizeof *keys);
}

static int compare_items(const void *first, const void *second) {
    const struct cell *a = &((const struct measurement *)first)->cell;
    const struct cell *b = &((const struct measurement *)second)->cell;
    const double keys[][2] = {
        {compare_groups(a, b), 0},
        {(double)a->threads, (double)b->threads},
        {(double)strcmp(a->isa, b->isa), 0},
        {(double)strcmp(a->contender, b->contender), 0},
        {(double)a->bucket_count, (double)b->bucket_count},
        {a->bucket_low, b->bucket_low},
        {a->bucket_high, b->bucket_high},
    };
    return order_by_keys(keys, sizeof keys / sizeof *keys);
}

void schedule_order(struct grid *grid) {
    if (grid->count)
        qsort(grid->items, grid->count, sizeof *grid->items, compare_items);
}

/* Whole-row sorts cost about this much a logit on a current core, and the rest far less. */
static double guess_call_seconds(const struct cell *cell, const struct machine *machine) {
    const char *name = cell->contender;
    bool sorts_row = strcmp(name, "sort") == 0 || strcmp(name, "std_sort") == 0;
    double sorted = sorts_row ? (double)cell->vocab : 0;
    if (strstr(name, "partial_sort") || strstr(name, "heap"))
        sorted = 3 * (double)cell->k;
    double flush = cell->cache == CACHE_COLD ? 2e-11 * (double)flush_bytes(machine) : 0;
    return (double)cell->batch * (6e-8 * sorted + 5e-10 * (double)cell->vocab) + flush;
}

static double guess_seconds(const struct grid *grid, size_t index, const struct machine *machine,
                            struct effort effort) {
    const struct cell *cell = &grid->items[index].cell;
    if (grid->items[index].outcome != OUTCOME_PENDING)
        return 0;
    double calls = (double)(effort.repetitions + 2) * (effort.all_rows ? MIN_ROWS : 1);
    bool new_rows = index == 0 || !cell_same_rows(cell, &grid->items[index - 1].cell);
    return fmax(effort.seconds, calls * guess_call_seconds(cell, machine)) +
           (new_rows ? 1e-7 : 4e-9) * MIN_ROWS * (double)cell->vocab;
}

double schedule_seconds(const struct grid *grid, const struct machine *machine,
                        struct effort effort) {
    double seconds = 0;
    for (size_t index = 0; index < grid->count; index++)
        seconds += guess_seconds(grid, index, machine, effort);
    return seconds;
}

static size_t group_size(const struct grid *grid, size_t first) {
    const struct measurement *items = grid->items + first;
    size_t size = 0;
    while (first + size < grid->count && size < MAX_GROUP &&
           items[size].outcome == OUTCOME_PENDING &&
           compare_groups(&items[0].cell, &items[size].cell) == 0)
        size++;
    return size;
}

bool schedule_run(struct bench *bench, struct effort effort, struct grid *grid,
                  const struct checkpoint *checkpoint, struct failure *failure) {
    struct progress progress = progress_start("measuring");
    double total = schedule_seconds(grid, &bench->machine, effort);
    double done = 0;
    bool ok = true;
    for (size_t first = 0; ok && first < grid->count; first++) {
        size_t size = group_size(grid, first);
        if (size == 0)
            continue;
        for (size_t index = first; index < first + size; index++)
            done += guess_seconds(grid, index, &bench->machine, effort);
        ok = measure_cells(bench, effort, grid->items + first, size, failure) &&
             (!checkpoint || checkpoint->reached(checkpoint->data, failure));
        if (ok)
            progress_update(&progress, done / total);
    }
    progress_clear(&progress);
    return ok;
}

bool report_wrong_answers(const struct measurement *items, size_t count, struct failure *failure) {
    size_t wrong_kernels = 0;
    for (const struct measurement *item = items; item < items + count; item++) {
        if (item->outcome != OUTCOME_WRONG)
            continue;
        char name[CELL_NAME_SIZE];
        cell_name(&item->cell, name);
        fprintf(stderr, "wrong answer, not timed: %s: %s\n", name, item->fault);
        wrong_kernels += item->kind != CONTENDER_PEER;
    }
    return wrong_kernels == 0 ||
           fail(failure, "a kernel gave a wrong answer in %zu cells; run 'topkp check'",
                wrong_kernels);
}
