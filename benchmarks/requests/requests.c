/* Times what edits and log-probabilities add to a call, and prints CSV. docs/requests.md has the
 * method. */
#include "../clock.h"
#include "reference/check/rng.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <topkp.h>

enum { VOCAB = 151936, ROWS = 8, ROUNDS = 15, CALLS = ROWS * ROUNDS };
enum { LONGEST_LIST = 131072, TOP_LOGPROBS = 5 };

static const struct request {
    const char *name;
    size_t history, biases;
    double allowed; /* the share of tokens; 0 for no bitmask */
    bool wants_logprobs;
    tkp_logprobs_of logprobs_of;
} requests[] = {
    {.name = "Nothing"},
    {"Penalties over 64 tokens", .history = 64},
    {"Penalties over 4,096 tokens", .history = 4096},
    {"Penalties over 131,072 tokens", .history = LONGEST_LIST},
    {"100 biases", .biases = 100},
    {"A bitmask that allows 98%", .allowed = 0.98},
    {"A bitmask that allows 50%", .allowed = 0.5},
    {"A bitmask that allows 1%", .allowed = 0.01},
    {"A bitmask that allows 0.02%", .allowed = 0.0002},
    {"5 raw log-probabilities", .wants_logprobs = true},
    {"5 sampled log-probabilities", .wants_logprobs = true, .logprobs_of = TKP_LOGPROBS_SAMPLED},
};

enum { REQUESTS = LENGTH_OF(requests) };
enum filters { CHAIN, TOP_P, FILTERS };

static float rows[ROWS][VOCAB];
static _Alignas(64) float logits[VOCAB];
static int32_t ids[ROWS][LONGEST_LIST];
static float biases[LONGEST_LIST];
static uint32_t bitmasks[REQUESTS][VOCAB / 32];

/* As in a text, low ids are the frequent ones, and the rows favour them too. */
static void make_inputs(void) {
    struct rng rng = {1};
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t id = 0; id < VOCAB; id++)
            rows[row][id] = (float)(2 * rng_bell(&rng) - 1.5 * log((double)id + 10));
        for (size_t i = 0; i < LONGEST_LIST; i++)
            ids[row][i] = (int32_t)rng_size(&rng, VOCAB) - 1;
    }
    for (size_t i = 0; i < LONGEST_LIST; i++)
        biases[i] = (float)rng_bell(&rng);
    for (size_t request = 0; request < REQUESTS; request++) {
        for (size_t id = 0; id < VOCAB; id++)
            bitmasks[request][id / 32] |= (uint32_t)(rng_unit(&rng) < requests[request].allowed)
                                          << id % 32;
    }
}

static tkp_params params_for(enum filters filters, size_t request, size_t row) {
    tkp_params params = TKP_PARAMS_INIT;
    params.top_k = filters == CHAIN ? 40 : 0;
    params.top_p = 0.95;
    params.temperature = 0.8;
    params.logit_bias = (tkp_bias_list){ids[row], biases, requests[request].biases};
    params.repetition_penalty = 1.1;
    params.frequency_penalty = params.presence_penalty = 0.1;
    params.history = (tkp_id_list){ids[row], requests[request].history};
    if (requests[request].allowed > 0)
        params.allowed = (tkp_bitmask){(const int32_t *)bitmasks[request], VOCAB / 32};
    return params;
}

static void exit_unless_ok(tkp_status status, const tkp_error *error) {
    if (status != TKP_OK) {
        fprintf(stderr, "%s\n", error->message);
        exit(1);
    }
}

/* The second of two calls, so that no request pays for what the one before it pushed out of the
 * caches. They are on different rows, so that the first does not teach the second its branches. */
static double time_call(tkp_context *context, enum filters filters, size_t request, size_t call) {
    tkp_batch batch = {.logits = logits, .rows = 1, .vocab = VOCAB};
    float drawn;
    int32_t token;
    int32_t top_ids[TOP_LOGPROBS];
    float top_logprobs[TOP_LOGPROBS];
    tkp_logprobs logprobs = {
        requests[request].logprobs_of, &drawn, TOP_LOGPROBS, top_ids, top_logprobs, NULL};
    double took = 0;
    for (size_t step = call; step < call + 2; step++) {
        tkp_params params = params_for(filters, request, step % ROWS);
        double uniform = tkp_uniform(1, step);
        tkp_error error;
        memcpy(logits, rows[step % ROWS], sizeof logits);
        double start = microseconds();
        tkp_status status =
            tkp_sample_logprobs(context, &batch, &params, 1, &uniform, &token,
                                requests[request].wants_logprobs ? &logprobs : NULL, &error);
        took = microseconds() - start;
        exit_unless_ok(status, &error);
    }
    return took;
}

static int compare_times(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *times) {
    qsort(times, CALLS, sizeof *times, compare_times);
    return times[CALLS / 2];
}

static void print_cost(const struct request *request, double time, double plain) {
    printf(",%.1f,", time);
    if (request->history > 0)
        printf("%.1f ns a token", (time - plain) * 1e3 / (double)request->history);
    else if (request != requests)
        printf("%+.0f%%", 100 * (time / plain - 1));
}

int main(int argc, char **argv) {
    tkp_options options = TKP_OPTIONS_INIT;
    options.isa = argc > 1 ? argv[1] : NULL;
    options.max_vocab = VOCAB;
    tkp_context *context;
    tkp_error error;
    exit_unless_ok(tkp_context_create(&options, &context, &error), &error);
    make_inputs();
    static double times[FILTERS][REQUESTS][CALLS];
    for (enum filters filters = 0; filters < FILTERS; filters++) {
        for (size_t call = 0; call < CALLS; call++) {
            for (size_t request = 0; request < REQUESTS; request++)
                times[filters][request][call] = time_call(context, filters, request, call);
        }
    }
    puts("The request adds,\"k 40, p 0.95: µs\",Cost,p 0.95 alone: µs,Cost");
    for (size_t request = 0; request < REQUESTS; request++) {
        printf("\"%s\"", requests[request].name);
        for (enum filters filters = 0; filters < FILTERS; filters++)
            print_cost(&requests[request], median(times[filters][request]),
                       median(times[filters][0]));
        putchar('\n');
    }
    tkp_context_destroy(context);
    return 0;
}
