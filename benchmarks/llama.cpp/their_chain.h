/* llama.cpp's own samplers for a set of topkp's parameters, in llama.cpp's default order. The
 * benchmark times them, and the tests compare answers with them. */
#ifndef BENCHMARK_THEIR_CHAIN_H
#define BENCHMARK_THEIR_CHAIN_H

#include <topkp_llama.h>

/* `first` may be NULL. */
static inline struct llama_sampler *new_chain(struct llama_sampler *first) {
    struct llama_sampler *chain = llama_sampler_chain_init(llama_sampler_chain_default_params());
    if (first)
        llama_sampler_chain_add(chain, first);
    return chain;
}

/* Builds after 9222 take the vocabulary's size first, and llama.h has no version to test. */
static inline struct llama_sampler *their_penalties(const tkp_params *params, int32_t last_n,
                                                    int32_t vocab) {
    typedef struct llama_sampler *(*without_vocab)(int32_t, float, float, float);
    typedef struct llama_sampler *(*with_vocab)(int32_t, int32_t, float, float, float);
#define INIT_IF_IT_IS(type)                                                                        \
    _Generic(&llama_sampler_init_penalties, type : llama_sampler_init_penalties, default : NULL)
    without_vocab older = INIT_IF_IT_IS(without_vocab);
    with_vocab newer = INIT_IF_IT_IS(with_vocab);
    _Static_assert(
        _Generic(&llama_sampler_init_penalties, without_vocab : 1, with_vocab : 1, default : 0),
        "llama_sampler_init_penalties has changed again");
    float repetition = (float)params->repetition_penalty;
    float frequency = (float)params->frequency_penalty;
    float presence = (float)params->presence_penalty;
    return older ? older(last_n, repetition, frequency, presence)
                 : newer(vocab, last_n, repetition, frequency, presence);
}

static inline struct llama_sampler *their_biases(tkp_bias_list list, int32_t vocab) {
    llama_logit_bias biases[list.count];
    for (size_t i = 0; i < list.count; i++)
        biases[i] = (llama_logit_bias){list.ids[i], list.values[i]};
    return llama_sampler_init_logit_bias(vocab, (int32_t)list.count, biases);
}

/* Holds only the samplers that the parameters need. */
static inline struct llama_sampler *their_chain(const tkp_params *params, int32_t last_n,
                                                int32_t vocab, uint32_t seed) {
    struct llama_sampler *chain = new_chain(NULL);
    size_t min_keep = params->min_keep;
    if (params->logit_bias.count > 0)
        llama_sampler_chain_add(chain, their_biases(params->logit_bias, vocab));
    if (last_n > 0)
        llama_sampler_chain_add(chain, their_penalties(params, last_n, vocab));
    if (params->top_k > 0)
        llama_sampler_chain_add(chain, llama_sampler_init_top_k((int32_t)params->top_k));
    if (params->top_p < 1)
        llama_sampler_chain_add(chain, llama_sampler_init_top_p((float)params->top_p, min_keep));
    if (params->min_p > 0)
        llama_sampler_chain_add(chain, llama_sampler_init_min_p((float)params->min_p, min_keep));
    if (params->temperature != 1)
        llama_sampler_chain_add(chain, llama_sampler_init_temp((float)params->temperature));
    llama_sampler_chain_add(chain, llama_sampler_init_dist(seed));
    return chain;
}

#endif
