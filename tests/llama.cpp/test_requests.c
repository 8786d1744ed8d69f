/* Logit biases, penalties, bitmasks and n_probs, by the raw call and in a chain. */
#include "support.h"

enum { BIASES = 6, LAST_N = 5, N_PROBS = 4 };

/* The id that has this rank in make_logits' row 0. */
static llama_token of_rank(int rank) { return rank * 17679 % VOCAB; }

/* It bans the best token, lifts a rare one to the top, and adds twice to a third. */
static tkp_params with_edits(tkp_params params) {
    static int32_t ids[BIASES];
    static const int ranks[BIASES] = {0, 20000, 3, 5, 3, 31999};
    static const float values[BIASES] = {-INFINITY, 12.3F, 0.7F, -2.1F, 0.11F, 1};
    for (size_t i = 0; i < BIASES; i++)
        ids[i] = of_rank(ranks[i]);
    params.logit_bias = (tkp_bias_list){ids, values, BIASES};
    return with_penalties(params);
}

static struct llama_sampler *ours(tkp_params params, int32_t last_n, int32_t n_probs,
                                  bool post_sampling) {
    tkp_llama_params llama_params = {sizeof llama_params, last_n, n_probs, post_sampling};
    struct llama_sampler *sampler =
        tkp_llama_sampler_init_ext(&params, &llama_params, SEED, NULL, NULL);
    assert_non_null(sampler);
    return sampler;
}

/* Returns the token that we selected. */
static llama_token compare_step(struct llama_sampler *our, struct llama_sampler *their,
                                bool shuffled) {
    llama_token_data_array our_records = fill(our_data, shuffled);
    /* Of an id's several biases, llama.cpp adds only the first once the records have moved. */
    llama_token_data_array their_records = fill(their_data, false);
    llama_sampler_apply(our, &our_records);
    llama_sampler_apply(their, &their_records);
    assert_same_records(&our_records, &their_records);
    assert_int_equal(tkp_llama_sampler_error(our, NULL), TKP_OK);
    return our_data[our_records.selected].id;
}

static void compare_with_llama(tkp_params params) {
    params = with_edits(params);
    struct llama_sampler *their = their_chain(&params, LAST_N, VOCAB, SEED);
    struct llama_sampler *our = ours(params, LAST_N, 0, false);
    struct llama_sampler *raw = ours(params, LAST_N, 0, false);
    for (uint64_t step = 0; step < (uint64_t)4 * SHAPES; step++) {
        make_logits(0, step & MASKED);
        llama_token token = compare_step(our, their, step & SHUFFLED);
        assert_int_equal(tkp_llama_sample(raw, logits, VOCAB, NULL), token);
        llama_sampler_accept(our, token);
        llama_sampler_accept(their, token);
    }
    llama_sampler_free(their);
    llama_sampler_free(our);
    llama_sampler_free(raw);
}

static void edits_keep_what_llama_keeps_by_both_routes(void **state) {
    (void)state;
    make_logits(0, false);
    assert_int_equal(likeliest(), of_rank(0));
    assert_true(logits[of_rank(3)] == 12 - 1.3F * log1pf(3));
    for_each_setting(compare_with_llama);
}

static void accept_in_both(struct llama_sampler *our, struct llama_sampler *their, int count) {
    for (int i = 0; i < count; i++) {
        llama_token token = of_rank((int)(pow(tkp_uniform(count, i), 3) * 300));
        llama_sampler_accept(our, token);
        llama_sampler_accept(their, token);
    }
}

/* The windows are empty, filling, just grown, full, and gone round. */
static void the_window_follows_accept_clone_and_reset(void **state) {
    (void)state;
    enum { ALL = 10000 };
    static const int32_t windows[] = {0, 1, 64, 257, 1000, -1};
    static const int counts[] = {0, 1, 62, 1, 1, 191, 1, 800, 1500};
    tkp_params params = with_edits(settings(1000, 1, 0, 1, 1));
    make_logits(0, false);
    for (size_t w = 0; w < sizeof windows / sizeof *windows; w++) {
        struct llama_sampler *their =
            their_chain(&params, windows[w] < 0 ? ALL : windows[w], VOCAB, SEED);
        struct llama_sampler *our = ours(params, windows[w], 0, false);
        for (size_t c = 0; c < sizeof counts / sizeof *counts; c++) {
            accept_in_both(our, their, counts[c]);
            struct llama_sampler *clone = llama_sampler_clone(our);
            assert_int_equal(compare_step(our, their, false), compare_step(clone, their, false));
            llama_sampler_accept(our, of_rank(1)); /* the clone must not see this */
            llama_sampler_free(our);
            our = clone;
        }
        llama_sampler_reset(our);
        llama_sampler_reset(their);
        compare_step(our, their, false);
        accept_in_both(our, their, 70);
        compare_step(our, their, false);
        llama_sampler_free(our);
        llama_sampler_free(their);
    }
}

static void the_default_window_is_llama_cpps_and_biases_are_copied(void **state) {
    (void)state;
    int32_t id = of_rank(2);
    float value = 3;
    tkp_params params = with_penalties(settings(1000, 1, 0, 1, 1));
    params.logit_bias = (tkp_bias_list){&id, &value, 1};
    struct llama_sampler *our = tkp_llama_sampler_init(&params, SEED, NULL, NULL);
    struct llama_sampler *their = their_chain(&params, 64, VOCAB, SEED);
    id = of_rank(4);
    value = -1;
    make_logits(0, false);
    accept_in_both(our, their, 200);
    compare_step(our, their, false);
    llama_sampler_free(our);
    llama_sampler_free(their);
}

/* An earlier sampler has dropped most of the tokens that the biases and the window name. */
static void edits_apply_to_the_records_that_are_left(void **state) {
    (void)state;
    tkp_params params = with_penalties(settings(0, 1, 0, 1, 1));
    params.logit_bias = (tkp_bias_list){(int32_t[]){of_rank(9), VOCAB - 1}, (float[]){4, 50}, 2};
    struct llama_sampler *our = new_chain(llama_sampler_init_top_k(20));
    struct llama_sampler *their = new_chain(llama_sampler_init_top_k(20));
    llama_sampler_chain_add(our, ours(params, 64, N_PROBS, false));
    llama_sampler_chain_add(their, their_chain(&params, 64, VOCAB, SEED));
    make_logits(0, false);
    accept_in_both(our, their, 64);
    compare_step(our, their, false);
    assert_int_equal(tkp_llama_sampler_logprobs(our)->top_ids[1], of_rank(1));
    llama_sampler_free(our);
    llama_sampler_free(their);
}

static void edited_records_are_no_longer_called_sorted(void **state) {
    (void)state;
    tkp_params params = TKP_PARAMS_INIT;
    params.logit_bias = (tkp_bias_list){(int32_t[]){1}, (float[]){5}, 1};
    struct llama_sampler *sampler = ours(params, 0, 0, false);
    llama_token_data data[] = {{0, 2, 0}, {1, 1, 0}};
    llama_token_data_array records = {data, 2, -1, true};
    llama_sampler_apply(sampler, &records);
    assert_true(!records.sorted || data[0].id == 1);
    llama_sampler_free(sampler);
}

static void a_bitmask_acts_as_masked_records_and_draw_does_not_accept(void **state) {
    (void)state;
    tkp_params params = with_edits(settings(40, 0.95, 0, 0.8, 1));
    struct llama_sampler *raw = ours(params, 64, 0, false);
    struct llama_sampler *sampler = ours(params, 64, 0, false);
    for (uint64_t step = 0; step < 40; step++) {
        make_logits(0, true);
        uint32_t words[VOCAB / 32] = {0};
        for (size_t id = 0; id < VOCAB; id++)
            words[id / 32] |= (uint32_t)isfinite(logits[id]) << id % 32;
        bool masks = step % 4 != 3;
        make_logits(0, masks);
        llama_token token = next_token(sampler, false);
        make_logits(0, false);
        tkp_bitmask allowed = {(const int32_t *)words, VOCAB / 32};
        assert_int_equal(tkp_llama_draw(raw, logits, VOCAB, masks ? &allowed : NULL, NULL), token);
        if (step % 2) {
            llama_sampler_accept(raw, token);
            llama_sampler_accept(sampler, token);
        }
    }
    llama_sampler_free(raw);
    llama_sampler_free(sampler);
}

/* Checks against the float64 log-softmax of the records' logits, which it sorts. */
static void assert_logprobs_of(llama_token_data_array *records, llama_token drawn,
                               const tkp_logprobs *logprobs) {
    struct llama_sampler *sort = llama_sampler_init_top_k(VOCAB);
    llama_sampler_apply(sort, records);
    llama_sampler_free(sort);
    const llama_token_data *data = records->data;
    double total = 0;
    for (size_t rank = 0; rank < records->size; rank++)
        total += exp((double)data[rank].logit - data[0].logit);
    double expected[N_PROBS + 1] = {[N_PROBS] = NAN};
    for (size_t rank = 0; rank < records->size; rank++) {
        double logprob = (double)data[rank].logit - data[0].logit - log(total);
        if (rank < N_PROBS)
            expected[rank] = logprob;
        if (data[rank].id == drawn)
            expected[N_PROBS] = logprob;
    }
    assert_true(fabs(*logprobs->drawn - expected[N_PROBS]) < 1e-4);
    assert_int_equal(logprobs->width, N_PROBS);
    for (size_t rank = 0; rank < N_PROBS; rank++) {
        if (rank < records->size && data[rank].logit > -INFINITY) {
            assert_int_equal(logprobs->top_ids[rank], data[rank].id);
            assert_true(fabs(logprobs->top_logprobs[rank] - expected[rank]) <
                        1e-4 * (1 - expected[rank]));
        } else {
            assert_int_equal(logprobs->top_ids[rank], LLAMA_TOKEN_NULL);
            assert_true(logprobs->top_logprobs[rank] == -INFINITY);
        }
    }
}

static void assert_same_bits(const tkp_logprobs *a, const tkp_logprobs *b) {
    assert_memory_equal(a->drawn, b->drawn, sizeof(float));
    assert_memory_equal(a->top_ids, b->top_ids, N_PROBS * sizeof(int32_t));
    assert_memory_equal(a->top_logprobs, b->top_logprobs, N_PROBS * sizeof(float));
}

static void check_n_probs(tkp_params params) {
    params = with_edits(params);
    for (int post_sampling = 0; post_sampling < 2; post_sampling++) {
        struct llama_sampler *without = ours(params, LAST_N, 0, false);
        struct llama_sampler *raw = ours(params, LAST_N, N_PROBS, post_sampling);
        struct llama_sampler *chain = new_chain(ours(params, LAST_N, N_PROBS, post_sampling));
        assert_null(tkp_llama_sampler_logprobs(without));
        for (uint64_t step = 0; step < SHAPES; step++) {
            make_logits(0, step & MASKED);
            llama_token_data_array kept = fill(their_data, false);
            llama_sampler_apply(without, &kept);
            llama_token token = kept.data[kept.selected].id;
            assert_int_equal(tkp_llama_sample(raw, logits, VOCAB, NULL), token);
            assert_int_equal(next_token(chain, step & SHUFFLED), token);
            llama_sampler_accept(without, token);
            llama_sampler_accept(chain, token);

            llama_token_data_array all = fill(our_data, false);
            assert_logprobs_of(post_sampling ? &kept : &all, token,
                               tkp_llama_sampler_logprobs(raw));
            struct llama_sampler *clone = llama_sampler_clone(chain);
            llama_sampler_free(chain);
            chain = clone;
            assert_same_bits(tkp_llama_sampler_logprobs(chain), tkp_llama_sampler_logprobs(raw));
        }
        llama_sampler_free(without);
        llama_sampler_free(raw);
        llama_sampler_free(chain);
    }
}

static void n_probs_are_right_and_change_no_token(void **state) {
    (void)state;
    for_each_setting(check_n_probs);
}

static void assert_no_logprobs(struct llama_sampler *sampler) {
    const tkp_logprobs *logprobs = tkp_llama_sampler_logprobs(sampler);
    assert_true(isnan(*logprobs->drawn));
    assert_int_equal(logprobs->top_ids[0], LLAMA_TOKEN_NULL);
}

static void a_bad_row_selects_no_banned_token_and_leaves_no_logprobs(void **state) {
    (void)state;
    struct llama_sampler *sampler = ours(with_edits(settings(40, 1, 0, 1, 1)), 64, N_PROBS, false);
    assert_no_logprobs(sampler);
    for (int raw = 0; raw < 2; raw++) {
        make_logits(0, false);
        next_token(sampler, false);
        logits[of_rank(0)] = 100;
        logits[of_rank(7)] = 50;
        logits[of_rank(8)] = NAN;
        if (raw)
            assert_int_equal(tkp_llama_sample(sampler, logits, VOCAB, NULL), LLAMA_TOKEN_NULL);
        else
            assert_int_equal(selected_token(sampler, false), of_rank(7));
        assert_no_logprobs(sampler);
    }
    assert_int_equal(tkp_llama_sampler_error(sampler, NULL), TKP_ERROR_ROW_NAN);
    llama_sampler_free(sampler);
}

static void assert_refused(tkp_params params, tkp_llama_params llama_params, const char *cause) {
    tkp_error error;
    assert_null(tkp_llama_sampler_init_ext(&params, &llama_params, SEED, NULL, &error));
    assert_non_null(strstr(error.message, cause));
}

#define ASSERT_REFUSED(change, cause)                                                              \
    do {                                                                                           \
        tkp_params params = TKP_PARAMS_INIT;                                                       \
        tkp_llama_params llama_params = TKP_LLAMA_PARAMS_INIT;                                     \
        change;                                                                                    \
        assert_refused(params, llama_params, cause);                                               \
    } while (0)

static void bad_settings_are_refused_by_name(void **state) {
    (void)state;
    const int32_t ids[] = {5, -2};
    const float values[] = {1, NAN};
    ASSERT_REFUSED(params.repetition_penalty = 0, "repetition_penalty");
    ASSERT_REFUSED(params.presence_penalty = INFINITY, "presence_penalty");
    ASSERT_REFUSED((params.logit_bias = (tkp_bias_list){ids, values + 1, 1}), "logit_bias");
    ASSERT_REFUSED((params.logit_bias = (tkp_bias_list){ids + 1, values, 1}), "logit_bias");
    ASSERT_REFUSED(params.logit_bias.count = 1, "logit_bias");
    ASSERT_REFUSED((params.history = (tkp_id_list){ids, 1}), "llama_sampler_accept");
    ASSERT_REFUSED((params.prompt = (tkp_id_list){ids, 1}), "llama_sampler_accept");
    ASSERT_REFUSED((params.allowed = (tkp_bitmask){ids, 1}), "tkp_llama_draw");
    ASSERT_REFUSED(llama_params.size = 0, "TKP_LLAMA_PARAMS_INIT");
    ASSERT_REFUSED(llama_params.penalty_last_n = -2, "penalty_last_n");
    ASSERT_REFUSED(llama_params.penalty_last_n = TKP_MAX_LIST + 1, "penalty_last_n");
    ASSERT_REFUSED(llama_params.n_probs = -1, "n_probs");
    ASSERT_REFUSED(llama_params.n_probs = TKP_MAX_VOCAB + 1, "n_probs");

    struct llama_sampler *sampler = ours(with_penalties(settings(40, 1, 0, 1, 1)), 64, 0, false);
    make_logits(0, false);
    llama_sampler_accept(sampler, VOCAB);
    tkp_error error;
    assert_int_equal(tkp_llama_sample(sampler, logits, VOCAB, &error), LLAMA_TOKEN_NULL);
    assert_non_null(strstr(error.message, "history"));
    llama_sampler_free(sampler);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edits_keep_what_llama_keeps_by_both_routes),
        cmocka_unit_test(the_window_follows_accept_clone_and_reset),
        cmocka_unit_test(the_default_window_is_llama_cpps_and_biases_are_copied),
        cmocka_unit_test(edits_apply_to_the_records_that_are_left),
        cmocka_unit_test(edited_records_are_no_longer_called_sorted),
        cmocka_unit_test(a_bitmask_acts_as_masked_records_and_draw_does_not_accept),
        cmocka_unit_test(n_probs_are_right_and_change_no_token),
        cmocka_unit_test(a_bad_row_selects_no_banned_token_and_leaves_no_logprobs),
        cmocka_unit_test(bad_settings_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
