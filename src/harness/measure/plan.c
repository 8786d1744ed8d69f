#include "harness/measure/plan.h"

#include "harness/measure/schedule.h"
#include "harness/results/published.h"

#include <stdio.h>

static const struct plan {
    struct effort effort;
    const char *vocabs, *ks, *ps; /* crossed with each other, on model-like rows */
    const char *few_ks, *few_ps;  /* where one other axis varies */
    const char *dists, *batches;
} plans[] = {
    [DEPTH_QUICK] = {{5, 0.01, false},
                     "32000,128256,262144",
                     "1,10,40,128,1000,8000",
                     "0.5,0.9,0.99",
                     "40",
                     "0.9",
                     "confident,flat,normal,ascending,real",
                     "8"},
    [DEPTH_DEFAULT] = {{7, 0.03, false},
                       "32000,65536,128256,262144",
                       "1,4,10,20,40,64,128,256,500..32000",
                       "0.5,0.8,0.9,0.95,0.99",
                       "40,1000",
                       "0.9",
                       "all",
                       "4,16"},
    [DEPTH_FULL] = {{15, 0.15, false},
                    "32000,50257,65536,128256,151936,201088,262144",
                    "1..8,10..40,50,64..256,500..32000",
                    "0.1,0.3,0.5..0.9,0.95,0.99,0.999",
                    "1,40,128,1000,8000",
                    "0.5,0.9,0.99",
                    "all",
                    "4,16,64"},
};

struct effort plan_effort(enum depth depth) {
    return plans[depth].effort;
}

bool plan_is_custom(const struct axes *axes) {
    return requested_jobs(axes) || axes->contenders.count || axes->isas.count ||
           axes->dists.count || axes->vocabs.count || axes->dtypes.count || axes->batches.count ||
           axes->threads.count || axes->caches.count || axes->bucket_counts.count ||
           axes->bucket_range_count;
}

/* Every kernel at top-k and at top-p, on the axes that `block` sets. */
static bool add_both_jobs(struct grid *grid, const struct bench *bench, struct block block,
                          const char *ks, const char *ps, struct failure *failure) {
    block.values[OPTION_JOB] = "top_k,top_p";
    block.values[OPTION_K] = ks;
    block.values[OPTION_P] = ps;
    if (!block.values[OPTION_KERNEL])
        block.values[OPTION_KERNEL] = "kernels";
    return grid_add_block(grid, bench, &block, failure);
}

static bool add_other_jobs(struct grid *grid, const struct bench *bench, struct block block,
                           struct failure *failure) {
    block.values[OPTION_JOB] = "chain,min_p,draw,apply,softmax,cumsum";
    if (!block.values[OPTION_KERNEL])
        block.values[OPTION_KERNEL] = "kernels";
    return grid_add_block(grid, bench, &block, failure);
}

/* What a report needs for the published speed-up and for llama.cpp's crossover. */
static bool add_published_pair(struct grid *grid, struct failure *failure) {
    struct cell heap = published_cell("llama_heap");
    struct cell bucket = published_cell("llama_bucket");
    static const int64_t ks[] = {16,   32,   64,   PUBLISHED_THRESHOLD, 256,   500,
                                 1000, 2000, 4000, PUBLISHED_K,         16000, PUBLISHED_VOCAB};
    for (size_t index = 0; index < sizeof ks / sizeof *ks; index++) {
        heap.k = bucket.k = ks[index];
        if (!grid_add(grid, &heap, failure) || !grid_add(grid, &bucket, failure))
            return false;
    }
    return true;
}

static bool add_side_axes(struct grid *grid, const struct bench *bench, const struct plan *plan,
                          struct failure *failure) {
    char threads[32];
    size_t cpus = TKP_THREADS ? bench->machine.cpus : 1;
    snprintf(threads, sizeof threads, "1..%zu", cpus < 16 ? cpus : 16);
    const struct block sides[] = {
        {{[OPTION_DIST] = plan->dists}},
        {{[OPTION_ISA] = "all"}},
        {{[OPTION_DTYPE] = "all"}},
        {{[OPTION_CACHE] = "cold"}},
        {{[OPTION_KERNEL] = "auto", [OPTION_BATCH] = plan->batches}},
        {{[OPTION_KERNEL] = "auto", [OPTION_BATCH] = "64", [OPTION_THREADS] = threads}},
    };
    for (size_t index = 0; index < sizeof sides / sizeof *sides; index++)
        if (!add_both_jobs(grid, bench, sides[index], plan->few_ks, plan->few_ps, failure))
            return false;
    const struct block each_isa = {{[OPTION_KERNEL] = "auto", [OPTION_ISA] = "all"}};
    return add_other_jobs(grid, bench, (struct block){{0}}, failure) &&
           add_other_jobs(grid, bench, each_isa, failure) && add_published_pair(grid, failure);
}

static bool add_limits(struct grid *grid, struct failure *failure) {
    for (size_t index = 0, count = grid->count; index < count; index++) {
        const struct cell cell = grid->items[index].cell;
        const struct cell read = cell_limit(&cell, "read");
        const struct cell own = cell_limit(&cell, job_limit(cell.job));
        if (!grid_add(grid, &read, failure) || !grid_add(grid, &own, failure))
            return false;
    }
    return true;
}

bool plan_sweep(struct grid *grid, const struct bench *bench, enum depth depth,
                struct failure *failure) {
    const struct plan *plan = &plans[depth];
    const struct block main_axes = {{[OPTION_VOCAB] = plan->vocabs}};
    if (!add_both_jobs(grid, bench, main_axes, plan->ks, plan->ps, failure) ||
        (requested_jobs(&bench->axes) && !add_other_jobs(grid, bench, main_axes, failure)) ||
        (!plan_is_custom(&bench->axes) && !add_side_axes(grid, bench, plan, failure)) ||
        !require_cells(grid, failure) || !add_limits(grid, failure))
        return false;
    schedule_order(grid);
    return true;
}
