/* libtopkp-llama: topkp in place of llama.cpp's logit biases, penalties, top-k, top-p, min-p,
 * temperature and draw.
 *
 * docs/llama-cpp.md has examples. The pkg-config name is topkp-llama. One thread at a time may use
 * a sampler. Every `error` argument may be NULL.
 */
#ifndef TOPKP_LLAMA_H
#define TOPKP_LLAMA_H

#include <llama.h>
#include <topkp.h>

#ifdef __cplusplus
extern "C" {
#endif

/* llama.cpp's settings that tkp_params lacks. Start from TKP_LLAMA_PARAMS_INIT. */
typedef struct tkp_llama_params {
    size_t size;              /* sizeof(tkp_llama_params), so that later releases can add members */
    int32_t penalty_last_n;   /* the penalties see this many accepted tokens: 0 to TKP_MAX_LIST,
                                 or -1 for the most */
    int32_t n_probs;          /* each step lists this many likeliest tokens: 0 to TKP_MAX_VOCAB */
    bool post_sampling_probs; /* of the distribution drawn from, not of the logits as they came */
} tkp_llama_params;

#define TKP_LLAMA_PARAMS_INIT                                                                      \
    { sizeof(tkp_llama_params), 64, 0, false }

/* Makes a sampler, for tkp_llama_sample or for a chain, or returns NULL. llama_sampler_accept,
 * _clone, _reset and _free work on it. NULL `llama_params` and `options` are the defaults, and
 * LLAMA_DEFAULT_SEED picks a seed at random.
 *
 * The parameters mean what they do in llama.cpp: the temperature comes last and is greedy below 0
 * too, and `min_keep` may be 0 and never widens top-k. `logit_bias` is copied. `prompt`, `history`
 * and `allowed` must be empty: the sampler keeps the tokens that it accepts, and tkp_llama_draw
 * takes a bitmask.
 *
 * In a chain it leaves the kept records in rank order, each with its probability and its edited
 * logit divided by the temperature, and selects one. With every filter off it may leave all the
 * records where they are. llama.cpp aborts unless something is selected, so after an error, such
 * as a NaN, it masks the NaNs, selects the best record, and keeps the error for
 * tkp_llama_sampler_error. */
TKP_API struct llama_sampler *tkp_llama_sampler_init_ext(const tkp_params *params,
                                                         const tkp_llama_params *llama_params,
                                                         uint32_t seed, const tkp_options *options,
                                                         tkp_error *error);

/* The same, with the default `llama_params`. */
TKP_API struct llama_sampler *tkp_llama_sampler_init(const tkp_params *params, uint32_t seed,
                                                     const tkp_options *options, tkp_error *error);

/* The raw call, which is the fast way. From a row such as that of llama_get_logits_ith, it draws
 * the token that the sampler would select from the row's records, and accepts it, as
 * llama_sampler_sample does. `sampler` is not a chain. Returns LLAMA_TOKEN_NULL on failure. */
TKP_API llama_token tkp_llama_sample(struct llama_sampler *sampler, const float *logits,
                                     size_t vocab, tkp_error *error);

/* The raw call for grammars and drafts: it draws among the `allowed` tokens (NULL allows all), and
 * does not accept the token. Call llama_sampler_accept with the one that you keep. */
TKP_API llama_token tkp_llama_draw(struct llama_sampler *sampler, const float *logits, size_t vocab,
                                   const tkp_bitmask *allowed, tkp_error *error);

/* The next two take the sampler, or a chain that holds it at any place or depth. */

/* Reports and clears the first error that the sampler has met inside one of llama.cpp's calls since
 * it was last asked or reset. Of several samplers in a chain, all are cleared. */
TKP_API tkp_status tkp_llama_sampler_error(struct llama_sampler *sampler, tkp_error *error);

/* The last step's log-probabilities: the drawn token's, and those of the `n_probs` likeliest. They
 * belong to the sampler, and each step overwrites them; a step that fails leaves NaN and padding.
 * Of several samplers in a chain, they are the last one's. NULL if its `n_probs` is 0. */
TKP_API const tkp_logprobs *tkp_llama_sampler_logprobs(struct llama_sampler *sampler);

#ifdef __cplusplus
}
#endif

#endif
