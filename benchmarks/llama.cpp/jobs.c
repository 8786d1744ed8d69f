#include "jobs.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>

enum { HISTORY_SEED = 1, BIAS_SEED, MASK_SEED, WORD_BITS = 32 };

#define CHAIN .top_k = 40, .top_p = 0.95, .temperature = 0.8

const struct job jobs[] = {
    {"chain", "k 40, p 0.95, temperature 0.8", CHAIN},
    {"penalties", "with penalties over 64 tokens", CHAIN, .penalty_last_n = 64},
    {"top_p", "p 0.95 alone", .top_p = 0.95, .temperature = 1},
    {"min_p", "min-p 0.05 alone", .top_p = 1, .min_p = 0.05, .temperature = 1},
    {"greedy", "greedy", .top_p = 1},
    {"penalties_4096", "with penalties over 4,096 tokens", CHAIN, .penalty_last_n = 4096},
    {"penalties_131072", "with penalties over 131,072 tokens", CHAIN, .penalty_last_n = 131072},
    {"biases", "with 100 biases", CHAIN, .biases = 100},
    {"mask_90", "with a bitmask that allows 90%", CHAIN, .allowed_share = 0.9},
    {"mask_1", "with a bitmask that allows 1%", CHAIN, .allowed_share = 0.01},
    {"n_probs", "with 5 raw log-probabilities", CHAIN, .n_probs = 5},
    {"post_probs", "with 5 post-sampling log-probabilities", CHAIN, .n_probs = 5,
     .post_sampling_probs = true},
    {0},
};

bool job_has_no_edits(const struct job *job) {
    return job->biases == 0 && job->penalty_last_n == 0 && job->allowed_share == 0;
}

static void *zeros(size_t count, size_t size) {
    void *array = calloc(count + 1, size);
    if (!array)
        errx(1, "out of memory");
    return array;
}

/* It ends with the model's own text. Before that the ids follow Zipf's law, as a BPE vocabulary's
 * roughly do. */
static tkp_id_list make_history(size_t count, const struct engine *engine) {
    int32_t *ids = zeros(count, sizeof *ids);
    for (size_t age = 0; age < count; age++) {
        double zipf = pow((double)engine->vocab, tkp_uniform(HISTORY_SEED, age));
        ids[count - 1 - age] =
            age < engine->steps ? engine->text[engine->steps - age] : (int32_t)zipf - 1;
    }
    return (tkp_id_list){ids, count};
}

static tkp_bias_list make_biases(size_t count, size_t vocab) {
    int32_t *ids = zeros(count, sizeof *ids);
    float *values = zeros(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        ids[i] = (int32_t)(tkp_uniform(BIAS_SEED, i) * (double)vocab);
        values[i] = i % 2 ? 2 : -INFINITY;
    }
    return (tkp_bias_list){ids, values, count};
}

static tkp_bitmask make_bitmask(double share, size_t vocab) {
    size_t count = (vocab + WORD_BITS - 1) / WORD_BITS;
    uint32_t *words = zeros(count, sizeof *words);
    for (size_t id = 0; id < vocab; id++)
        words[id / WORD_BITS] |= (uint32_t)(tkp_uniform(MASK_SEED, id) < share) << id % WORD_BITS;
    return (tkp_bitmask){(int32_t *)words, count};
}

tkp_params job_params(const struct job *job, const struct engine *engine) {
    tkp_params params = TKP_PARAMS_INIT;
    params.top_k = job->top_k;
    params.top_p = job->top_p;
    params.min_p = job->min_p;
    params.temperature = job->temperature;
    params.temperature_last = true;
    if (job->biases > 0)
        params.logit_bias = make_biases(job->biases, engine->vocab);
    if (job->penalty_last_n > 0) {
        params.repetition_penalty = 1.1;
        params.frequency_penalty = params.presence_penalty = 0.1;
        params.history = make_history(job->penalty_last_n, engine);
    }
    if (job->allowed_share > 0)
        params.allowed = make_bitmask(job->allowed_share, engine->vocab);
    return params;
}

void free_job_params(const tkp_params *params) {
    free((void *)params->logit_bias.ids);
    free((void *)params->logit_bias.values);
    free((void *)params->history.ids);
    free((void *)params->allowed.words);
}
