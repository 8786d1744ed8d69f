/* What a sampler remembers: its settings, its place in the seed's uniforms, the tokens that it has
 * accepted and its last log-probabilities. */
#ifndef TOPKP_LLAMA_STATE_H
#define TOPKP_LLAMA_STATE_H

#include "records.h"

/* A ring of the last `limit` accepted tokens, which grows as it fills. Penalties ignore order. */
struct window {
    llama_token *tokens;
    uint32_t count, capacity, limit;
    uint32_t oldest;
};

/* The raw call's members come first, since the model has pushed every cache line out. */
struct state {
    struct llama_sampler_i interface;
    tkp_context *context;
    double uniform; /* for the coming step */
    uint64_t step;
    uint32_t seed;
    uint32_t asked_seed; /* may be LLAMA_DEFAULT_SEED */
    struct window window;
    tkp_params params;     /* owns its logit_bias; `history` is the window */
    tkp_logprobs logprobs; /* owns its arrays; none are asked for if `width` is 0 */
    tkp_error first_error;
    struct record_scratch scratch;
};

/* Checks the settings. Returns NULL on failure. */
struct state *tkp_llama_new_state(const tkp_params *params, const tkp_llama_params *llama_params,
                                  uint32_t seed, const tkp_options *options, tkp_error *error);

/* Returns NULL if memory runs out. */
struct state *tkp_llama_clone_state(const struct state *original);

void tkp_llama_reset_state(struct state *state);

void tkp_llama_free_state(struct state *state);

/* Sets the log-probabilities to those of a bad row. */
void tkp_llama_clear_logprobs(const struct state *state);

/* Returns false if memory runs out. */
bool tkp_llama_grow_window(struct window *window);

#endif
