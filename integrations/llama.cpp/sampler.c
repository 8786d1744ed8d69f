/* The llama_sampler: its state and life cycle. records.c does the work of a step. */
#include "records.h"

#include <stdlib.h>
#include <string.h>

struct state {
    tkp_context *context;
    tkp_params params;
    uint32_t asked_seed; /* may be LLAMA_DEFAULT_SEED */
    uint32_t seed;
    uint64_t step;
    tkp_error first_error;
    struct record_scratch scratch;
};

static const char *name(const struct llama_sampler *sampler) {
    (void)sampler;
    return "topkp";
}

static void apply(struct llama_sampler *sampler, llama_token_data_array *records) {
    struct state *state = sampler->ctx;
    tkp_error error;
    double uniform = tkp_uniform(state->seed, state->step++);
    if (tkp_llama_sample_records(state->context, &state->params, uniform, &state->scratch, records,
                                 &error) == TKP_OK)
        return;
    records->selected = records->size > 0 ? 0 : -1;
    if (state->first_error.status == TKP_OK)
        state->first_error = error;
}

/* llama.cpp knows what stands for a random seed, and where to get one. */
static uint32_t resolve_seed(uint32_t seed) {
    struct llama_sampler *draw = llama_sampler_init_dist(seed);
    uint32_t resolved = llama_sampler_get_seed(draw);
    llama_sampler_free(draw);
    return resolved;
}

static void reset(struct llama_sampler *sampler) {
    struct state *state = sampler->ctx;
    state->seed = resolve_seed(state->asked_seed);
    state->step = 0;
    state->first_error.status = TKP_OK;
}

static void free_state(struct llama_sampler *sampler) {
    struct state *state = sampler->ctx;
    tkp_context_destroy(state->context);
    tkp_llama_free_scratch(&state->scratch);
    free(state);
}

static struct llama_sampler *clone(const struct llama_sampler *sampler);

/* llama.cpp takes a pointer that is not const, but never writes through it. */
static const struct llama_sampler_i interface = {
    .name = name, .apply = apply, .reset = reset, .clone = clone, .free = free_state};

/* Takes over the context in `initial`, even on failure. */
static struct llama_sampler *wrap(struct state initial, tkp_error *error) {
    struct state *state = malloc(sizeof *state);
    if (!state) {
        tkp_context_destroy(initial.context);
        tkp_llama_fail(error, TKP_ERROR_MEMORY, tkp_status_string(TKP_ERROR_MEMORY));
        return NULL;
    }
    *state = initial;
    return llama_sampler_init((struct llama_sampler_i *)&interface, state);
}

static struct llama_sampler *clone(const struct llama_sampler *sampler) {
    const struct state *original = sampler->ctx;
    struct state copy = *original;
    copy.scratch = (struct record_scratch){0};
    if (tkp_context_clone(original->context, &copy.context, NULL) != TKP_OK)
        return NULL;
    return wrap(copy, NULL);
}

static tkp_params as_llama_reads(tkp_params params) {
    params.temperature_last = true;
    if (params.temperature < 0)
        params.temperature = 0;
    if (params.min_keep == 0)
        params.min_keep = 1;
    if (params.top_k > 0 && params.min_keep > params.top_k)
        params.min_keep = params.top_k;
    return params;
}

static tkp_status draw(struct state *state, const float *logits, size_t vocab, llama_token *token,
                       tkp_error *error) {
    tkp_batch row = {.logits = logits, .rows = 1, .vocab = vocab};
    double uniform = tkp_uniform(state->seed, state->step++);
    return tkp_sample(state->context, &row, &state->params, 1, &uniform, token, error);
}

struct llama_sampler *tkp_llama_sampler_init(const tkp_params *params, uint32_t seed,
                                             const tkp_options *options, tkp_error *error) {
    if (!params || params->size != sizeof *params) {
        tkp_llama_fail(error, TKP_ERROR_ARGUMENT, "params must start from TKP_PARAMS_INIT");
        return NULL;
    }
    struct state state = {.params = as_llama_reads(*params), .asked_seed = seed};
    if (tkp_context_create(options, &state.context, error) != TKP_OK)
        return NULL;

    /* A trial draw refuses bad parameters now, while there is a caller to tell. */
    llama_token token = 0;
    if (draw(&state, &(float){0}, 1, &token, error) != TKP_OK) {
        tkp_context_destroy(state.context);
        return NULL;
    }
    struct llama_sampler *sampler = wrap(state, error);
    if (sampler)
        reset(sampler);
    return sampler;
}

static struct state *state_of(struct llama_sampler *sampler, tkp_error *error) {
    if (sampler && sampler->iface == &interface)
        return sampler->ctx;
    tkp_llama_fail(error, TKP_ERROR_ARGUMENT, "the sampler is not from tkp_llama_sampler_init");
    return NULL;
}

tkp_status tkp_llama_sampler_error(struct llama_sampler *sampler, tkp_error *error) {
    if (sampler && strcmp(llama_sampler_name(sampler), "chain") == 0)
        sampler = llama_sampler_chain_get(sampler, llama_sampler_chain_n(sampler) - 1);
    struct state *state = state_of(sampler, error);
    if (!state)
        return TKP_ERROR_ARGUMENT;
    tkp_status status = state->first_error.status;
    if (error && status != TKP_OK)
        *error = state->first_error;
    state->first_error.status = TKP_OK;
    return status;
}

llama_token tkp_llama_sample(struct llama_sampler *sampler, const float *logits, size_t vocab,
                             tkp_error *error) {
    struct state *state = state_of(sampler, error);
    llama_token token = LLAMA_TOKEN_NULL;
    return state && draw(state, logits, vocab, &token, error) == TKP_OK ? token : LLAMA_TOKEN_NULL;
}
