/* Every kernel, instruction set, dtype and alignment against the reference and against each other.
 *
 *     test_agreement PATTERN      runs the tests whose names match
 *     test_agreement VOCAB:SEED   replays one case, as `topkp check --case` does
 */
#include "support.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Every argument, kept set and drawn token of test_digest(). Each platform and each release must
 * reproduce it: only a change to the cases themselves, in src/reference/check, may alter it. */
static const uint64_t released_digest = 0x7E46F73ADC0AE2DFU;

/* The same for its requests, with their edits and the bits of their log-probabilities. */
static const uint64_t request_digest = 0x66596EE2666FDA69U;

enum { MESON_SKIPPED = 77 };

static struct checker checker;
static struct case_name replayed;
static bool has_checked;

static void open_checker(const char *kernel) {
    checker_close(&checker);
    assert_true(checker_open(&checker, kernel, NULL));
    checker_report_crashes();
}

static void assert_no_fault(void) {
    has_checked = true;
    for (size_t index = 0; index < checker.entrant_count; index++) {
        const struct entrant *entrant = &checker.entrants[index];
        if (entrant->faults)
            fprintf(stderr, "%s on %s, %s\n", entrant->kernel, entrant->isa, entrant->first_fault);
    }
    assert_null(checker_culprit(&checker));
}

static void run_cases(enum case_kind kind, uint64_t seed, size_t count) {
    for (size_t index = 0; index < count; index++) {
        assert_true(run_case(&checker, nth_case(kind, seed, index)));
        assert_no_fault();
    }
}

static void test_short_rows(void **state) {
    (void)state;
    open_checker(NULL);
    run_cases(CASE_SHORT, test_seed(), 150 + scaled(1050));
}

static void test_medium_rows(void **state) {
    (void)state;
    open_checker(NULL);
    run_cases(CASE_MEDIUM, test_seed(), scaled(400));
}

static void test_real_rows(void **state) {
    (void)state;
    open_checker(NULL);
    run_cases(CASE_REAL, test_seed(), scaled(100));
}

static void test_largest_vocabulary(void **state) {
    (void)state;
    if (scaled(100) < 100)
        skip();
    open_checker(NULL);
    run_cases(CASE_HUGE, test_seed(), scaled(1));
}

/* The two ends of fixed-point mass: the greatest total, and the greatest rounding error, where
 * every token but the last weighs just under half a unit of 2^-40. */
static void test_extremes_of_mass(void **state) {
    (void)state;
    static const float levels[] = {0, -28.42F};
    if (scaled(100) < 100)
        skip();
    open_checker("auto");
    float *row = scratch(TKP_MAX_VOCAB, sizeof *row);
    struct settings settings = {
        .params = TKP_PARAMS_INIT, .uniform = 0.7, .k = 40, .list_width = 8};
    settings.params.top_p = 1 - 1e-6;
    for (size_t index = 0; index < LENGTH_OF(levels); index++) {
        for (size_t id = 0; id < TKP_MAX_VOCAB - 1; id++)
            row[id] = levels[index];
        snprintf(checker.row_text, sizeof checker.row_text, "one 0 after %g", levels[index]);
        assert_true(checker_set_row(&checker, row, TKP_FLOAT32, TKP_MAX_VOCAB, 1));
        assert_true(checker_ask(&checker, settings, false));
        assert_no_fault();
    }
}

static void test_every_16_bit_value(void **state) {
    (void)state;
    open_checker(NULL);
    uint16_t *row = scratch(1U << 16U, sizeof *row);
    for (tkp_dtype dtype = TKP_FLOAT16; dtype <= TKP_BFLOAT16; dtype++) {
        size_t vocab = 0;
        for (uint32_t step = 0; step <= UINT16_MAX; step++) {
            row[vocab] = (uint16_t)(step * 40503U); /* odd, so each value comes once */
            vocab += !isnan(ref_load(row, dtype, vocab));
        }
        struct settings settings = {
            .params = TKP_PARAMS_INIT, .uniform = 0.5, .k = (int64_t)vocab - 1, .list_width = 8};
        settings.params.top_k = (int64_t)vocab / 2;
        snprintf(checker.row_text, sizeof checker.row_text, "every value of dtype %d", dtype);
        assert_true(checker_set_row(&checker, row, dtype, vocab, 1));
        assert_true(checker_ask(&checker, settings, false));
        assert_no_fault();
    }
}

static void test_digest(void **state) {
    (void)state;
#ifdef __x86_64__
    if (!__builtin_cpu_supports("fma"))
        skip(); /* its exp may differ in the last bit */
#endif
    open_checker("auto");
    checker.keeps_digest = true;
    run_cases(CASE_SHORT, 0, 300);
    run_cases(CASE_MEDIUM, 0, 40);
    run_cases(CASE_REAL, 0, 6);
    if (checker.digest != released_digest)
        fail_msg("the answers' digest is 0x%016" PRIX64 "U", checker.digest);
    if (checker.request_digest != request_digest)
        fail_msg("the requests' digest is 0x%016" PRIX64 "U", checker.request_digest);
}

static void replay(void **state) {
    (void)state;
    open_checker(NULL);
    checker.ask_everyone = true;
    assert_true(run_case(&checker, replayed));
    assert_no_fault();
}

int main(int argc, char **argv) {
    const struct CMUnitTest one_case[] = {TEST(replay)};
    const struct CMUnitTest tests[] = {
        TEST(test_short_rows),         TEST(test_medium_rows),        TEST(test_real_rows),
        TEST(test_largest_vocabulary), TEST(test_every_16_bit_value), TEST(test_digest),
        TEST(test_extremes_of_mass),
    };
    if (argc > 1 && parse_case_name(argv[1], &replayed))
        return cmocka_run_group_tests(one_case, NULL, NULL);
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return failures || has_checked ? failures : MESON_SKIPPED;
}
