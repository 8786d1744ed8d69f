#include "harness/measure/stage.h"

#include "harness/analysis/statistics.h"
#include "harness/measure/axes.h"
#include "harness/measure/timer.h"
#include "kernels/half.h"

#include <math.h>
#include <stdlib.h>

enum {
    PAGE = 4096,
    LINE_WORDS = 8,
    ASSUMED_CACHE = 32 << 20,
    PLACES = 16,
    PLACES_BYTES = 32 << 20
};

static void *allocate_pages(size_t bytes) { return aligned_alloc(PAGE, (bytes / PAGE + 1) * PAGE); }

static double measure_clock_cost(void) {
    double costs[101];
    size_t count = sizeof costs / sizeof *costs;
    for (size_t index = 0; index < count; index++) {
        double start = clock_seconds();
        costs[index] = fmax(clock_seconds() - start, 1e-12);
    }
    return summarize((struct samples){costs, count}).median;
}

bool stage_fits(const struct cell *cell, struct failure *failure) {
    return (cell->batch <= MAX_BATCH && cell->batch * cell->vocab <= MAX_CALL_LOGITS) ||
           fail_usage(failure, "a batch of %zu rows of %zu logits is past the limit of %d logits",
                      cell->batch, cell->vocab, MAX_CALL_LOGITS);
}

size_t flush_bytes(const struct machine *machine) {
    size_t cached = machine->cache_bytes[1] + machine->cache_bytes[2];
    return 2 * (cached ? cached : (size_t)ASSUMED_CACHE);
}

bool stage_open(struct stage *stage, const struct machine *machine, const struct measurement *items,
                size_t count, struct failure *failure) {
    *stage = (struct stage){.clock_cost = measure_clock_cost()};
    size_t logits = 0;
    for (size_t index = 0; index < count; index++) {
        const struct cell *cell = &items[index].cell;
        if (!stage_fits(cell, failure))
            return false;
        if (cell->batch * cell->vocab > logits)
            logits = cell->batch * cell->vocab;
        if (cell->cache == CACHE_COLD)
            stage->ballast_words = flush_bytes(machine) / sizeof *stage->ballast;
    }
    stage->place_bytes = (logits * sizeof(float) / PAGE + 1) * PAGE;
    stage->place_count = stage->place_bytes * PLACES <= PLACES_BYTES ? PLACES : 1;
    stage->places = allocate_pages(stage->place_count * stage->place_bytes);
    stage->out = allocate_pages(logits * sizeof(float));
    stage->ids = allocate_pages(logits * sizeof(int32_t));
    stage->uniforms = allocate_pages(MAX_BATCH * sizeof(double));
    if (stage->ballast_words)
        stage->ballast = calloc(stage->ballast_words, sizeof *stage->ballast);
    return (stage->places && stage->out && stage->ids && stage->uniforms &&
            (stage->ballast || !stage->ballast_words)) ||
           fail(failure, "out of memory");
}

void stage_close(struct stage *stage) {
    free(stage->places);
    free(stage->out);
    free(stage->ids);
    free(stage->uniforms);
    free(stage->ballast);
}

struct call stage_call(const struct stage *stage, const struct cell *cell) {
    bool k_is_on = cell->k > 0 && (size_t)cell->k < cell->vocab;
    return (struct call){
        .cell = cell,
        .batch = {.dtype = cell->dtype, .rows = cell->batch, .vocab = cell->vocab},
        .params = cell_params(cell),
        .uniforms = stage->uniforms,
        .width = k_is_on ? (size_t)cell->k : cell->vocab,
        .ids = stage->ids,
        .out = stage->out,
    };
}

/* Not memset, whose stores go round the caches at this size. */
static void flush_caches(const struct stage *stage) {
    for (size_t word = 0; word < stage->ballast_words; word += LINE_WORDS)
        stage->ballast[word]++;
}

double trial_step(struct trial *trial) {
    const struct stage *stage = trial->stage;
    const struct cell *cell = trial->call.cell;
    size_t row_bytes = cell->vocab * tkp_dtype_size(cell->dtype);
    char *logits = stage->places + stage->round % stage->place_count * stage->place_bytes;
    trial->call.batch.logits = logits;
    for (size_t row = 0; row < cell->batch; row++, trial->next_row++) {
        memcpy(logits + row * row_bytes, rows_at(trial->rows, trial->next_row % trial->rows->count),
               row_bytes);
        stage->uniforms[row] = tkp_uniform(0, trial->next_row);
    }
    if (trial->contender.prepare)
        trial->contender.prepare(trial->state, &trial->call);
    if (cell->cache == CACHE_COLD)
        flush_caches(stage);

    double start = clock_seconds();
    bool ok = trial->contender.run(trial->state, &trial->call);
    double seconds = clock_seconds() - start - stage->clock_cost;
    trial->failed = trial->failed || !ok;
    return fmax(seconds, 1e-9);
}
