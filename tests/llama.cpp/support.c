#include "support.h"

float logits[VOCAB];
llama_token_data our_data[VOCAB];
llama_token_data their_data[VOCAB];

void make_logits(uint64_t row, bool masked) {
    for (size_t id = 0; id < VOCAB; id++) {
        size_t rank = (id * 7919 + row * 104729) % VOCAB;
        bool allowed = !masked || tkp_uniform(row, id) < 0.01;
        logits[id] =
            allowed ? 12 - (float)(1.3 + 0.1 * (double)row) * log1pf((float)rank) : -INFINITY;
    }
}

llama_token_data_array fill(llama_token_data *data, bool shuffled) {
    for (size_t i = 0; i < VOCAB; i++) {
        size_t id = shuffled ? (i * 12347 + 5) % VOCAB : i;
        data[i] = (llama_token_data){(llama_token)id, logits[id], 0};
    }
    return (llama_token_data_array){data, VOCAB, -1, false};
}

llama_token likeliest(void) {
    llama_token best = 0;
    for (llama_token id = 0; id < VOCAB; id++)
        best = logits[id] > logits[best] ? id : best;
    return best;
}

tkp_params settings(int64_t top_k, double top_p, double min_p, double temperature,
                    int64_t min_keep) {
    tkp_params params = TKP_PARAMS_INIT;
    params.top_k = top_k;
    params.top_p = top_p;
    params.min_p = min_p;
    params.temperature = temperature;
    params.min_keep = min_keep;
    return params;
}

tkp_params with_penalties(tkp_params params) {
    params.repetition_penalty = 1.3;
    params.frequency_penalty = 0.1;
    params.presence_penalty = 0.2;
    return params;
}

llama_token selected_token(struct llama_sampler *sampler, bool shuffled) {
    llama_token_data_array records = fill(our_data, shuffled);
    llama_sampler_apply(sampler, &records);
    assert_in_range(records.selected, 0, records.size - 1);
    return records.data[records.selected].id;
}

llama_token next_token(struct llama_sampler *sampler, bool shuffled) {
    llama_token_data_array records = fill(our_data, shuffled);
    llama_sampler_apply(sampler, &records);
    assert_in_range(records.selected, 0, records.size - 1);
    assert_true(records.data[records.selected].p > 0);
    return records.data[records.selected].id;
}

/* Spreads the unmasked records out by id, and counts them. */
static size_t index_by_id(const llama_token_data_array *records, const llama_token_data **by_id) {
    size_t count = 0;
    memset(by_id, 0, VOCAB * sizeof(llama_token_data *));
    for (size_t i = 0; i < records->size; i++) {
        if (records->sorted && i > 0)
            assert_true(records->data[i - 1].logit >= records->data[i].logit);
        if (records->data[i].logit > -INFINITY) {
            by_id[records->data[i].id] = &records->data[i];
            count++;
        }
    }
    return count;
}

void assert_same_records(const llama_token_data_array *our_records,
                         const llama_token_data_array *their_records) {
    static const llama_token_data *our[VOCAB];
    static const llama_token_data *their[VOCAB];
    size_t our_count = index_by_id(our_records, our);
    size_t their_count = index_by_id(their_records, their);
    /* llama.cpp sums probabilities in float, which moves the end of a long nucleus. */
    size_t slack = their_count / 200;
    assert_in_range(our_count, their_count - slack, their_count + slack);
    size_t shared = 0;
    for (size_t id = 0; id < VOCAB; id++) {
        if (!our[id] || !their[id])
            continue;
        shared++;
        assert_true(our[id]->logit == their[id]->logit);
        assert_true(fabsf(our[id]->p - their[id]->p) <= 1e-3F * their[id]->p + 1e-30F);
    }
    assert_int_equal(shared, our_count < their_count ? our_count : their_count);
}

void for_each_setting(void (*check)(tkp_params)) {
    check(settings(40, 0.95, 0.05, 0.8, 0));
    check(settings(1000, 1, 0, 1, 1));
    check(settings(0, 0.9, 0, 1.5, 1));
    check(settings(-1, 1, 0.001, 0.5, 1));
    check(settings(0, 0.1, 0.9, 1, 5));
    check(settings(3, 0.5, 0, 1, 8));
    check(settings(0, 1, 0, 0.7, 1));
    check(settings(0, 1, 0, 1e-4, 1));
    check(settings(40, 0.95, 0, 0, 1));
    check(settings(0, 1, 0, -1, 1));
}
