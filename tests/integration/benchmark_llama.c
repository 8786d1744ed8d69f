/* Times our sampler and our raw call beside llama.cpp's chain, by the harness's method. */
#include "harness/measure/bench.h"
#include "harness/report/phrases.h"
#include "harness/support/table.h"

#include <stdlib.h>
#include <topkp_llama.h>

enum { THEIR_CHAIN, OUR_SAMPLER, THEIR_FILL_AND_CHAIN, OUR_RAW_CALL, CONTENDERS };

struct state {
    struct llama_sampler *sampler;
    llama_token_data_array records;
    llama_token_data data[];
};

static struct state *new_state(struct llama_sampler *sampler, const struct cell *cell,
                               struct failure *failure) {
    struct state *state = malloc(sizeof *state + cell->vocab * sizeof *state->data);
    if (!state || !sampler) {
        free(state);
        llama_sampler_free(sampler);
        fail(failure, "cannot make a sampler");
        return NULL;
    }
    state->sampler = sampler;
    return state;
}

static void *open_theirs(const struct contender *self, const struct cell *cell,
                         struct failure *failure) {
    (void)self;
    struct llama_sampler *chain = llama_sampler_chain_init(llama_sampler_chain_default_params());
    llama_sampler_chain_add(chain, llama_sampler_init_top_k((int32_t)cell->k));
    llama_sampler_chain_add(chain, llama_sampler_init_top_p((float)cell->p, 1));
    llama_sampler_chain_add(chain, llama_sampler_init_min_p((float)cell->min_p, 1));
    if (cell->temperature != 1)
        llama_sampler_chain_add(chain, llama_sampler_init_temp((float)cell->temperature));
    llama_sampler_chain_add(chain, llama_sampler_init_dist(1));
    return new_state(chain, cell, failure);
}

static void *open_ours(const struct contender *self, const struct cell *cell,
                       struct failure *failure) {
    (void)self;
    tkp_params params = cell_params(cell);
    return new_state(tkp_llama_sampler_init(&params, 1, NULL, NULL), cell, failure);
}

static void close_state(void *opaque) {
    struct state *state = opaque;
    llama_sampler_free(state->sampler);
    free(state);
}

static void fill(void *opaque, const struct call *call) {
    struct state *state = opaque;
    const float *logits = call->batch.logits;
    size_t vocab = call->batch.vocab;
    for (size_t id = 0; id < vocab; id++)
        state->data[id] = (llama_token_data){(llama_token)id, logits[id], 0};
    state->records = (llama_token_data_array){state->data, vocab, -1, false};
}

static bool apply(void *opaque, struct call *call) {
    struct state *state = opaque;
    llama_sampler_apply(state->sampler, &state->records);
    call->ids[0] = state->records.data[state->records.selected].id;
    call->kept = state->records.size;
    return true;
}

static bool fill_and_apply(void *state, struct call *call) {
    fill(state, call);
    return apply(state, call);
}

static bool sample_raw(void *opaque, struct call *call) {
    struct state *state = opaque;
    call->ids[0] = tkp_llama_sample(state->sampler, call->batch.logits, call->batch.vocab, NULL);
    return call->ids[0] != LLAMA_TOKEN_NULL;
}

/* The check wants the size of the kept set, which the raw call does not report. */
static void count_kept(void *state, struct call *call) {
    int32_t token = call->ids[0];
    fill_and_apply(state, call);
    call->ids[0] = token;
}

static bool always(const struct contender *self, const struct cell *cell) {
    (void)self;
    (void)cell;
    return true;
}

#define PEER .kind = CONTENDER_PEER, .supports = always, .close = close_state

static const struct contender contenders[CONTENDERS] = {
    [THEIR_CHAIN] = {"chain", PEER, .open = open_theirs, .prepare = fill, .run = apply},
    [OUR_SAMPLER] = {"sampler", PEER, .open = open_ours, .prepare = fill, .run = apply},
    [THEIR_FILL_AND_CHAIN] = {"fill_and_chain", PEER, .open = open_theirs, .run = fill_and_apply},
    [OUR_RAW_CALL] = {"raw", PEER, .open = open_ours, .run = sample_raw, .collect = count_kept},
};

/* The harness checks answers with the temperature first, so the filters are timed at 1. */
static const struct task {
    const char *label, *dist;
    enum job job;
    int64_t k;
    double p, min_p, temperature;
} tasks[] = {
    {"top-k 40, top-p 0.95", "model", JOB_CHAIN, 40, 0.95, 0, 1},
    {"top-p 0.9, confident rows", "confident", JOB_TOP_P, 0, 0.9, 0, 1},
    {"top-p 0.9, flat rows", "flat", JOB_TOP_P, 0, 0.9, 0, 1},
    {"min-p 0.05", "model", JOB_MIN_P, 0, 1, 0.05, 1},
    {"temperature 0.8 alone", "model", JOB_DRAW, 0, 1, 0, 0.8},
};

static bool add_row(struct bench *bench, const struct task *task, struct table *table,
                    struct failure *failure) {
    struct cell cell = cell_default(task->job);
    cell_set_dist(&cell, task->dist);
    cell.k = task->k;
    cell.p = task->p;
    cell.min_p = task->min_p;
    cell.temperature = task->temperature;
    struct measurement items[CONTENDERS] = {0};
    for (size_t i = 0; i < CONTENDERS; i++) {
        items[i].cell = cell;
        cell_set_contender(&items[i].cell, contenders[i].name);
    }
    struct effort effort = {.repetitions = 15, .seconds = 0.2, .all_rows = true};
    if (!measure_cells(bench, effort, items, CONTENDERS, failure))
        return false;

    table_cell(table, "%s", task->label);
    for (size_t i = 0; i < CONTENDERS; i++) {
        if (items[i].outcome != OUTCOME_TIMED)
            return fail(failure, "%s, %s: %s", task->label, contenders[i].name, items[i].fault);
        table_cell(table, "%s", time_text(items[i].median).text);
        if (i == OUR_SAMPLER || i == OUR_RAW_CALL)
            table_cell(table, "%s", ratio_text(items[i - 1].median / items[i].median).text);
    }
    return true;
}

int main(int argc, char **argv) {
    (void)argc;
    static const char *const headings[] = {"128,256 logits", "chain",    "our sampler", "ratio",
                                           "fill and chain", "raw call", "ratio"};
    struct table table = {.alignment = "lrrrrrr"};
    for (size_t i = 0; i < sizeof headings / sizeof *headings; i++)
        table_cell(&table, "%s", headings[i]);

    struct failure failure;
    struct bench *bench = bench_open(argv[0], NULL, &failure);
    bool succeeded = bench != NULL;
    for (size_t i = 0; succeeded && i < sizeof tasks / sizeof *tasks; i++) {
        bench->extras = contenders;
        bench->extra_count = CONTENDERS;
        succeeded = add_row(bench, &tasks[i], &table, &failure);
    }
    succeeded = succeeded && table_print(&table, stdout, &failure);
    if (!succeeded)
        (void)fprintf(stderr, "%s\n", failure.message);
    bench_close(bench);
    return !succeeded;
}
