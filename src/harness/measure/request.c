#include "harness/measure/request.h"

#include "kernels/half.h"

#include <math.h>
#include <stdlib.h>

enum { LIKELY_TOKENS = 64, RECENT_TOKENS = 256 };

/* -100 is how OpenAI's API bans a token. */
static const float bias_values[REQUEST_BIASES] = {-100, 2, -1.5F, 5};

struct token {
    float logit;
    int32_t id;
};

static int order_tokens(const void *left, const void *right) {
    const struct token *a = left;
    const struct token *b = right;
    return a->logit == b->logit ? a->id - b->id : (a->logit < b->logit) - (a->logit > b->logit);
}

/* The best token of each class of ids, best first. That finds most of the row's best in one pass,
 * without help from the code under test. */
static void find_likely(const struct rows *rows, size_t index, struct token *likely) {
    const void *row = row_at(rows, index);
    for (size_t at = 0; at < LIKELY_TOKENS; at++)
        likely[at] = (struct token){-INFINITY, (int32_t)(at % rows->vocab)};
    for (size_t id = 0; id < rows->vocab; id++) {
        float logit = tkp_load_logit(row, rows->dtype, id);
        if (logit > likely[id % LIKELY_TOKENS].logit)
            likely[id % LIKELY_TOKENS] = (struct token){logit, (int32_t)id};
    }
    qsort(likely, LIKELY_TOKENS, sizeof *likely, order_tokens);
}

/* From 0 to count - 1 by Zipf's law, as words occur in text. */
static size_t zipf_rank(size_t count, double uniform) {
    return MIN((size_t)exp(uniform * log((double)count + 1)) - 1, count - 1);
}

/* A large prime scatters the common tokens over the row, so that no contender gains from their
 * lying together. */
static int32_t common_token(size_t vocab, double uniform) {
    return (int32_t)((zipf_rank(vocab, uniform) + 1) * UINT64_C(2654435761) % vocab);
}

/* A model expects what it has just read, so every other recent token is a likely one. */
static void write_history(int32_t *history, size_t length, const struct token *likely, size_t vocab,
                          uint64_t seed) {
    for (size_t age = 0; age < length; age++) {
        double uniform = tkp_uniform(seed, age);
        history[length - 1 - age] = age < RECENT_TOKENS && age % 2 == 0
                                        ? likely[zipf_rank(LIKELY_TOKENS, uniform)].id
                                        : common_token(vocab, uniform);
    }
}

struct request *make_requests(const struct cell *cell, const struct rows *rows) {
    size_t length = (size_t)cell->history;
    struct request *requests = allocate(rows->count, sizeof *requests + length * sizeof(int32_t));
    int32_t *history = (int32_t *)(requests + rows->count);
    for (size_t index = 0; index < rows->count; index++, history += length) {
        struct token likely[LIKELY_TOKENS];
        find_likely(rows, index, likely);
        write_history(history, length, likely, rows->vocab, index + 1);

        /* Biases on likely tokens change the answer, so a contender cannot skip them unseen. */
        struct request *request = &requests[index];
        for (size_t bias = 0; bias < REQUEST_BIASES; bias++)
            request->biased_ids[bias] = likely[(bias + 1) * (bias + 1)].id;
        request->params = cell_params(cell);
        request->params.logit_bias =
            (tkp_bias_list){request->biased_ids, bias_values, REQUEST_BIASES};
        request->params.history = (tkp_id_list){history, length};
        request->params.repetition_penalty = 1.1;
        request->params.frequency_penalty = 0.2;
        request->params.presence_penalty = 0.3;
    }
    return requests;
}
