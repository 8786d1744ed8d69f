/* The one 2.9x check. */
#include "harness/analysis/reproduction.h"
#include "harness/model/published.h"

#include "made_up.h"

static const char *verdict_on(double speedup, double noise) {
    struct results *results = results_new();
    results->machine.isas = published_cell(PUBLISHED_HEAP).isa;
    add_times(results, published_cell(PUBLISHED_HEAP), speedup,
              (struct conditions){.noise = noise});
    add_times(results, published_cell(PUBLISHED_BUCKETS), 1, CALM);
    return published_verdict_names[check_published(results).verdict];
}

TEST(a_match_is_within_15_percent) {
    assert_string_equal(verdict_on(2.48, 0), "below");
    assert_string_equal(verdict_on(2.49, 0), "matches");
    assert_string_equal(verdict_on(3.36, 0), "matches");
    assert_string_equal(verdict_on(3.37, 0), "exceeds");
}

TEST(an_interval_that_allows_two_verdicts_gets_neither) {
    assert_string_equal(verdict_on(3.2, 0.2), "unclear");
    assert_string_equal(verdict_on(6, 0.1), "exceeds");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_match_is_within_15_percent),
        cmocka_unit_test(an_interval_that_allows_two_verdicts_gets_neither),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
