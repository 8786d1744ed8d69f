/* The llama_sampler and the raw call. records.c does the work of a step in a chain. */
#include "state.h"

#include "kernels/hot.h"

/* A sampler's two pointers lead to our state, which starts with the interface, and to the library's
 * context. The raw call can then wait for both at once. */
static struct state *state_of(const struct llama_sampler *sampler) {
    return (struct state *)sampler->iface;
}

static const char *name(const struct llama_sampler *sampler) {
    (void)sampler;
    return "topkp";
}

/* The next uniform is made after a draw and not before it, since by then its code is in the caches.
 */
static void end_step(struct state *state) {
    state->uniform = tkp_uniform(state->seed, ++state->step);
}

static const tkp_logprobs *asked_logprobs(const struct state *state) {
    return RARELY(state->logprobs.width > 0) ? &state->logprobs : NULL;
}

static void keep_error(struct state *state, const tkp_error *error) {
    if (state->first_error.status == TKP_OK)
        state->first_error = *error;
}

HOT static tkp_status remember(struct state *state, llama_token token, tkp_error *error) {
    struct window *window = &state->window;
    if (window->count < window->limit) {
        if (window->count == window->capacity && !tkp_llama_grow_window(window))
            return tkp_llama_out_of_memory(error);
        window->tokens[window->count++] = token;
        state->params.history = (tkp_id_list){window->tokens, window->count};
    } else if (window->limit > 0) {
        window->tokens[window->oldest++] = token;
        window->oldest %= window->limit;
    }
    return TKP_OK;
}

static void accept(struct llama_sampler *sampler, llama_token token) {
    tkp_error error;
    if (remember(state_of(sampler), token, &error) != TKP_OK)
        keep_error(state_of(sampler), &error);
}

static void apply(struct llama_sampler *sampler, llama_token_data_array *records) {
    struct state *state = state_of(sampler);
    struct step step = {state->context,        &state->params,  state->uniform,
                        asked_logprobs(state), &state->scratch, records};
    tkp_error error;
    if (tkp_llama_sample_records(&step, &error) != TKP_OK) {
        tkp_llama_select_best(records);
        tkp_llama_clear_logprobs(state);
        keep_error(state, &error);
    }
    end_step(state);
}

static void reset(struct llama_sampler *sampler) { tkp_llama_reset_state(state_of(sampler)); }

static void release(struct llama_sampler *sampler) { tkp_llama_free_state(state_of(sampler)); }

static struct llama_sampler *clone(const struct llama_sampler *sampler);

static const struct llama_sampler_i interface = {.name = name,
                                                 .accept = accept,
                                                 .apply = apply,
                                                 .reset = reset,
                                                 .clone = clone,
                                                 .free = release};

static struct llama_sampler *wrap(struct state *state) {
    if (!state)
        return NULL;
    state->interface = interface;
    return llama_sampler_init(&state->interface, state->context);
}

static struct llama_sampler *clone(const struct llama_sampler *sampler) {
    return wrap(tkp_llama_clone_state(state_of(sampler)));
}

struct llama_sampler *tkp_llama_sampler_init_ext(const tkp_params *params,
                                                 const tkp_llama_params *llama_params,
                                                 uint32_t seed, const tkp_options *options,
                                                 tkp_error *error) {
    return wrap(tkp_llama_new_state(params, llama_params, seed, options, error));
}

struct llama_sampler *tkp_llama_sampler_init(const tkp_params *params, uint32_t seed,
                                             const tkp_options *options, tkp_error *error) {
    return tkp_llama_sampler_init_ext(params, NULL, seed, options, error);
}

static bool is_ours(const struct llama_sampler *sampler) {
    return USUALLY(sampler) && USUALLY(sampler->iface->name == name);
}

static tkp_status refuse_sampler(tkp_error *error) {
    return tkp_llama_fail(error, TKP_ERROR_ARGUMENT,
                          "the sampler is not from tkp_llama_sampler_init");
}

HOT static llama_token draw(struct llama_sampler *sampler, const float *logits, size_t vocab,
                            const tkp_bitmask *allowed, tkp_error *error) {
    if (RARELY(!is_ours(sampler))) {
        refuse_sampler(error);
        return LLAMA_TOKEN_NULL;
    }
    struct state *state = state_of(sampler);
    tkp_batch row = {.logits = logits, .rows = 1, .vocab = vocab};
    llama_token token = LLAMA_TOKEN_NULL;
    if (RARELY(allowed))
        state->params.allowed = *allowed;
    if (RARELY(tkp_sample_logprobs(sampler->ctx, &row, &state->params, 1, &state->uniform, &token,
                                   asked_logprobs(state), error) != TKP_OK))
        tkp_llama_clear_logprobs(state);
    state->params.allowed = (tkp_bitmask){NULL, 0};
    end_step(state);
    return token;
}

HOT llama_token tkp_llama_draw(struct llama_sampler *sampler, const float *logits, size_t vocab,
                               const tkp_bitmask *allowed, tkp_error *error) {
    return draw(sampler, logits, vocab, allowed, error);
}

HOT llama_token tkp_llama_sample(struct llama_sampler *sampler, const float *logits, size_t vocab,
                                 tkp_error *error) {
    /* Before anything else, since even a call would be a wait for memory. */
    if (USUALLY(sampler))
        touch(sampler);
    TOUCH_SECTION(hot);
    llama_token token = draw(sampler, logits, vocab, NULL, error);
    if (RARELY(token == LLAMA_TOKEN_NULL) ||
        RARELY(remember(state_of(sampler), token, error) != TKP_OK))
        return LLAMA_TOKEN_NULL;
    return token;
}

/* Returns the last of our samplers in `sampler`, which may be a chain of chains. If `first_error`
 * is given, it takes the error of the first one that has any, and all are cleared. */
static struct state *search(struct llama_sampler *sampler, tkp_error *first_error) {
    if (is_ours(sampler)) {
        struct state *state = state_of(sampler);
        if (first_error && first_error->status == TKP_OK)
            *first_error = state->first_error;
        if (first_error)
            state->first_error.status = TKP_OK;
        return state;
    }
    struct state *last = NULL;
    /* llama_sampler_chain_get gives NULL past a chain's end, and for what is no chain. */
    for (int32_t i = 0; llama_sampler_chain_get(sampler, i); i++) {
        struct state *found = search(llama_sampler_chain_get(sampler, i), first_error);
        last = found ? found : last;
    }
    return last;
}

tkp_status tkp_llama_sampler_error(struct llama_sampler *sampler, tkp_error *error) {
    tkp_error first_error = {.status = TKP_OK};
    if (!search(sampler, &first_error))
        return refuse_sampler(error);
    if (error && first_error.status != TKP_OK)
        *error = first_error;
    return first_error.status;
}

const tkp_logprobs *tkp_llama_sampler_logprobs(struct llama_sampler *sampler) {
    const struct state *state = search(sampler, NULL);
    return state ? asked_logprobs(state) : NULL;
}
