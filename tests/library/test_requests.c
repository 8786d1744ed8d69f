/* Edits and log-probabilities, with the right answers written out. */
#include "support.h"

#include <math.h>
#include <string.h>

#define MASK (-INFINITY)
#define IDS(...)                                                                                   \
    ((tkp_id_list){(const int32_t[]){__VA_ARGS__}, LENGTH_OF(((int32_t[]){__VA_ARGS__}))})

enum { VOCAB = 8 };
static const float logits[VOCAB] = {2, -2, 0, 4, 1, NAN, 3, 8};
static const float edited[VOCAB] = {0.25F, -5.25F, 0.5F, 3, MASK, MASK, 3, MASK};

/* Token 0 is seen once and token 1 three times. Token 3's bias comes before its penalty, which the
 * prompt brings only once. Token 5 is banned although it is NaN, and the mask takes 4 and 7. */
static tkp_params request(void) {
    static const int32_t history[] = {1, 0, -1, 1, 1};
    static const int32_t prompt[] = {3, 3, 0};
    static const int32_t biased[] = {3, 2, 5, -1, 3, 5};
    static const float biases[] = {3, 0.5F, MASK, NAN, -1, 100};
    static const int32_t allowed[] = {~(1 << 4 | 1 << 7)};
    tkp_params params = TKP_PARAMS_INIT;
    params.logit_bias = (tkp_bias_list){biased, biases, LENGTH_OF(biased)};
    params.repetition_penalty = 2;
    params.frequency_penalty = 0.25;
    params.presence_penalty = 0.5;
    params.prompt = (tkp_id_list){prompt, LENGTH_OF(prompt)};
    params.history = (tkp_id_list){history, LENGTH_OF(history)};
    params.allowed = (tkp_bitmask){allowed, 1};
    return params;
}

static void edits_in_every_dtype(tkp_context *context, const void *data) {
    (void)data;
    for (tkp_dtype dtype = TKP_FLOAT32; dtype <= TKP_BFLOAT16; dtype++) {
        tkp_batch batch = batch_of(logits, dtype, 1, VOCAB);
        tkp_params params = request();
        size_t size = VOCAB * ref_dtype_size(dtype);
        float out[VOCAB];
        assert_int_equal(tkp_apply(context, &batch, &params, 1, out, 0, NULL), TKP_OK);
        assert_memory_equal(out, batch_of(edited, dtype, 1, VOCAB).logits, size);
        assert_memory_equal(batch.logits, batch_of(logits, dtype, 1, VOCAB).logits, size);
        params.top_k = 1;
        int32_t token;
        assert_int_equal(tkp_sample(context, &batch, &params, 1, &(double){0.9}, &token, NULL),
                         TKP_OK);
        assert_int_equal(token, 3);
    }
}

static void test_edits(void **state) {
    (void)state;
    for_each_kernel(edits_in_every_dtype, NULL);
}

/* Top-k edits only the tokens near the top of a long row, and a bias can lift any token there. */
static void lifted_token_keeps_its_penalty(tkp_context *context, const void *data) {
    (void)data;
    enum { LONG_ROW = 30000, LIFTED = 20000 };
    float *row = ordinary_logits(1, LONG_ROW);
    row[LIFTED] = -20;
    tkp_batch batch = {.logits = row, .rows = 1, .vocab = LONG_ROW};
    tkp_params params = PARAMS(40, 1, 0, 1, 1, EXACT, false);
    params.logit_bias = (tkp_bias_list){(const int32_t[]){LIFTED}, (const float[]){120}, 1};
    params.repetition_penalty = 2;
    params.history = IDS(7, LIFTED);
    assert_int_equal(tkp_apply(context, &batch, &params, 1, row, 0, NULL), TKP_OK);
    assert_true(row[LIFTED] == 50);
}

static void test_a_lifted_token_keeps_its_penalty(void **state) {
    (void)state;
    for_each_kernel(lifted_token_keeps_its_penalty, NULL);
}

static void test_a_row_with_nothing_left_is_bad(void **state) {
    (void)state;
    tkp_batch batch = batch_of(logits, TKP_FLOAT32, 1, VOCAB);
    tkp_params params = request();
    params.allowed.count = 0;
    int32_t token;
    tkp_error error;
    assert_refused(tkp_sample(test_context(NULL), &batch, &params, 1, &(double){0}, &token, &error),
                   &error, TKP_ERROR_ROW_MASKED, "row 0");
    assert_int_equal(token, -1);
}

/* A count that float32 only just holds, and a rounding that a fused multiply-add would skip. */
static void test_the_longest_history(void **state) {
    (void)state;
    float row[] = {0x1p24F, 0x1.8p1F};
    tkp_batch batch = {.logits = row, .rows = 1, .vocab = 2};
    tkp_params params = TKP_PARAMS_INIT;
    params.frequency_penalty = 1;
    params.history = (tkp_id_list){scratch(TKP_MAX_LIST, sizeof(int32_t)), TKP_MAX_LIST};
    assert_int_equal(tkp_apply(test_context(NULL), &batch, &params, 1, row, 0, NULL), TKP_OK);
    assert_true(row[0] == 0);
    params.frequency_penalty = 1 + 0x1p-23;
    params.presence_penalty = -0x1p-21;
    params.history = IDS(1, 1, 1);
    assert_int_equal(tkp_apply(test_context(NULL), &batch, &params, 1, row, 0, NULL), TKP_OK);
    assert_true(row[1] == 0);
    params.presence_penalty = -3;
    assert_int_equal(tkp_apply(test_context(NULL), &batch, &params, 1, row, 0, NULL), TKP_OK);
    assert_true(row[1] == -0x1p-21F);
}

struct reported {
    int32_t token, ids[3];
    float drawn, logprobs[3];
};

static struct reported report(const tkp_params *params, tkp_logprobs_of of) {
    const float row[] = {logf(0.25F), -200, logf(0.75F), MASK};
    tkp_batch batch = batch_of(row, TKP_FLOAT32, 1, LENGTH_OF(row));
    struct reported got;
    tkp_logprobs logprobs = {of, &got.drawn, 3, got.ids, got.logprobs, NULL};
    assert_int_equal(tkp_sample_logprobs(test_context(NULL), &batch, params, 1, &(double){0.5},
                                         &got.token, &logprobs, NULL),
                     TKP_OK);
    return got;
}

static void test_raw_logprobs_ignore_edits_filters_and_temperature(void **state) {
    (void)state;
    tkp_params params = PARAMS(1, 1, 0, 0.5, 1, EXACT, false);
    params.logit_bias = (tkp_bias_list){(const int32_t[]){1}, (const float[]){300}, 1};
    struct reported got = report(&params, TKP_LOGPROBS_RAW);
    assert_int_equal(got.token, 1);
    assert_memory_equal(got.ids, ((int32_t[]){2, 0, 1}), sizeof got.ids);
    assert_true(fabsf(got.drawn + 200) < 1e-4F && got.logprobs[2] == got.drawn);
    assert_true(fabsf(got.logprobs[0] - logf(0.75F)) < 1e-6F);
}

static void test_sampled_logprobs_are_of_the_kept_tokens(void **state) {
    (void)state;
    tkp_params params = PARAMS(2, 1, 0, 0.5, 1, EXACT, false);
    struct reported got = report(&params, TKP_LOGPROBS_SAMPLED);
    assert_memory_equal(got.ids, ((int32_t[]){2, 0, -1}), sizeof got.ids);
    assert_true(fabsf(got.drawn - logf(0.9F)) < 1e-6F &&
                fabsf(got.logprobs[1] - logf(0.1F)) < 1e-6F);
    assert_true(got.logprobs[2] == MASK);
    params.temperature = 0;
    got = report(&params, TKP_LOGPROBS_SAMPLED);
    assert_true(got.token == 2 && got.drawn == 0 && got.logprobs[0] == 0 && got.ids[1] == -1);
}

struct record {
    int32_t id;
    float logit, p;
};

static void assert_edits_records(tkp_context *context, const tkp_id_list ids) {
    struct record records[VOCAB];
    for (size_t i = 0; i < ids.count; i++)
        records[i] = (struct record){ids.ids[i], logits[ids.ids[i]], 7};
    tkp_params params = request();
    assert_int_equal(tkp_edit_records(context, &params, &records->id, &records->logit,
                                      sizeof *records, ids.count, NULL),
                     TKP_OK);
    for (size_t i = 0; i < ids.count; i++)
        assert_true(records[i].id == ids.ids[i] && records[i].logit == edited[ids.ids[i]] &&
                    records[i].p == 7);
}

static void records_in_any_order(tkp_context *context, const void *data) {
    (void)data;
    assert_edits_records(context, IDS(0, 1, 2, 3, 4, 5, 6, 7));
    assert_edits_records(context, IDS(7, 6, 5, 4, 3, 2, 1, 0));
    assert_edits_records(context, IDS(0, 1));
    assert_edits_records(context, IDS(6, 3));
}

static void test_records(void **state) {
    (void)state;
    for_each_kernel(records_in_any_order, NULL);
}

static void test_many_records_against_the_reference(void **state) {
    (void)state;
    struct rng rng = {test_seed()};
    struct edit_arrays arrays = {0};
    tkp_context *context = test_context(NULL);
    for (size_t round = 0; round < scaled(60); round++) {
        size_t vocab = rng_size(&rng, 20000);
        size_t count = round % 3 ? vocab : rng_size(&rng, vocab);
        size_t first_id = round % 2 ? 0 : rng_below(&rng, vocab);
        struct ref_row row;
        tkp_params params = TKP_PARAMS_INIT;
        float *wanted = scratch(vocab, sizeof *wanted);
        uint64_t seed = round;
        assert_true(ref_rank(&row, ordinary_logits(seed, vocab), TKP_FLOAT32, vocab) &&
                    make_edits_for(&rng, &row, &arrays, &params) &&
                    ref_edit(row.logits, TKP_FLOAT32, vocab, &params, wanted));
        struct record *records = scratch(count, sizeof *records);
        for (size_t i = 0; i < count; i++)
            records[i] = (struct record){(int32_t)((first_id + i) % vocab),
                                         row.logits[(first_id + i) % vocab], 0};
        assert_int_equal(tkp_edit_records(context, &params, &records->id, &records->logit,
                                          sizeof *records, count, NULL),
                         TKP_OK);
        for (size_t i = 0; i < count; i++) {
            float logit = wanted[records[i].id];
            assert_true(isnan(logit) ? isnan(records[i].logit) : records[i].logit == logit);
        }
        ref_row_free(&row);
    }
    edit_arrays_free(&arrays);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(test_edits),
        TEST(test_a_lifted_token_keeps_its_penalty),
        TEST(test_a_row_with_nothing_left_is_bad),
        TEST(test_the_longest_history),
        TEST(test_raw_logprobs_ignore_edits_filters_and_temperature),
        TEST(test_sampled_logprobs_are_of_the_kept_tokens),
        TEST(test_records),
        TEST(test_many_records_against_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
