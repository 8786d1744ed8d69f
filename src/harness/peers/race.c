#include "harness/peers/race.h"

#include "harness/measure/progress.h"
#include "harness/peers/peers.h"

#include <stdlib.h>
#include <string.h>

static const struct block headline_jobs[] = {
    {{[OPTION_JOB] = "top_k", [OPTION_K] = "1,40,128,1000,8000,32000"}},
    {{[OPTION_JOB] = "chain"}},
    {{[OPTION_JOB] = "top_p", [OPTION_DIST] = "confident,flat"}},
    {{[OPTION_JOB] = "min_p,draw,apply,softmax,cumsum"}},
};

static const struct headline_target {
    enum job job;
    int64_t k;
    const char *dist;
    double target;
} headline_targets[] = {
    {JOB_TOP_K, 1, "model", 2},    {JOB_TOP_K, 40, "model", 12},
    {JOB_TOP_K, 128, "model", 8},  {JOB_TOP_K, 1000, "model", 4},
    {JOB_TOP_K, 8000, "model", 2}, {JOB_TOP_K, 32000, "model", 1.5},
    {JOB_CHAIN, 40, "model", 12},  {JOB_TOP_P, 0, "confident", 25},
    {JOB_TOP_P, 0, "flat", 10},
};

static double target_of(const struct cell *ours) {
    for (size_t index = 0; index < sizeof headline_targets / sizeof *headline_targets; index++) {
        const struct headline_target *headline = &headline_targets[index];
        struct cell cell = cell_default(headline->job);
        cell_set_dist(&cell, headline->dist);
        cell.k = headline->k;
        cell.half = ours->half;
        if (cell_equal(&cell, ours))
            return headline->target;
    }
    if (strcmp(ours->contender, "auto") != 0)
        return 0;
    bool selects = job_uses_k(ours->job) || job_uses_p(ours->job);
    return selects && ours->cache == CACHE_WARM && (size_t)ours->k <= ours->vocab / 16 ? 2 : 1;
}

static size_t enter(struct race *race, const struct cell *cell) {
    for (size_t index = FIRST_OTHER_RACER; index < race->count; index++)
        if (cell_equal(&race->racers[index].cell, cell))
            return index;
    race->racers[race->count].cell = *cell;
    return race->count++;
}

/* Peers take the same rows as float32, one at a time. */
static void enter_peers(struct race *race, const struct cell *ours) {
    struct cell cell = *ours;
    cell.dtype = TKP_FLOAT32;
    cell.batch = cell.threads = 1;
    for (const struct peer *peer = peers; peer->name; peer++) {
        cell_set_contender(&cell, peer->name);
        /* A sort of the whole row costs the table seconds and cannot win a small selection. */
        bool hopeless = peer->jobs >> JOB_TOP_P & 1U && strstr(peer->name, "_sort") && cell.k > 0 &&
                        (size_t)cell.k < cell.vocab / 8;
        if (peer->library && !hopeless && cell_is_supported(&cell))
            enter(race, &cell);
    }
    cell_set_contender(&cell, HEAP_KERNEL);
    if (cell.job != JOB_APPLY && cell.k > 0 && strcmp(ours->contender, HEAP_KERNEL) != 0 &&
        cell_is_supported(&cell))
        enter(race, &cell);
}

static void set_yardstick(struct race *race, const char *name, size_t racer, double bound) {
    race->yardstick = name;
    race->yardstick_racer = racer;
    race->bound = bound;
}

static void enter_yardstick(struct race *race, const struct dist *dist) {
    struct cell cell = race->racers[RACER_OURS].cell;
    bool is_sort = strcmp(cell.contender, "sort") == 0;
    if (is_sort || strcmp(cell.contender, "partial_sort") == 0) {
        const char *original = is_sort ? "std_sort" : "std_partial_sort";
        cell_set_contender(&cell, original);
        if (cell_is_supported(&cell))
            set_yardstick(race, original, enter(race, &cell), 1.15);
    } else if (cell.threads > 1) {
        double bound = 1 / (0.85 * (double)cell.threads);
        cell.threads = 1;
        set_yardstick(race, "one thread", enter(race, &cell), bound);
    } else if (cell.dtype != TKP_FLOAT32) {
        cell.dtype = TKP_FLOAT32;
        set_yardstick(race, "float32", enter(race, &cell), 1.1);
    } else if (dist->kind == DIST_AWKWARD && (cell.job == JOB_TOP_K || cell.job == JOB_TOP_P)) {
        bool is_top_k = cell.job == JOB_TOP_K;
        cell_set_dist(&cell, is_top_k ? "model" : "flat");
        set_yardstick(race, is_top_k ? "model" : "flat", enter(race, &cell), is_top_k ? 4 : 2);
    } else if (cell.job == JOB_APPLY && cell.k <= cell_default(JOB_APPLY).k) {
        set_yardstick(race, "copy", RACER_LIMIT, 2);
    } else if (cell.job == JOB_DRAW) {
        set_yardstick(race, "read + exp", RACER_LIMIT, 1.5);
    }
}

static void line_up(struct race *race, const struct cell *ours, const struct workload *workload) {
    race->racers[RACER_OURS].cell = *ours;
    race->racers[RACER_READ].cell = cell_limit(ours, "read");
    race->racers[RACER_LIMIT].cell = cell_limit(ours, job_limit(ours->job));
    race->count = FIRST_OTHER_RACER;
    race->target = target_of(ours);
    enter_peers(race, ours);
    enter_yardstick(race, workload_find(workload, ours->dist));
}

bool races_run(struct bench *bench, struct effort effort, struct races *races,
               struct failure *failure) {
    struct grid grid = {0};
    bool ok = true;
    for (size_t index = 0; ok && index < sizeof headline_jobs / sizeof *headline_jobs; index++)
        ok = grid_add_block(&grid, bench, &headline_jobs[index], failure);
    ok = ok && require_cells(&grid, failure);
    *races = (struct races){ok ? calloc(grid.count, sizeof *races->lines) : NULL, grid.count};
    if (!races->lines) {
        grid_free(&grid);
        return ok && fail(failure, "out of memory");
    }
    struct progress progress = progress_start("measuring");
    for (size_t index = 0; ok && index < races->count; index++) {
        struct race *race = &races->lines[index];
        line_up(race, &grid.items[index].cell, bench->workload);
        ok = measure_cells(bench, effort, race->racers, race->count, failure);
        progress_update(&progress, (double)(index + 1) / (double)races->count);
    }
    progress_clear(&progress);
    grid_free(&grid);
    return ok;
}
