#include "harness/analysis/findings.h"
#include "harness/model/published.h"
#include "harness/plan/plans.h"
#include "harness/util/text.h"

static const struct sweep_size {
    struct effort effort;
    const char *vocabs, *ks, *ps; /* crossed with each other, on model-like rows */
    const char *few_ks, *few_ps;  /* where one other axis varies */
    const char *dists, *batches;
    const char *in_engine; /* the contenders that are timed at the everyday jobs in that state */
} sizes[] = {
    [DEPTH_QUICK] = {{.repetitions = 6, .seconds = 0.001},
                     "32000,128256,262144",
                     "1,10,40,128,1000,8000",
                     "0.5,0.9,0.99",
                     "40",
                     "0.9",
                     "confident,flat,normal,ascending,real",
                     "8",
                     "auto"},
    [DEPTH_DEFAULT] = {{.repetitions = 7, .seconds = 0.002},
                       "32000,65536,128256,262144",
                       "1,4,10,20,40,64,128,256,500..32000",
                       "0.5,0.8,0.9,0.95,0.99",
                       "40,1000",
                       "0.9",
                       "all",
                       "4,16",
                       "kernels"},
    [DEPTH_FULL] = {{.repetitions = 15, .seconds = 0.008},
                    "32000,50257,65536,128256,151936,201088,262144",
                    "1..8,10..40,50,64..256,500..32000",
                    "0.1,0.3,0.5..0.9,0.95,0.99,0.999",
                    "1,40,128,1000,8000",
                    "0.5,0.9,0.99",
                    "all",
                    "4,16,64",
                    "kernels"},
};

#define BOTH_FILTERS "top_k,top_p"
#define OTHER_JOBS "chain,request,min_p,draw,apply,softmax,cumsum"
#define EVERYDAY_JOBS "top_k,top_p,chain,request,min_p"

bool is_custom_sweep(const struct grid *given) {
    FOR_EACH_AXIS (axis)
        if (given->along[axis - axes].count > 0 && axis != &axes[AXIS_half])
            return true;
    return false;
}

/* What a report needs for the published speed-up and for llama.cpp's crossover. */
static void add_published_pair(struct cells *cells) {
    static const int64_t ks[] = {16,   32,   64,   PUBLISHED_THRESHOLD, 256,   500,
                                 1000, 2000, 4000, PUBLISHED_K,         16000, PUBLISHED_VOCAB};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(ks); i++) {
        APPEND(*cells, published_cell(i % 2 ? PUBLISHED_BUCKETS : PUBLISHED_HEAP));
        LAST(*cells).k = ks[i / 2];
    }
}

/* Varies each other axis alone. */
static bool add_side_axes(struct cells *cells, const struct grid *given,
                          const struct machine *machine, const struct sweep_size *size,
                          struct failure *failure) {
    const char *threads = format_text("1..%d", (int)CLAMP(machine->cpus, 1, 16));
    struct grid_text grids[] = {
        {{[AXIS_dist] = size->dists}},
        {{[AXIS_isa] = "all"}},
        {{[AXIS_dtype] = "all"}},
        {{[AXIS_cache] = "cold"}},
        {{[AXIS_contender] = "auto", [AXIS_batch] = size->batches}},
        {{[AXIS_contender] = "auto", [AXIS_batch] = "64", [AXIS_threads] = threads}},
        {{[AXIS_job] = OTHER_JOBS}},
        {{[AXIS_job] = OTHER_JOBS, [AXIS_contender] = "auto", [AXIS_isa] = "all"}},
        {{[AXIS_job] = EVERYDAY_JOBS, [AXIS_contender] = size->in_engine, [AXIS_cache] = "engine"}},
    };
    for (struct grid_text *planned = grids; planned < grids + G_N_ELEMENTS(grids); planned++) {
        if (!planned->along[AXIS_contender])
            planned->along[AXIS_contender] = "kernels";
        if (!planned->along[AXIS_job]) {
            planned->along[AXIS_job] = BOTH_FILTERS;
            planned->along[AXIS_k] = size->few_ks;
            planned->along[AXIS_p] = size->few_ps;
        }
        if (!add_cells(cells, planned, given, failure))
            return false;
    }
    add_published_pair(cells);
    return true;
}

static struct series_list contests(const struct results *results, const void *data) {
    (void)data;
    return competing_series(results);
}

/* A cell whose own interval is this wide would leave a later comparison blind to it. */
static const double unsteady = 1.25;

static void add_doubts(struct doubts *doubts, const struct results *results, const void *data) {
    add_published_doubt(doubts, results, data);
    FOR_EACH (each, results->measurements) {
        if (!is_timed(*each))
            continue;
        struct estimate time = estimate_median(times_of((*each)->samples));
        if (time.high > unsteady * time.low)
            add_doubt(doubts, *each, NULL);
    }
}

bool plan_sweep(struct plan *plan, const struct grid *given, const struct machine *machine,
                enum depth depth, struct failure *failure) {
    const struct sweep_size *size = &sizes[depth];
    const struct grid_text main = {{[AXIS_job] = BOTH_FILTERS,
                                    [AXIS_contender] = "kernels",
                                    [AXIS_vocab] = size->vocabs,
                                    [AXIS_k] = size->ks,
                                    [AXIS_p] = size->ps}};
    const struct grid_text others = {
        {[AXIS_job] = OTHER_JOBS, [AXIS_contender] = "kernels", [AXIS_vocab] = size->vocabs}};
    struct cells cells = {0};
    if (!add_cells(&cells, &main, given, failure) ||
        (requested_jobs(given) && !add_cells(&cells, &others, given, failure)) ||
        (!is_custom_sweep(given) && !add_side_axes(&cells, given, machine, size, failure)))
        return false;
    *plan = (struct plan){
        supported_cells(cells),
        {.effort = size->effort, .contests = contests, .add_doubts = add_doubts, .patience = 0.25}};
    add_limit_cells(&plan->cells);
    return check_plan(plan->cells, given, failure);
}
