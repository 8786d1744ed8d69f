/* The one statistic, and its four verdicts. */
#include "harness/analysis/statistics.h"

#include "made_up.h"

static struct samples samples_from(int64_t first_round, const double *times, size_t count) {
    struct samples samples = {0};
    for (size_t i = 0; i < count; i++)
        APPEND(samples, (struct sample){first_round + (int64_t)i, times[i]});
    return samples;
}

#define SAMPLES(first_round, ...)                                                                  \
    samples_from(first_round, (double[]){__VA_ARGS__}, G_N_ELEMENTS(((double[]){__VA_ARGS__})))

TEST(median_interval_uses_the_textbook_ranks) {
    const size_t expected[][2] = {{6, 1}, {9, 2}, {20, 6}, {100, 40}, {1024, 481}, {4000, 1938}};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        struct numbers ranks = {0};
        while (ranks.count < expected[i][0])
            APPEND(ranks, (double)ranks.count + 1);
        struct estimate median = estimate_median(ranks);
        assert_near(median.low, expected[i][1]);
        assert_near(median.high, expected[i][0] + 1 - expected[i][1]);
    }
}

TEST(ratio_interval_covers_the_truth) {
    int covered = 0;
    for (int run = 0; run < 1000; run++) {
        struct samples a = {0};
        struct samples b = {0};
        for (int64_t round = 0; round < ROUNDS; round++) {
            APPEND(a, (struct sample){round, 3 * jitter(0.05)});
            APPEND(b, (struct sample){round, jitter(0.1)});
        }
        struct estimate ratio = estimate_ratio(a, b);
        covered += ratio.low <= 3 && 3 <= ratio.high;
    }
    assert_between(covered, 940, 980);
}

TEST(only_samples_of_one_round_are_paired) {
    struct samples drifting = SAMPLES(0, 1, 2, 4, 8, 16, 32, 64, 128);
    struct estimate ratio = estimate_ratio(SAMPLES(3, 24, 48, 96, 192, 384, 5), drifting);
    assert_near(ratio.low, 3);
    assert_near(ratio.high, 3);
    assert_near(estimate_ratio(SAMPLES(50, 2, 4, 8, 16, 32), drifting).high, 2);
}

TEST(a_tie_is_known_to_be_close) {
    struct samples fast = SAMPLES(0, 33, 33.1, 32.9, 33, 33.2, 33);
    assert_int_equal(judge(estimate_ratio(SAMPLES(0, 34, 34, 33, 34, 33, 34), fast)), VERDICT_TIE);
    struct samples slow = SAMPLES(0, 93, 92, 94, 93, 93, 92);
    assert_int_equal(judge(estimate_ratio(slow, fast)), VERDICT_SLOWER);
    assert_int_equal(judge(estimate_ratio(fast, slow)), VERDICT_FASTER);
    struct samples disturbed = SAMPLES(0, 33, 33.1, 32.9, 120, 33.2, 33);
    assert_int_equal(judge(estimate_ratio(slow, disturbed)), VERDICT_INCONCLUSIVE);
}

TEST(a_few_samples_show_only_large_differences) {
    assert_int_equal(judge(estimate_ratio(SAMPLES(0, 10), SAMPLES(0, 10))), VERDICT_INCONCLUSIVE);
    assert_int_equal(judge(estimate_ratio(SAMPLES(0, 13), SAMPLES(0, 10))), VERDICT_INCONCLUSIVE);
    assert_int_equal(judge(estimate_ratio(SAMPLES(0, 20), SAMPLES(0, 10))), VERDICT_SLOWER);
}

TEST(a_mean_keeps_the_rounds_that_all_its_parts_have) {
    struct mean_of_samples mean = {0};
    add_to_mean(&mean, SAMPLES(0, 9, 2, 3), 2);
    add_to_mean(&mean, SAMPLES(1, 16, 24, 9), 1);
    struct samples samples = samples_of_mean(mean);
    assert_int_equal(samples.count, 2);
    assert_near(samples.items[0].time, 4);
    assert_near(samples.items[1].time, 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(median_interval_uses_the_textbook_ranks),
        cmocka_unit_test(ratio_interval_covers_the_truth),
        cmocka_unit_test(only_samples_of_one_round_are_paired),
        cmocka_unit_test(a_tie_is_known_to_be_close),
        cmocka_unit_test(a_few_samples_show_only_large_differences),
        cmocka_unit_test(a_mean_keeps_the_rounds_that_all_its_parts_have),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
