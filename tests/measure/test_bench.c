/* The measuring call: what it checks, what it refuses to time, and what it feeds a contender. */
#include "testing.h"

#include "harness/measure/schedule.h"

#include <string.h>

enum { VOCAB = 2003 };

static const struct effort effort = {3, 0.001, true};
static const struct effort thorough = {1, 60, false}; /* has time to check every row */
static struct failure failure;

/* What the contender under test wraps, and what it saw. */
static struct contender honest;
static size_t calls;
static float first_logits[MIN_ROWS];

static int open_bench(void **state) {
    *state = bench_open("topkp", NULL, &failure);
    return *state ? 0 : -1;
}

static int close_bench(void **state) {
    bench_close(*state);
    return 0;
}

static struct measurement small_item(enum job job, const char *contender) {
    struct measurement item = {.cell = cell_default(job)};
    cell_set_contender(&item.cell, contender);
    item.cell.vocab = VOCAB;
    return item;
}

/* Measures "auto", then `base` with its run replaced. */
static struct measurement measure_rogue(struct bench *bench, enum job job, const char *base,
                                        bool (*run)(void *, struct call *), struct effort how) {
    assert_true(contender_find(base, &honest));
    struct contender rogue = honest;
    rogue.name = "rogue";
    rogue.run = run;
    bench->extras = &rogue;
    bench->extra_count = 1;
    calls = 0;
    struct measurement items[] = {small_item(job, "auto"), small_item(job, "rogue")};
    assert_true(measure_cells(bench, how, items, 2, &failure));
    bench->extra_count = 0;
    assert_int_equal(items[0].outcome, OUTCOME_TIMED);
    return items[1];
}

static bool do_nothing(void *state, struct call *call) {
    (void)state;
    (void)call;
    calls++;
    return true;
}

static void test_no_contender_passes_on_anothers_answer(void **state) {
    for (int job = 0; job < JOB_LIMIT; job++) {
        struct measurement item = measure_rogue(*state, (enum job)job, "auto", do_nothing, effort);
        assert_int_equal(item.outcome, OUTCOME_WRONG);
        assert_int_equal(item.sample_count, 0);
        assert_int_equal(calls, 1);
        assert_true(item.fault[0] != '\0');
        assert_false(report_wrong_answers(&item, 1, &failure));
    }
}

static bool err_on_the_last_row(void *state, struct call *call) {
    bool ok = honest.run(state, call);
    call->ids[call->width - 1] ^= ++calls == MIN_ROWS;
    return ok;
}

static void test_every_row_is_checked(void **state) {
    struct measurement item =
        measure_rogue(*state, JOB_TOP_K, "auto", err_on_the_last_row, thorough);
    assert_int_equal(item.outcome, OUTCOME_WRONG);
    assert_int_equal(calls, MIN_ROWS);
}

static bool keep_too_few(void *state, struct call *call) {
    struct call lazy = *call;
    lazy.params.top_p = 0.5;
    bool ok = honest.run(state, &lazy);
    call->kept = lazy.kept;
    return ok;
}

static void test_a_peer_is_checked_too(void **state) {
    struct measurement item = measure_rogue(*state, JOB_TOP_P, "std_sort", keep_too_few, effort);
    assert_int_equal(item.outcome, OUTCOME_WRONG);
    assert_non_null(strstr(item.fault, "tokens kept"));
    assert_true(report_wrong_answers(&item, 1, &failure));
}

static bool note_row(void *state, struct call *call) {
    first_logits[calls++ % MIN_ROWS] = *(const float *)call->batch.logits;
    return honest.run(state, call);
}

static void test_rows_rotate(void **state) {
    struct measurement item = measure_rogue(*state, JOB_TOP_K, "auto", note_row, effort);
    assert_int_equal(item.outcome, OUTCOME_TIMED);
    assert_int_equal(item.sample_count, effort.repetitions);
    assert_true(item.calls >= MIN_ROWS && item.calls % MIN_ROWS == 0);
    for (size_t a = 0; a < MIN_ROWS; a++)
        for (size_t b = 0; b < a; b++)
            assert_true(first_logits[a] != first_logits[b]);
}

static void test_an_empty_slot_is_not_timed(void **state) {
    struct measurement items[] = {small_item(JOB_SOFTMAX, "radix"), small_item(JOB_MIN_P, "sort"),
                                  small_item(JOB_TOP_P, "llama_heap")};
    assert_true(measure_cells(*state, effort, items, 3, &failure));
    for (size_t index = 0; index < 3; index++)
        assert_int_equal(items[index].outcome, OUTCOME_UNSUPPORTED);
}

static void test_rules_reach_the_library(void **state) {
    struct bench *bench = *state;
    tkp_rule rule = {TKP_SLOT_TOP_K, TKP_ANY_DTYPE, 1, TKP_MAX_VOCAB, 1, 100, "radix", NULL};
    struct contender tuned = contender_with_rules("tuned", &rule, 1);
    bench->extras = &tuned;
    bench->extra_count = 1;
    struct measurement item = small_item(JOB_TOP_K, "tuned");
    assert_true(measure_cells(bench, effort, &item, 1, &failure));
    assert_int_equal(item.outcome, OUTCOME_TIMED);
    rule.kernel = "no_such_kernel";
    assert_false(measure_cells(bench, effort, &item, 1, &failure));
    assert_non_null(strstr(failure.message, "no_such_kernel"));
    bench->extra_count = 0;
}

/* llama.cpp's library is left out: it loses a logit of 1e9. */
static void test_every_adapter_is_right_on_every_distribution(void **state) {
    struct bench *bench = *state;
    const struct block block = {{[OPTION_JOB] = "top_k,top_p,chain",
                                 [OPTION_KERNEL] = "peers",
                                 [OPTION_ISA] = "all",
                                 [OPTION_DIST] = "ordinary,awkward",
                                 [OPTION_VOCAB] = "203,1",
                                 [OPTION_K] = "1,150,203"}};
    struct grid grid = {0};
    assert_true(grid_add_block(&grid, bench, &block, &failure));
    schedule_order(&grid);
    assert_true(schedule_run(bench, (struct effort){1, 1e-6, false}, &grid, NULL, &failure));
    for (const struct measurement *item = grid.items; item < grid.items + grid.count; item++) {
        if (strcmp(item->cell.contender, "llama_cpp") == 0)
            continue;
        assert_string_equal(item->fault, "");
        assert_int_equal(item->outcome, OUTCOME_TIMED);
    }
    grid_free(&grid);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_no_contender_passes_on_anothers_answer),
        cmocka_unit_test(test_every_row_is_checked),
        cmocka_unit_test(test_a_peer_is_checked_too),
        cmocka_unit_test(test_rows_rotate),
        cmocka_unit_test(test_an_empty_slot_is_not_timed),
        cmocka_unit_test(test_rules_reach_the_library),
        cmocka_unit_test(test_every_adapter_is_right_on_every_distribution),
    };
    return cmocka_run_group_tests(tests, open_bench, close_bench);
}
