/* The sampler beside the chain that it replaces, in the real llama.cpp. */
#include <topkp_llama.h>

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { VOCAB = 32000, SEED = 7 };
enum shape { PLAIN, SHUFFLED, MASKED, SHUFFLED_AND_MASKED, SHAPES };

static float logits[VOCAB];
static llama_token_data our_data[VOCAB];
static llama_token_data their_data[VOCAB];

/* Distinct values, so that llama.cpp's lack of a tie rule cannot matter. */
static void make_logits(uint64_t row, bool masked) {
    for (size_t id = 0; id < VOCAB; id++) {
        size_t rank = (id * 7919 + row * 104729) % VOCAB;
        bool allowed = !masked || tkp_uniform(row, id) < 0.01;
        logits[id] =
            allowed ? 12 - (float)(1.3 + 0.1 * (double)row) * log1pf((float)rank) : -INFINITY;
    }
}

static llama_token_data_array fill(llama_token_data *data, bool shuffled) {
    for (size_t i = 0; i < VOCAB; i++) {
        size_t id = shuffled ? (i * 12347 + 5) % VOCAB : i;
        data[i] = (llama_token_data){(llama_token)id, logits[id], 0};
    }
    return (llama_token_data_array){data, VOCAB, -1, false};
}

static tkp_params settings(int64_t top_k, double top_p, double min_p, double temperature,
                           int64_t min_keep) {
    tkp_params params = TKP_PARAMS_INIT;
    params.top_k = top_k;
    params.top_p = top_p;
    params.min_p = min_p;
    params.temperature = temperature;
    params.min_keep = min_keep;
    return params;
}

static struct llama_sampler *ours(tkp_params params) {
    struct llama_sampler *sampler = tkp_llama_sampler_init(&params, SEED, NULL, NULL);
    assert_non_null(sampler);
    return sampler;
}

static struct llama_sampler *penalties(void) {
    struct llama_sampler *chain = llama_sampler_chain_init(llama_sampler_chain_default_params());
    llama_sampler_chain_add(chain, llama_sampler_init_penalties(64, 1.3F, 0.1F, 0.1F));
    return chain;
}

static struct llama_sampler *their_chain(tkp_params params) {
    struct llama_sampler *chain = penalties();
    llama_sampler_chain_add(chain, llama_sampler_init_top_k((int32_t)params.top_k));
    llama_sampler_chain_add(chain, llama_sampler_init_top_p((float)params.top_p, params.min_keep));
    llama_sampler_chain_add(chain, llama_sampler_init_min_p((float)params.min_p, params.min_keep));
    llama_sampler_chain_add(chain, llama_sampler_init_temp((float)params.temperature));
    llama_sampler_chain_add(chain, llama_sampler_init_dist(SEED));
    return chain;
}

static llama_token next_token(struct llama_sampler *sampler, bool shuffled) {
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

static void assert_same_records(const llama_token_data_array *our_records,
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

static void for_each_setting(void (*check)(tkp_params)) {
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

static void compare_with_llama(tkp_params params) {
    struct llama_sampler *their = their_chain(params);
    struct llama_sampler *our = penalties();
    llama_sampler_chain_add(our, ours(params));
    for (uint64_t step = 0; step < (uint64_t)2 * SHAPES; step++) {
        make_logits(step / SHAPES, step & MASKED);
        llama_token_data_array our_records = fill(our_data, step & SHUFFLED);
        llama_token_data_array their_records = fill(their_data, step & SHUFFLED);
        llama_sampler_apply(our, &our_records);
        llama_sampler_apply(their, &their_records);
        assert_same_records(&our_records, &their_records);
        assert_true(our_records.sorted || our_records.size == VOCAB);
        llama_sampler_accept(our, our_data[our_records.selected].id);
        llama_sampler_accept(their, our_data[our_records.selected].id);
    }
    assert_int_equal(tkp_llama_sampler_error(our, NULL), TKP_OK);
    llama_sampler_free(our);
    llama_sampler_free(their);
}

static void keeps_what_llama_keeps(void **state) {
    (void)state;
    for_each_setting(compare_with_llama);
}

static void compare_ways_in(tkp_params params) {
    struct llama_sampler *raw = ours(params);
    struct llama_sampler *ordered = ours(params);
    struct llama_sampler *shuffled = ours(params);
    for (uint64_t step = 0; step < 8; step++) {
        make_logits(step / 2, step % 2);
        llama_token token = tkp_llama_sample(raw, logits, VOCAB, NULL);
        assert_int_equal(next_token(ordered, false), token);
        assert_int_equal(next_token(shuffled, true), token);
    }
    llama_sampler_free(raw);
    llama_sampler_free(ordered);
    llama_sampler_free(shuffled);
}

static void the_raw_call_and_records_in_any_order_draw_alike(void **state) {
    (void)state;
    for_each_setting(compare_ways_in);
}

static void draws_follow_the_probabilities(void **state) {
    (void)state;
    enum { DRAWS = 20000 };
    struct llama_sampler *sampler = ours(settings(2, 1, 0, 0.5, 1));
    int nines = 0;
    for (int i = 0; i < DRAWS; i++) {
        llama_token_data data[] = {{9, logf(2), 0}, {5, -3, 0}, {4, 0, 0}};
        llama_token_data_array records = {data, 3, -1, false};
        llama_sampler_apply(sampler, &records);
        nines += data[records.selected].id == 9;
    }
    assert_in_range(nines, 0.79 * DRAWS, 0.81 * DRAWS); /* 4 to 1 at this temperature */
    llama_sampler_free(sampler);
}

static uint64_t next_tokens(struct llama_sampler *sampler) {
    uint64_t digest = 0;
    for (int step = 0; step < 8; step++)
        digest = digest * VOCAB + (uint64_t)next_token(sampler, false);
    return digest;
}

static void a_clone_goes_on_and_a_reset_starts_again(void **state) {
    (void)state;
    make_logits(0, false);
    struct llama_sampler *chain = penalties();
    llama_sampler_chain_add(chain, ours(settings(500, 1, 0, 5, 1)));
    uint64_t first = next_tokens(chain);
    struct llama_sampler *clone = llama_sampler_clone(chain);
    uint64_t second = next_tokens(chain);
    assert_int_not_equal(first, second);
    llama_sampler_free(chain);
    assert_int_equal(next_tokens(clone), second);
    llama_sampler_reset(clone);
    assert_int_equal(next_tokens(clone), first);
    llama_sampler_free(clone);
}

static void the_default_seed_is_random(void **state) {
    (void)state;
    make_logits(0, false);
    tkp_params params = settings(500, 1, 0, 5, 1);
    struct llama_sampler *sampler = tkp_llama_sampler_init(&params, LLAMA_DEFAULT_SEED, NULL, NULL);
    uint64_t first = next_tokens(sampler);
    llama_sampler_reset(sampler);
    assert_int_not_equal(next_tokens(sampler), first);
    llama_sampler_free(sampler);
}

static void check_bad_rows(tkp_params params) {
    struct llama_sampler *sampler = ours(params);
    const float bad[] = {NAN, -INFINITY};
    const tkp_status statuses[] = {TKP_ERROR_ROW_NAN, TKP_ERROR_ROW_MASKED};
    for (size_t i = 0; i < 2; i++) {
        llama_token_data data[] = {{8, -INFINITY, 0}, {9, bad[i], 0}};
        llama_token_data_array records = {data, 2, -1, false};
        llama_sampler_apply(sampler, &records);
        assert_int_equal(records.selected, 0);
        assert_int_equal(records.size, 2);
        assert_int_equal(data[0].id, 8);

        make_logits(0, i == 1);
        logits[VOCAB / 2] = NAN;
        records = fill(our_data, false);
        llama_sampler_apply(sampler, &records);
        assert_int_equal(records.selected, 0);
        assert_int_equal(records.size, VOCAB);

        make_logits(0, false);
        next_token(sampler, false); /* later rows do not hide the first error */
        tkp_error error = {0};
        assert_int_equal(tkp_llama_sampler_error(sampler, &error), statuses[i]);
        assert_true(strlen(error.message) > 0);
        assert_int_equal(tkp_llama_sampler_error(sampler, NULL), TKP_OK);

        assert_int_equal(tkp_llama_sample(sampler, &bad[i], 1, &error), LLAMA_TOKEN_NULL);
        assert_int_equal(error.status, statuses[i]);
    }
    llama_sampler_free(sampler);
}

static void a_bad_row_selects_the_first_record_and_is_reported(void **state) {
    (void)state;
    for_each_setting(check_bad_rows);
}

static void bad_arguments_are_errors(void **state) {
    (void)state;
    tkp_error error;
    tkp_params params = settings(0, NAN, 0, 1, 1);
    assert_null(tkp_llama_sampler_init(&params, SEED, NULL, &error));
    assert_non_null(strstr(error.message, "top_p"));
    assert_null(tkp_llama_sampler_init(NULL, SEED, NULL, &error));
    assert_null(tkp_llama_sampler_init(&(tkp_params){.top_k = 40}, SEED, NULL, &error));
    assert_non_null(strstr(error.message, "TKP_PARAMS_INIT"));

    struct llama_sampler *other = penalties();
    assert_int_equal(tkp_llama_sample(other, logits, VOCAB, NULL), LLAMA_TOKEN_NULL);
    assert_int_equal(tkp_llama_sampler_error(other, NULL), TKP_ERROR_ARGUMENT);
    assert_int_equal(tkp_llama_sampler_error(NULL, NULL), TKP_ERROR_ARGUMENT);
    llama_sampler_free(other);

    struct llama_sampler *sampler = ours(settings(40, 1, 0, 1, 1));
    assert_int_equal(tkp_llama_sample(sampler, NULL, VOCAB, NULL), LLAMA_TOKEN_NULL);
    llama_sampler_apply(sampler, &(llama_token_data_array){NULL, 0, -1, false});
    assert_int_equal(tkp_llama_sampler_error(sampler, NULL), TKP_ERROR_ARGUMENT);
    llama_sampler_free(sampler);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_what_llama_keeps),
        cmocka_unit_test(the_raw_call_and_records_in_any_order_draw_alike),
        cmocka_unit_test(draws_follow_the_probabilities),
        cmocka_unit_test(a_clone_goes_on_and_a_reset_starts_again),
        cmocka_unit_test(the_default_seed_is_random),
        cmocka_unit_test(a_bad_row_selects_the_first_record_and_is_reported),
        cmocka_unit_test(bad_arguments_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
