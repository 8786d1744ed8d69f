/* A results file gives back what was written. */
#include "testing.h"

#include "harness/results/published.h"
#include "harness/results/results.h"

static struct failure failure;

static const struct cell unusual_cell = {.job = JOB_CHAIN,
                                         .contender = "bucket128",
                                         .isa = "neon",
                                         .dist = "a \"b\" <é>.npy",
                                         .half = HALF_VALIDATION,
                                         .vocab = 50257,
                                         .k = 7,
                                         .p = 0.123456789012,
                                         .min_p = 1e-9,
                                         .temperature = 0.7,
                                         .dtype = TKP_BFLOAT16,
                                         .batch = 3,
                                         .threads = 2,
                                         .cache = CACHE_COLD,
                                         .bucket_count = 64,
                                         .bucket_low = -20.5,
                                         .bucket_high = 30};

static void test_round_trip(void **state) {
    (void)state;
    struct measurement items[] = {
        {unusual_cell, .outcome = OUTCOME_TIMED, .sample_count = 3, .samples = {2.5, 1.25, 4000},
         .calls = 32, .median = 2.5, .tail = 7},
        {cell_default(JOB_TOP_P), .outcome = OUTCOME_PENDING},
        {published_cell("llama_heap"), CONTENDER_PEER, OUTCOME_WRONG, .fault = "rank 0"},
    };
    const struct results written = {
        .machine = {.cpu = "Some CPU", .cpus = 8, .pinned = true, .cache_bytes = {1, 2, 3}},
        .build = this_build(),
        .label = "a label",
        .seed = UINT64_MAX,
        .complete = true,
        .items = items,
        .count = 3};
    struct results read;
    assert_true(results_write("round-trip.json", &written, &failure));
    assert_true(results_read("round-trip.json", &read, &failure));

    assert_string_equal(read.machine.cpu, "Some CPU");
    assert_true(read.machine.cpus == 8 && read.machine.pinned && read.machine.cache_bytes[2] == 3);
    assert_string_equal(read.build.id, written.build.id);
    assert_string_equal(read.label, "a label");
    assert_true(read.seed == UINT64_MAX && read.complete);
    assert_int_equal(read.count, 2);
    const struct measurement *timed = measurement_find(read.items, 2, &unusual_cell);
    assert_ptr_equal(timed, &read.items[0]);
    assert_int_equal(timed->sample_count, 3);
    assert_memory_equal(timed->samples, items[0].samples, 3 * sizeof(double));
    assert_true(timed->median == 2.5 && timed->tail == 7 && timed->calls == 32);
    assert_true(read.items[1].outcome == OUTCOME_WRONG && read.items[1].kind == CONTENDER_PEER);
    assert_string_equal(read.items[1].fault, "rank 0");
    results_free(&read);
}

static void test_verdicts(void **state) {
    (void)state;
    assert_string_equal(published_verdict(2.48), "below");
    assert_string_equal(published_verdict(2.49), "matches");
    assert_string_equal(published_verdict(3.36), "matches");
    assert_string_equal(published_verdict(3.37), "exceeds");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_round_trip),
                                       cmocka_unit_test(test_verdicts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
