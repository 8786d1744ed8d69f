/* The sampler beside the chain that it replaces, in the real llama.cpp. */
#include "support.h"

static struct llama_sampler *ours(tkp_params params) {
    struct llama_sampler *sampler = tkp_llama_sampler_init(&params, SEED, NULL, NULL);
    assert_non_null(sampler);
    return sampler;
}

/* A chain that starts with llama.cpp's own penalties. */
static struct llama_sampler *penalties(void) {
    tkp_params params = with_penalties(settings(0, 1, 0, 1, 1));
    return new_chain(their_penalties(&params, 64, VOCAB));
}

static void compare_with_llama(tkp_params params) {
    struct llama_sampler *their = penalties();
    llama_sampler_chain_add(their, their_chain(&params, 0, VOCAB, SEED));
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

/* The first records, up to the start of a cache line, take a path of their own. */
static void records_may_start_anywhere_in_a_cache_line(void **state) {
    (void)state;
    tkp_params params = settings(40, 1, 0, 3, 1);
    struct llama_sampler *our = ours(params);
    struct llama_sampler *their = their_chain(&params, 0, VOCAB, SEED);
    for (size_t step = 0; step < 48; step++) {
        size_t start = step / 3;
        make_logits(1, step % 3 > 0);
        for (size_t id = 1000; step % 3 == 2 && id < VOCAB; id++)
            logits[id] = -INFINITY; /* which leaves fewer than k */
        logits[start] = 12.5F;
        logits[start + 15] = 12.25F;
        fill(our_data, false);
        fill(their_data, false);
        llama_token_data_array our_records = {our_data + start, VOCAB - start, -1, false};
        llama_token_data_array their_records = {their_data + start, VOCAB - start, -1, false};
        llama_sampler_apply(our, &our_records);
        llama_sampler_apply(their, &their_records);
        assert_same_records(&our_records, &their_records);
        assert_true(our_records.data[our_records.size - 1].logit > -INFINITY);
        assert_int_equal(tkp_llama_sampler_error(our, NULL), TKP_OK);

        logits[start] = NAN;
        fill(our_data, false);
        llama_sampler_apply(our, &(llama_token_data_array){our_data + start, VOCAB - start, -1, 0});
        assert_int_equal(tkp_llama_sampler_error(our, NULL), TKP_ERROR_ROW_NAN);
    }
    llama_sampler_free(our);
    llama_sampler_free(their);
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
    static const struct {
        float logits[4];
        int64_t selected;
        tkp_status status;
    } rows[] = {
        {{-INFINITY, -INFINITY, -INFINITY, -INFINITY}, 0, TKP_ERROR_ROW_MASKED},
        {{-INFINITY, NAN, 1, 2}, 3, TKP_ERROR_ROW_NAN},
        {{NAN, -3, -3, -INFINITY}, 1, TKP_ERROR_ROW_NAN},
        {{5, NAN, INFINITY, 1}, 2, TKP_ERROR_ROW_NAN},
        {{-INFINITY, -INFINITY, NAN, NAN}, 2, TKP_ERROR_ROW_NAN},
    };
    struct llama_sampler *sampler = ours(params);
    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++) {
        llama_token_data data[4];
        for (int i = 0; i < 4; i++)
            data[i] = (llama_token_data){8 + i, rows[row].logits[i], 0};
        llama_token_data_array records = {data, 4, -1, false};
        llama_sampler_apply(sampler, &records);
        assert_int_equal(records.size, 4);
        assert_int_equal(data[records.selected].id, 8 + rows[row].selected);
        assert_true(data[records.selected].logit > -INFINITY || row == 0);

        make_logits(1, row % 2);
        llama_token best = likeliest();
        logits[0] = -INFINITY;
        logits[VOCAB / 2] = NAN;
        assert_int_equal(selected_token(sampler, row % 2), best);

        make_logits(0, false);
        next_token(sampler, false); /* later rows do not hide the first error */
        tkp_error error = {0};
        assert_int_equal(tkp_llama_sampler_error(sampler, &error), rows[row].status);
        assert_true(strlen(error.message) > 0);
        assert_int_equal(tkp_llama_sampler_error(sampler, NULL), TKP_OK);

        assert_int_equal(tkp_llama_sample(sampler, rows[row].logits, 4, &error), LLAMA_TOKEN_NULL);
        assert_int_equal(error.status, rows[row].status);
    }
    llama_sampler_free(sampler);
}

static void a_bad_row_selects_the_best_usable_record_and_is_reported(void **state) {
    (void)state;
    for_each_setting(check_bad_rows);
}

static void the_sampler_may_stand_anywhere_in_a_chain(void **state) {
    (void)state;
    struct llama_sampler *first = ours(settings(40, 1, 0, 1, 1));
    struct llama_sampler *inner = new_chain(first);
    struct llama_sampler *chain = penalties();
    llama_sampler_chain_add(chain, inner);
    llama_sampler_chain_add(chain, llama_sampler_init_dist(SEED));
    make_logits(1, true);
    next_token(chain, false);
    assert_int_equal(tkp_llama_sampler_error(chain, NULL), TKP_OK);

    /* llama.cpp's draw comes after ours here, and must not be left to pick a masked token. */
    logits[7] = NAN;
    assert_true(isfinite(logits[next_token(chain, false)]));
    assert_int_equal(tkp_llama_sampler_error(chain, NULL), TKP_ERROR_ROW_NAN);
    assert_int_equal(tkp_llama_sampler_error(first, NULL), TKP_OK);

    /* Of two errors the first is reported, and both are cleared. */
    struct llama_sampler *second = ours(settings(5, 1, 0, 1, 1));
    llama_sampler_chain_add(inner, second);
    selected_token(first, false);
    llama_sampler_apply(second, &(llama_token_data_array){NULL, 0, -1, false});
    assert_int_equal(tkp_llama_sampler_error(chain, NULL), TKP_ERROR_ROW_NAN);
    assert_int_equal(tkp_llama_sampler_error(chain, NULL), TKP_OK);
    llama_sampler_free(chain);
}

static void params_of_release_0_1_draw_the_same_tokens(void **state) {
    (void)state;
    tkp_params params = settings(500, 0.99, 0, 5, 1);
    struct llama_sampler *current = ours(params);
    /* What lies past such a program's struct is not its own. */
    params = with_penalties(params);
    params.history.count = 1;
    params.size = 56;
    struct llama_sampler *released = ours(params);
    make_logits(0, false);
    for (int step = 0; step < 50; step++)
        assert_int_equal(tkp_llama_sample(released, logits, VOCAB, NULL),
                         next_token(current, false));
    llama_sampler_free(current);
    llama_sampler_free(released);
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
        cmocka_unit_test(records_may_start_anywhere_in_a_cache_line),
        cmocka_unit_test(draws_follow_the_probabilities),
        cmocka_unit_test(a_clone_goes_on_and_a_reset_starts_again),
        cmocka_unit_test(the_default_seed_is_random),
        cmocka_unit_test(a_bad_row_selects_the_best_usable_record_and_is_reported),
        cmocka_unit_test(the_sampler_may_stand_anywhere_in_a_chain),
        cmocka_unit_test(params_of_release_0_1_draw_the_same_tokens),
        cmocka_unit_test(bad_arguments_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
