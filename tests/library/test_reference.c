/* The judges themselves: each accepts the right answer and rejects every near miss. */
#include "support.h"

#include <math.h>

#define MASK (-INFINITY)

/* Probabilities 1/8, 1/2, 0, 1/4 and 1/8. Top-p 0.8 keeps ids 1, 3 and 0. */
static const float logits[] = {0, 1.38629436F, MASK, 0.69314718F, 0};

static struct ref_row row;
static struct ref_expectation expected;
static struct ref_fault fault;

static int set_up(void **state) {
    (void)state;
    tkp_params params = TKP_PARAMS_INIT;
    params.top_p = 0.8;
    return !ref_rank(&row, logits, TKP_FLOAT32, LENGTH_OF(logits)) ||
           !ref_expect(&expected, &row, &params, &ref_promised);
}

static int tear_down(void **state) {
    (void)state;
    ref_expectation_free(&expected);
    ref_row_free(&row);
    return 0;
}

#define IDS(...) ((const int32_t[]){__VA_ARGS__})
#define FLOATS(...) ((const float[]){__VA_ARGS__})

static void test_top_k(void **state) {
    (void)state;
    const struct ref_tolerance *exact = &ref_promised;
    assert_true(ref_check_top_k(&row, exact, 5, 5, IDS(1, 3, 0, 4, -1), NULL, &fault));
    assert_false(ref_check_top_k(&row, exact, 5, 5, IDS(1, 3, 0, 4, 2), NULL, &fault));
    assert_false(ref_check_top_k(&row, exact, 3, 3, IDS(1, 3, 4), NULL, &fault));
    assert_false(ref_check_top_k(&row, exact, 2, 2, IDS(3, 1), NULL, &fault));
    assert_false(ref_check_top_k(&row, exact, 2, 1, IDS(1), NULL, &fault));
    assert_true(ref_check_top_k(&row, exact, 1, 2, IDS(1, -1), FLOATS(logits[1], MASK), &fault));
    assert_false(ref_check_top_k(&row, exact, 1, 2, IDS(1, -1), FLOATS(1.386F, MASK), &fault));
    assert_false(ref_check_top_k(&row, exact, 1, 2, IDS(1, -1), FLOATS(logits[1], 0), &fault));

    struct ref_tolerance peer = {.any_tie_order = true};
    assert_true(ref_check_top_k(&row, &peer, 4, 4, IDS(1, 3, 4, 0), NULL, &fault));
    assert_false(ref_check_top_k(&row, &peer, 4, 4, IDS(1, 3, 4, 4), NULL, &fault));
    assert_false(ref_check_top_k(&row, &peer, 2, 2, IDS(1, 4), NULL, &fault));
}

static void test_apply(void **state) {
    (void)state;
    float best = logits[1];
    float next = logits[3];
    assert_true(ref_check_apply(&expected, FLOATS(0, best, MASK, next, MASK), &fault));
    assert_false(ref_check_apply(&expected, FLOATS(MASK, best, MASK, next, 0), &fault));
    assert_false(ref_check_apply(&expected, FLOATS(MASK, best, MASK, next, MASK), &fault));
    assert_false(ref_check_apply(&expected, FLOATS(-0.0F, best, MASK, next, MASK), &fault));
    assert_false(ref_check_apply(&expected, logits, &fault));
}

/* In id order the running mass is 1/7, 5/7 and 1. */
static void test_draw(void **state) {
    (void)state;
    assert_true(ref_check_draw(&expected, 1 / 7.0 + 3e-6, 0, &fault));
    assert_false(ref_check_draw(&expected, 1 / 7.0 + 5e-6, 0, &fault));
    assert_true(ref_check_draw(&expected, 5 / 7.0 - 3e-6, 3, &fault));
    assert_false(ref_check_draw(&expected, 5 / 7.0 - 5e-6, 3, &fault));
    assert_false(ref_check_draw(&expected, 5 / 7.0, 2, &fault));
    assert_false(ref_check_draw(&expected, 1 - 1e-9, 4, &fault));
    assert_false(ref_check_draw(&expected, 0, -1, &fault));
}

static bool lists(size_t kept, size_t count, const float *probabilities) {
    return ref_check_candidates(&expected, kept, count, IDS(1, 3, 0, 4), probabilities, &fault);
}

static void test_candidates(void **state) {
    (void)state;
    assert_true(lists(3, 3, FLOATS(4 / 7.F, 2 / 7.F, 1 / 7.F)));
    assert_true(lists(3, 1, FLOATS(4.00004F / 7)));
    assert_false(lists(3, 1, FLOATS(4.0002F / 7)));
    assert_false(lists(3, 3, FLOATS(4.00004F / 7, 2 / 7.F, 1 / 7.F)));
    assert_false(lists(2, 2, NULL));
    assert_false(lists(4, 4, NULL));
}

static void test_primitives(void **state) {
    (void)state;
    const struct ref_tolerance *exact = &ref_promised;
    assert_true(ref_check_softmax(&row, exact, FLOATS(.125F, .5F, 0, .25F, .125F), &fault));
    assert_false(ref_check_softmax(&row, exact, FLOATS(.12501F, .5F, 0, .25F, .12499F), &fault));
    assert_false(ref_check_softmax(&row, exact, FLOATS(.125F, .5F, 1e-38F, .25F, .125F), &fault));
    assert_true(ref_check_cumsum(&row, exact, FLOATS(0, logits[1], MASK, MASK, MASK), &fault));
    assert_false(ref_check_cumsum(&row, exact, FLOATS(0, 1.3863F, MASK, MASK, MASK), &fault));
    assert_false(ref_check_cumsum(&row, exact, FLOATS(0, logits[1], MASK, NAN, MASK), &fault));
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(test_top_k), TEST(test_apply), TEST(test_draw),
                                       TEST(test_candidates), TEST(test_primitives)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
