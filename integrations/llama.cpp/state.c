#include "state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_WINDOW_CAPACITY = 256 };

/* An array of `count` items: a copy of `items`, or zeros if that is NULL. */
static void *duplicate(const void *items, size_t count, size_t size, bool *succeeded) {
    if (count == 0)
        return NULL;
    void *copy = calloc(count, size);
    *succeeded &= copy != NULL;
    return copy && items ? memcpy(copy, items, count * size) : copy;
}

/* Makes a state that owns copies of the arrays in `original`, and has no context yet. */
static struct state *copy_state(const struct state *original) {
    struct state *state = malloc(sizeof *state);
    if (!state)
        return NULL;
    *state = *original;
    state->context = NULL;
    state->scratch = (struct record_scratch){0};

    bool succeeded = true;
    tkp_bias_list *bias = &state->params.logit_bias;
    bias->ids = duplicate(bias->ids, bias->count, sizeof(int32_t), &succeeded);
    bias->values = duplicate(bias->values, bias->count, sizeof(float), &succeeded);
    struct window *window = &state->window;
    window->tokens = duplicate(window->tokens, window->count, sizeof(llama_token), &succeeded);
    window->capacity = window->count;
    state->params.history.ids = window->tokens;
    tkp_logprobs *logprobs = &state->logprobs;
    size_t width = logprobs->width;
    logprobs->drawn = duplicate(logprobs->drawn, width > 0, sizeof(float), &succeeded);
    logprobs->top_ids = duplicate(logprobs->top_ids, width, sizeof(int32_t), &succeeded);
    logprobs->top_logprobs = duplicate(logprobs->top_logprobs, width, sizeof(float), &succeeded);
    if (succeeded)
        return state;
    tkp_llama_free_state(state);
    return NULL;
}

struct state *tkp_llama_clone_state(const struct state *original) {
    struct state *state = copy_state(original);
    if (!state || tkp_context_clone(original->context, &state->context, NULL) == TKP_OK)
        return state;
    tkp_llama_free_state(state);
    return NULL;
}

void tkp_llama_free_state(struct state *state) {
    tkp_context_destroy(state->context);
    free(state->scratch.by_id);
    free((void *)state->params.logit_bias.ids);
    free((void *)state->params.logit_bias.values);
    free(state->window.tokens);
    free(state->logprobs.drawn);
    free(state->logprobs.top_ids);
    free(state->logprobs.top_logprobs);
    free(state);
}

bool tkp_llama_grow_window(struct window *window) {
    uint32_t capacity = FIRST_WINDOW_CAPACITY + 2 * window->capacity;
    capacity = capacity < window->limit ? capacity : window->limit;
    llama_token *tokens = realloc(window->tokens, capacity * sizeof *tokens);
    if (!tokens)
        return false;
    window->tokens = tokens;
    window->capacity = capacity;
    return true;
}

void tkp_llama_clear_logprobs(const struct state *state) {
    const tkp_logprobs *logprobs = &state->logprobs;
    if (logprobs->width > 0)
        *logprobs->drawn = NAN;
    for (size_t rank = 0; rank < logprobs->width; rank++) {
        logprobs->top_ids[rank] = LLAMA_TOKEN_NULL;
        logprobs->top_logprobs[rank] = -INFINITY;
    }
}

/* llama.cpp knows what stands for a random seed, and where to get one. */
static uint32_t resolve_seed(uint32_t seed) {
    struct llama_sampler *draw = llama_sampler_init_dist(seed);
    uint32_t resolved = llama_sampler_get_seed(draw);
    llama_sampler_free(draw);
    return resolved;
}

void tkp_llama_reset_state(struct state *state) {
    state->seed = resolve_seed(state->asked_seed);
    state->step = 0;
    state->uniform = tkp_uniform(state->seed, state->step);
    state->window.count = state->window.oldest = 0;
    state->params.history.count = 0;
    state->first_error.status = TKP_OK;
    tkp_llama_clear_logprobs(state);
}

/* A program built on an earlier header passes fewer members; the rest keep their defaults. */
static tkp_status read_params(const tkp_params *given, tkp_params *params, tkp_error *error) {
    if (!given || (given->size != sizeof *given && given->size != offsetof(tkp_params, logit_bias)))
        return tkp_llama_fail(error, TKP_ERROR_ARGUMENT, "params must start from TKP_PARAMS_INIT");
    *params = (tkp_params)TKP_PARAMS_INIT;
    memcpy(params, given, given->size);
    params->size = sizeof *params;
    if (params->prompt.count > 0 || params->history.count > 0)
        return tkp_llama_fail(error, TKP_ERROR_ARGUMENT,
                              "prompt and history must be empty: use llama_sampler_accept");
    if (params->allowed.words)
        return tkp_llama_fail(error, TKP_ERROR_ARGUMENT,
                              "allowed must be empty: give each step's to tkp_llama_draw");

    params->temperature_last = true;
    if (params->temperature < 0)
        params->temperature = 0;
    if (params->min_keep == 0)
        params->min_keep = 1;
    if (params->top_k > 0 && params->min_keep > params->top_k)
        params->min_keep = params->top_k;
    return TKP_OK;
}

static tkp_status read_llama_params(const tkp_llama_params *given, struct state *state,
                                    tkp_error *error) {
    if (given->size != sizeof *given)
        return tkp_llama_fail(error, TKP_ERROR_ARGUMENT,
                              "llama_params must start from TKP_LLAMA_PARAMS_INIT");
    if (given->penalty_last_n < -1 || given->penalty_last_n > TKP_MAX_LIST)
        return tkp_llama_fail(error, TKP_ERROR_PARAMETER,
                              "penalty_last_n must be from -1 to TKP_MAX_LIST");
    if (given->n_probs < 0 || given->n_probs > TKP_MAX_VOCAB)
        return tkp_llama_fail(error, TKP_ERROR_PARAMETER,
                              "n_probs must be from 0 to TKP_MAX_VOCAB");
    const tkp_params *params = &state->params;
    if (params->repetition_penalty != 1 || params->frequency_penalty != 0 ||
        params->presence_penalty != 0)
        state->window.limit = given->penalty_last_n < 0 ? TKP_MAX_LIST : given->penalty_last_n;
    state->logprobs.of = given->post_sampling_probs ? TKP_LOGPROBS_SAMPLED : TKP_LOGPROBS_RAW;
    state->logprobs.width = given->n_probs;
    return TKP_OK;
}

/* A trial edit refuses bad parameters now, while there is a caller to tell. */
static tkp_status check_params(tkp_context *context, const tkp_params *params, tkp_error *error) {
    llama_token_data record = {0};
    return tkp_edit_records(context, params, &record.id, &record.logit, sizeof record, 1, error);
}

struct state *tkp_llama_new_state(const tkp_params *params, const tkp_llama_params *llama_params,
                                  uint32_t seed, const tkp_options *options, tkp_error *error) {
    static const tkp_llama_params defaults = TKP_LLAMA_PARAMS_INIT;
    struct state borrowed = {.asked_seed = seed};
    if (read_params(params, &borrowed.params, error) != TKP_OK ||
        read_llama_params(llama_params ? llama_params : &defaults, &borrowed, error) != TKP_OK ||
        tkp_context_create(options, &borrowed.context, error) != TKP_OK)
        return NULL;

    struct state *state = NULL;
    if (check_params(borrowed.context, &borrowed.params, error) == TKP_OK) {
        state = copy_state(&borrowed);
        if (!state)
            tkp_llama_out_of_memory(error);
    }
    if (!state) {
        tkp_context_destroy(borrowed.context);
        return NULL;
    }
    state->context = borrowed.context;
    tkp_llama_reset_state(state);
    return state;
}
