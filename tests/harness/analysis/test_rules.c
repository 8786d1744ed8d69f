/* From made-up timings to rules, and the figures of a profile's check. */
#include "harness/analysis/rule_checks.h"
#include "harness/util/text.h"

#include "made_up.h"

static struct results *results;
static struct tuning tuning;

static int start_afresh(void **state) {
    (void)state;
    results = results_new();
    tuning = (struct tuning){.results = results,
                             .deployment = {.vocab_range = {1, TKP_MAX_VOCAB},
                                            .ranges = {{1, TKP_MAX_VOCAB}, {0, 1}},
                                            .any_dtype = true}};
    APPEND(tuning.deployment.dtypes, (struct value){.number = TKP_FLOAT32});
    return 0;
}

static struct cell cell_of(const char *kernel, tkp_dtype dtype, int64_t vocab, int64_t k) {
    struct cell cell = top_k_cell(kernel, k);
    cell.isa = cell.own_isa = "scalar";
    cell.dtype = dtype;
    cell.vocab = vocab;
    return cell;
}

/* partial_sort is the faster up to `crossing`. */
static void fill(tkp_dtype dtype, int64_t vocab, double crossing) {
    for (int64_t k = 1; k <= 16384; k *= 2) {
        add_times(results, cell_of("partial_sort", dtype, vocab, k),
                  10 * sqrt((double)k / crossing), CALM);
        add_times(results, cell_of("radix", dtype, vocab, k), 10, CALM);
    }
}

static size_t derive(void) {
    struct failure failure;
    assert_true(derive_rules(&tuning, collect_series(results, UNSEEN_BY_RULES), &failure));
    return tuning.rules.count;
}

static const char *choice(tkp_dtype dtype, int64_t vocab, int64_t k) {
    struct cell cell = cell_of("", dtype, vocab, k);
    assert_true(choose_kernel(BY_PROFILE, tuning.rules, &cell));
    return cell.contender;
}

TEST(a_threshold_lies_between_the_measured_points) {
    fill(TKP_FLOAT32, 32000, 300.5);
    assert_int_equal(derive(), 2);
    assert_string_equal(choice(TKP_FLOAT32, 32000, 300), "partial_sort");
    assert_string_equal(choice(TKP_BFLOAT16, 4000000, 301), "radix");
    assert_string_equal(choice(TKP_FLOAT32, 4000000, 3000000), "radix");
}

TEST(noise_does_not_chop_the_range) {
    for (int64_t k = 1; k <= 16384; k *= 2) {
        add_times(results, cell_of("partial_sort", TKP_FLOAT32, 32000, k), 10,
                  (struct conditions){.noise = 0.08});
        add_times(results, cell_of("radix", TKP_FLOAT32, 32000, k), 10, CALM);
    }
    assert_int_equal(derive(), 1);
}

TEST(a_kernel_is_not_used_past_its_last_timing) {
    for (int64_t k = 1; k <= 16384; k *= 2) {
        if (k <= 64)
            add_times(results, cell_of("partial_sort", TKP_FLOAT32, 32000, k), 1, CALM);
        add_times(results, cell_of("radix", TKP_FLOAT32, 32000, k), 10, CALM);
    }
    assert_int_equal(derive(), 2);
    assert_near(tuning.rules.items[0].high, 64);
}

TEST(series_that_agree_share_rules) {
    fill(TKP_FLOAT32, 32000, 300);
    fill(TKP_FLOAT32, 128000, 310);
    fill(TKP_BFLOAT16, 32000, 290);
    fill(TKP_BFLOAT16, 128000, 305);
    assert_int_equal(derive(), 2);
    assert_int_equal(tuning.rules.items[0].vocab_max, TKP_MAX_VOCAB);
}

TEST(series_that_differ_get_their_own) {
    fill(TKP_FLOAT32, 32000, 100);
    fill(TKP_FLOAT32, 128000, 1000);
    fill(TKP_BFLOAT16, 32000, 100);
    fill(TKP_BFLOAT16, 128000, 5000);
    assert_int_equal(derive(), 6);
    assert_string_equal(choice(TKP_BFLOAT16, 64000, 500), "radix");
    assert_string_equal(choice(TKP_FLOAT32, 64001, 500), "partial_sort");
    assert_string_equal(choice(TKP_FLOAT16, 128000, 2000), "radix");
    assert_string_equal(choice(TKP_BFLOAT16, 128000, 2000), "partial_sort");
}

TEST(rules_stay_inside_what_was_asked_for) {
    fill(TKP_FLOAT16, 32000, 100);
    tuning.deployment.any_dtype = false;
    tuning.deployment.vocab_range = (struct range){30000, 40000};
    tuning.deployment.ranges[TKP_SLOT_TOP_K].high = 16384;
    assert_int_equal(derive(), 2);
    const tkp_rule *rule = &tuning.rules.items[1];
    assert_int_equal(rule->dtype, TKP_FLOAT16);
    assert_true(rule->vocab_min == 30000 && rule->vocab_max == 40000 && rule->high == 16384);
}

TEST(loss_is_against_the_best_allowed_and_gains_against_the_others) {
    const struct {
        const char *kernel;
        double on_model, on_flat;
    } times[] = {{"radix", 20, 5}, {"sort", 8, 8}, {"bucket128", 1, 1}, {"partial_sort", 40, 40}};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(times); i++) {
        struct cell cell = cell_of(times[i / 2].kernel, TKP_FLOAT32, 32000, 40);
        cell.half = HALF_VALIDATION;
        cell.dist = i % 2 ? "flat" : "model";
        add_times(results, cell, i % 2 ? times[i / 2].on_flat : times[i / 2].on_model, CALM);
    }
    APPEND(tuning.rules,
           (tkp_rule){TKP_SLOT_TOP_K, TKP_ANY_DTYPE, 1, 50000, 1, 99, "radix", "scalar"});
    check_rules(&tuning, split_text("radix sort", " "));
    assert_int_equal(tuning.checks.count, 1);
    assert_string_equal(tuning.checks.items[0].fastest->cell.contender, "sort");
    assert_int_equal(tuning.checks.items[0].verdict, VERDICT_SLOWER);
    assert_near(tuning.mean_loss, 0.25);
    assert_near(tuning.worst_loss_on_one_kind, 1.5);
    assert_near(tuning.gain_over_llama, 4);
}

#define AFRESH(test) cmocka_unit_test_setup(test, start_afresh)

int main(void) {
    const struct CMUnitTest tests[] = {
        AFRESH(a_threshold_lies_between_the_measured_points),
        AFRESH(noise_does_not_chop_the_range),
        AFRESH(a_kernel_is_not_used_past_its_last_timing),
        AFRESH(series_that_agree_share_rules),
        AFRESH(series_that_differ_get_their_own),
        AFRESH(rules_stay_inside_what_was_asked_for),
        AFRESH(loss_is_against_the_best_allowed_and_gains_against_the_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
