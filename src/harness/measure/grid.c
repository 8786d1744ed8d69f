#include "harness/measure/grid.h"

#include "harness/measure/stage.h"
#include "harness/results/results.h"

#include <stdlib.h>
#include <string.h>

/* Combinations that are left out still take time to go through. */
enum { MAX_COMBINATIONS = 10 * MAX_CELLS };

static bool too_many(struct failure *failure) {
    return fail_usage(failure, "the grid has more than %d cells; give fewer values", MAX_CELLS);
}

bool grid_put(struct grid *grid, const struct measurement *item, struct failure *failure) {
    char name[CELL_NAME_SIZE];
    cell_name(&item->cell, name);
    if (json_object_get(grid->names, name))
        return true;
    if (grid->count == MAX_CELLS)
        return too_many(failure);
    if (grid->count == grid->capacity) {
        size_t capacity = 2 * grid->capacity + 64;
        struct measurement *items = realloc(grid->items, capacity * sizeof *items);
        if (!items)
            return fail(failure, "out of memory");
        grid->items = items;
        grid->capacity = capacity;
    }
    if (!grid->names)
        grid->names = json_object();
    if (json_object_set_new(grid->names, name, json_true()) != 0)
        return fail(failure, "out of memory");
    grid->items[grid->count++] = *item;
    return true;
}

bool grid_add(struct grid *grid, const struct cell *cell, struct failure *failure) {
    return !cell_is_supported(cell) ||
           (stage_fits(cell, failure) &&
            grid_put(grid, &(struct measurement){.cell = *cell}, failure));
}

bool require_cells(const struct grid *grid, struct failure *failure) {
    return grid->count > 0 ||
           fail_usage(failure,
                      "nothing to measure: each k is past the vocabulary, or no chosen "
                      "kernel has code for these cells ('topkp list' shows what each has)");
}

void grid_free(struct grid *grid) {
    free(grid->items);
    json_decref(grid->names);
    *grid = (struct grid){0};
}

unsigned requested_jobs(const struct axes *axes) {
    unsigned jobs = 0;
    for (size_t index = 0; index < axes->jobs.count; index++)
        jobs |= 1U << (unsigned)axes->jobs.values[index];
    if (jobs)
        return jobs;
    return (axes->ks.count ? 1U << JOB_TOP_K : 0) | (axes->ps.count ? 1U << JOB_TOP_P : 0) |
           (axes->min_ps.count ? 1U << JOB_MIN_P : 0) |
           (axes->temperatures.count ? 1U << JOB_CHAIN : 0);
}

/* Reads one combination's number as digits, one for each axis, the fastest-changing first. Going
 * through it also multiplies up how many combinations there are. */
struct odometer {
    size_t rest;
    double combinations;
};

static size_t next_digit(struct odometer *odometer, size_t count) {
    size_t digit = odometer->rest % count;
    odometer->rest /= count;
    odometer->combinations *= (double)count;
    return digit;
}

static double pick_number(struct odometer *odometer, const struct number_list *given,
                          const struct number_list *planned, double usual) {
    const struct number_list *list = given->count ? given : planned;
    return list->count ? list->values[next_digit(odometer, list->count)] : usual;
}

static const char *pick_name(struct odometer *odometer, const struct name_list *given,
                             const struct name_list *planned, const char *usual) {
    const struct name_list *list = given->count ? given : planned;
    return list->count ? list->names[next_digit(odometer, list->count)] : usual;
}

#define PICK(axis, usual) pick_number(odometer, &given->axis, &planned->axis, (double)(usual))

static void pick_buckets(struct odometer *odometer, const struct axes *given,
                         const struct axes *planned, struct cell *cell) {
    const struct axes *ranges = given->bucket_range_count ? given : planned;
    cell->bucket_count = (size_t)PICK(bucket_counts, cell->bucket_count);
    if (ranges->bucket_range_count) {
        size_t index = next_digit(odometer, ranges->bucket_range_count);
        cell->bucket_low = ranges->bucket_ranges[index].low;
        cell->bucket_high = ranges->bucket_ranges[index].high;
    }
}

/* Threads need rows to share, and every count of them the same batch. */
static size_t batch_to_share(const struct number_list *threads) {
    size_t most = threads->count ? (size_t)threads->values[threads->count - 1] : 1;
    if (most == 1)
        return 1;
    return most < 32 ? 64 : 2 * most;
}

/* `cell` comes with its job, contender and distribution. */
static void pick_cell(struct odometer *odometer, const struct axes *given,
                      const struct axes *planned, const struct dist *dist, struct cell *cell) {
    const struct cell usual = *cell;
    if (cell_uses_buckets(cell))
        pick_buckets(odometer, given, planned, cell);
    if (job_uses_k(cell->job))
        cell->k = (int64_t)PICK(ks, usual.k);
    if (job_uses_p(cell->job))
        cell->p = PICK(ps, usual.p);
    if (cell->job == JOB_MIN_P)
        cell->min_p = PICK(min_ps, usual.min_p);
    if (job_draws(cell->job) || cell->job == JOB_APPLY)
        cell->temperature = PICK(temperatures, usual.temperature);
    cell->threads = (size_t)PICK(threads, 1);
    cell->batch = (size_t)PICK(batches, batch_to_share(&given->threads));
    cell->cache = (enum cache_state)PICK(caches, usual.cache);
    cell->dtype = (tkp_dtype)PICK(dtypes, dist->dtype);
    cell->vocab = dist->vocab ? dist->vocab : (size_t)PICK(vocabs, usual.vocab);
    cell->half = (enum half)PICK(halves, usual.half);
    cell_set_isa(cell, pick_name(odometer, &given->isas, &planned->isas, usual.isa));
}

static bool add_combinations(struct grid *grid, const struct bench *bench,
                             const struct axes *planned, const struct cell *start, double *visited,
                             struct failure *failure) {
    const struct dist *dist = workload_find(bench->workload, start->dist);
    for (size_t number = 0;; number++) {
        struct odometer odometer = {number, 1};
        struct cell cell = *start;
        pick_cell(&odometer, &bench->axes, planned, dist, &cell);
        if (odometer.rest)
            return true;
        if (++*visited + odometer.combinations - (double)number > MAX_COMBINATIONS)
            return too_many(failure);
        if ((size_t)cell.k <= cell.vocab && !grid_add(grid, &cell, failure))
            return false;
    }
}

static bool add_job(struct grid *grid, const struct bench *bench, const struct axes *planned,
                    enum job job, struct failure *failure) {
    const struct axes *given = &bench->axes;
    double visited = 0;
    for (size_t number = 0;; number++) {
        struct odometer odometer = {number, 1};
        struct cell cell = cell_default(job);
        cell_set_contender(&cell,
                           pick_name(&odometer, &given->contenders, &planned->contenders, "auto"));
        cell_set_dist(&cell, pick_name(&odometer, &given->dists, &planned->dists, "model"));
        if (odometer.rest)
            return true;
        if (!add_combinations(grid, bench, planned, &cell, &visited, failure))
            return false;
    }
}

bool grid_add_block(struct grid *grid, const struct bench *bench, const struct block *block,
                    struct failure *failure) {
    struct axes planned = {0};
    for (int option = 0; option < OPTION_COUNT; option++)
        if (block->values[option] && !axes_add(&planned, (enum axis_option)option,
                                               block->values[option], bench->workload, failure))
            return false;
    unsigned requested = requested_jobs(&bench->axes);
    for (size_t index = 0; index < planned.jobs.count; index++) {
        enum job job = (enum job)planned.jobs.values[index];
        if ((!requested || requested >> job & 1U) && !add_job(grid, bench, &planned, job, failure))
            return false;
    }
    return true;
}
