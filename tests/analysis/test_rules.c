/* From made-up timings to spans and rules, and the figures of a profile's check. */
#include "harness/analysis/checks.h"

#include "testing.h"

static const struct candidate candidates[] = {{"partial_sort", "scalar"}, {"radix", "scalar"}};
static const struct coverage everything = {1, TKP_MAX_VOCAB, {1, 0}, {TKP_MAX_VOCAB, 1}, true};
static struct sheet sheets[4];
static struct rule_list list;

/* The first candidate is the faster up to `crossing`. */
static void fill(struct sheet *sheet, tkp_dtype dtype, size_t vocab, double crossing) {
    *sheet = (struct sheet){.key = {TKP_SLOT_TOP_K, dtype, vocab}};
    double times[MAX_CANDIDATES];
    for (size_t i = 0; i < MAX_CANDIDATES; i++)
        times[i] = INFINITY;
    for (int k = 16384; k >= 1; k /= 2) {
        times[0] = 10 * sqrt(k / crossing);
        times[1] = 10;
        sheet_insert(sheet, k, times);
    }
}

static void derive(size_t count, const struct coverage *coverage) {
    struct failure failure;
    assert_true(derive_rules(sheets, count, candidates, coverage, &list, &failure));
}

static const char *choice(tkp_dtype dtype, size_t vocab, double k) {
    tkp_options options = TKP_OPTIONS_INIT;
    options.rules = list.rules;
    options.rule_count = list.count;
    tkp_context *context = NULL;
    const char *kernel = NULL;
    const char *isa = NULL;
    assert_int_equal(tkp_context_create(&options, &context, NULL), TKP_OK);
    assert_int_equal(
        tkp_context_choice(context, TKP_SLOT_TOP_K, dtype, vocab, k, &kernel, &isa, NULL), TKP_OK);
    tkp_context_destroy(context);
    return kernel;
}

TEST(a_threshold_lies_between_the_measured_points) {
    fill(&sheets[0], TKP_FLOAT32, 32000, 300.5);
    derive(1, &everything);
    assert_int_equal(list.count, 2);
    assert_string_equal(choice(TKP_FLOAT32, 32000, 300), "partial_sort");
    assert_string_equal(choice(TKP_BFLOAT16, 4000000, 301), "radix");
    assert_string_equal(choice(TKP_FLOAT32, 4000000, 3000000), "radix");
}

TEST(noise_does_not_chop_the_range) {
    fill(&sheets[0], TKP_FLOAT32, 32000, 1);
    for (size_t i = 0; i < sheets[0].count; i++)
        sheets[0].times[i][0] = i % 2 ? 10.4 : 9.7;
    derive(1, &everything);
    assert_int_equal(list.count, 1);
}

TEST(a_candidate_is_not_used_past_its_last_timing) {
    fill(&sheets[0], TKP_FLOAT32, 32000, 1e6);
    for (size_t i = 7; i < sheets[0].count; i++)
        sheets[0].times[i][0] = INFINITY;
    derive(1, &everything);
    assert_near(list.rules[0].high, 64);
}

TEST(sheets_that_agree_share_rules) {
    fill(&sheets[0], TKP_FLOAT32, 32000, 300);
    fill(&sheets[1], TKP_FLOAT32, 128000, 310);
    fill(&sheets[2], TKP_BFLOAT16, 32000, 290);
    fill(&sheets[3], TKP_BFLOAT16, 128000, 305);
    derive(4, &everything);
    assert_int_equal(list.count, 2);
    assert_int_equal(list.rules[0].vocab_max, TKP_MAX_VOCAB);
}

TEST(sheets_that_differ_get_their_own) {
    fill(&sheets[0], TKP_FLOAT32, 32000, 100);
    fill(&sheets[1], TKP_FLOAT32, 128000, 1000);
    fill(&sheets[2], TKP_BFLOAT16, 32000, 100);
    fill(&sheets[3], TKP_BFLOAT16, 128000, 5000);
    derive(4, &everything);
    assert_int_equal(list.count, 6);
    assert_string_equal(choice(TKP_BFLOAT16, 64000, 500), "radix");
    assert_string_equal(choice(TKP_FLOAT32, 64001, 500), "partial_sort");
    assert_string_equal(choice(TKP_FLOAT16, 128000, 2000), "radix");
    assert_string_equal(choice(TKP_BFLOAT16, 128000, 2000), "partial_sort");
}

TEST(rules_stay_inside_what_was_asked_for) {
    fill(&sheets[0], TKP_FLOAT16, 32000, 100);
    derive(1, &(struct coverage){30000, 40000, {1, 0}, {16384, 1}, false});
    assert_int_equal(list.rules[1].dtype, TKP_FLOAT16);
    assert_int_equal(list.rules[1].vocab_min, 30000);
    assert_int_equal(list.rules[1].vocab_max, 40000);
    assert_near(list.rules[1].high, 16384);
}

static double figure(const json_t *object, const char *key) {
    assert_true(json_is_number(json_object_get(object, key)));
    return json_number_value(json_object_get(object, key));
}

TEST(loss_is_against_the_best_allowed_and_gains_against_the_others) {
    const struct candidate four[] = {{"a", ""}, {"b", ""}, {"not allowed", ""}, {"llama", ""}};
    const double times[MAX_CANDIDATES] = {11, 10, 5.5, 44};
    const double worst_losses[MAX_CANDIDATES] = {0.3, 0.1};
    struct check check = {
        {TKP_SLOT_TOP_K, TKP_FLOAT32, 32000}, 40, {0, 2, 3}, four, times, worst_losses, 3};
    json_t *checks = json_pack("[o]", describe_check(&check));
    check.choices = (struct choices){1, 0, NO_CANDIDATE};
    json_array_append_new(checks, describe_check(&check));
    json_t *summary = summarize_checks(checks);
    assert_near(figure(summary, "mean_loss"), 0.05);
    assert_near(figure(summary, "worst_loss"), 0.1);
    assert_near(figure(summary, "worst_loss_on_one_kind"), 0.3);
    assert_near(figure(summary, "gain_over_defaults"), sqrt(0.5 * 1.1));
    assert_near(figure(summary, "gain_over_llama"), 4);
    json_decref(summary);
    json_decref(checks);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_threshold_lies_between_the_measured_points),
        cmocka_unit_test(noise_does_not_chop_the_range),
        cmocka_unit_test(a_candidate_is_not_used_past_its_last_timing),
        cmocka_unit_test(sheets_that_agree_share_rules),
        cmocka_unit_test(sheets_that_differ_get_their_own),
        cmocka_unit_test(rules_stay_inside_what_was_asked_for),
        cmocka_unit_test(loss_is_against_the_best_allowed_and_gains_against_the_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
