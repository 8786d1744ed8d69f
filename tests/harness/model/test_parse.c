/* Lists of values, and contenders' titles, as people type them. */
#include "harness/model/parse.h"
#include "harness/util/text.h"

#include "../testing.h"

static struct failure failure;

static void assert_values(enum axis_id id, const char *text, const char *wanted) {
    struct values values = {0};
    struct names texts = {0};
    assert_true(parse_values(&axes[id], text, &values, &failure));
    FOR_EACH (value, values)
        APPEND(texts, value_text(&axes[id], *value));
    assert_string_equal(join_text(" ", texts), wanted);
}

TEST(lists_and_ranges) {
    assert_values(AXIS_k, "1,40,100..1000", "1 40 100 200 400 800 1000");
    assert_values(AXIS_k, "40, 1 ,40", "1 40");
    assert_values(AXIS_vocab, "32k..128K,1e3", "1000 32000 64000 128000");
    assert_values(AXIS_k, "10..50:20", "10 30 50");
    assert_values(AXIS_k, "1..1000:x10", "1 10 100 1000");
    assert_values(AXIS_p, "0.1..0.4,.95", "0.1 0.2 0.3 0.4 0.95");
    assert_values(AXIS_p, "0..1:0.5", "0 0.5 1");
    assert_values(AXIS_dtype, "BF16, f32", "float32 bfloat16");
    assert_values(AXIS_job, "Top-P", "top_p");
    assert_values(AXIS_bucket_range, "-10..10,-20..40", "-20..40 -10..10");
}

TEST(bad_lists_name_their_option) {
    const char *bad[] = {"",    "1,,2",    "1,",     "abc",      "0",      "1.5",          "8..1",
                         "1..", "..8",     "1..8:0", "1..8:x1",  "32,000", "1..1000000:1", "nan",
                         "inf", "1..2..3", "1e300",  "100-8000", "5:2",    "32 000"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        assert_false(parse_values(&axes[AXIS_k], bad[i], &(struct values){0}, &failure));
        assert_true(failure.is_usage);
        assert_non_null(strstr(failure.message, "--k"));
    }
}

TEST(the_library_says_which_parameters_are_valid) {
    assert_values(AXIS_temperature, "0,1e30", "0 1e+30");
    assert_false(parse_values(&axes[AXIS_temperature], "1e-40", &(struct values){0}, &failure));
    assert_false(parse_values(&axes[AXIS_min_p], "1.5", &(struct values){0}, &failure));
}

TEST(a_title_reads_back_as_it_is_written) {
    const char *titles[] = {"radix", "radix:avx2",
                            "bucket128:buckets=64:bucket-range=-20..40:neon"};
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++) {
        struct cell cell = usual_cell(JOB_TOP_K);
        assert_true(parse_contender(titles[i], &cell, NULL, &failure));
        assert_string_equal(contender_title(&cell), titles[i]);
    }
    const char *bad[] = {"radix:buckets=64", "bucket128:k=4", "bucket128:buckets=1..4"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        struct cell cell = usual_cell(JOB_TOP_K);
        assert_false(parse_contender(bad[i], &cell, NULL, &failure));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_and_ranges),
        cmocka_unit_test(bad_lists_name_their_option),
        cmocka_unit_test(the_library_says_which_parameters_are_valid),
        cmocka_unit_test(a_title_reads_back_as_it_is_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
