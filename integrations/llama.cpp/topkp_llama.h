/* libtopkp-llama: topkp in place of llama.cpp's top-k, top-p, min-p, temperature and draw.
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

/* Makes the last sampler of a chain, or returns NULL. llama_sampler_free, _clone and _reset work
 * on it. NULL options are the defaults, and LLAMA_DEFAULT_SEED picks a seed at random.
 *
 * The parameters mean what they do in llama.cpp: the temperature comes last and is greedy below 0
 * too, and `min_keep` may be 0 and never widens top-k.
 *
 * It leaves the kept records in rank order, each with its probability and its logit divided by the
 * temperature, and selects one. With every filter off it may leave all the records where they are.
 * llama.cpp aborts unless something is selected, so a row that holds a NaN or only -inf is left as
 * it came, with index 0 selected and the error recorded for tkp_llama_sampler_error. */
TKP_API struct llama_sampler *tkp_llama_sampler_init(const tkp_params *params, uint32_t seed,
                                                     const tkp_options *options, tkp_error *error);

/* Reports and clears the first error that the sampler has met in a chain since it was last asked
 * or reset. `sampler` is the one from tkp_llama_sampler_init, or a chain that ends with it. */
TKP_API tkp_status tkp_llama_sampler_error(struct llama_sampler *sampler, tkp_error *error);

/* The faster way, when no other sampler is needed: draws from a raw row, such as that of
 * llama_get_logits_ith, the token that the sampler would select from the row's records.
 * `sampler` is the one from tkp_llama_sampler_init. Returns LLAMA_TOKEN_NULL on failure. */
TKP_API llama_token tkp_llama_sample(struct llama_sampler *sampler, const float *logits,
                                     size_t vocab, tkp_error *error);

#ifdef __cplusplus
}
#endif

#endif
