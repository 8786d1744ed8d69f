/* A results file gives back what was written, on every axis. */
#include "harness/model/axis.h"
#include "harness/model/published.h"
#include "harness/model/results_file.h"

#include "../testing.h"

static struct failure failure;

static struct value other_value(const struct axis *axis, const struct cell *cell) {
    struct value value = cell_get(cell, axis);
    if (axis->type == TYPE_NAME)
        return (struct value){.name = "a \"b\" <é>.npy"};
    return axis->type == TYPE_REAL ? (struct value){.number = 0.123456789012}
                                   : (struct value){NULL, value.number + 1, value.high * 3};
}

TEST(each_axis_shows_in_the_name_and_survives_the_file) {
    struct results *written = results_new();
    struct cell usual = usual_cell(JOB_CHAIN);
    FOR_EACH_AXIS (axis) {
        struct cell cell = usual;
        cell_set(&cell, axis, other_value(axis, &usual));
        assert_int_equal(axes_that_differ(&cell, &usual), axis_bit(axis));
        assert_string_not_equal(cell_name(&cell), cell_name(&usual));
        struct measurement *measurement = results_add(written, &cell);
        APPEND(measurement->samples, (struct sample){0, 1});
        summarize_samples(measurement);
    }
    assert_true(results_write("axes.json", written, &failure));
    const struct results *read = results_read("axes.json", &failure);
    assert_non_null(read);
    assert_int_equal(read->measurements.count, AXIS_COUNT);
    FOR_EACH (each, written->measurements)
        assert_non_null(results_find(read, &(*each)->cell));
}

TEST(names_are_the_released_ones) {
    struct cell cell = usual_cell(JOB_CHAIN);
    cell.isa = "avx2";
    cell.dtype = TKP_BFLOAT16;
    cell.cache = CACHE_COLD;
    cell.contender = BUCKET_KERNEL;
    cell.buckets = 64;
    cell.bucket_range.high = 30;
    assert_string_equal(cell_name(&cell),
                        "chain/bucket128/avx2/vocab:128256/k:40/p:0.95/temperature:0.8/dist:model/"
                        "dtype:bfloat16/cache:cold/buckets:64/bucket_range:-10..30");
}

TEST(the_rest_survives_too) {
    const struct sample samples[] = {{0, 2.5}, {1, 1.25}, {7, 4000}};
    struct cell cells[] = {usual_cell(JOB_TOP_K), usual_cell(JOB_TOP_P), published_cell("mine")};
    struct results *written = results_new();
    struct measurement *timed = results_add(written, &cells[0]);
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++)
        APPEND(timed->samples, samples[i]);
    summarize_samples(timed);
    timed->calls = 32;
    timed->tail = 7;
    results_add(written, &cells[1]);
    *results_add(written, &cells[2]) =
        (struct measurement){.cell = cells[2], .kind = CONTENDER_PLUGIN, .fault = "rank 0"};
    written->machine.cache_bytes[2] = 3;
    written->seed = UINT64_MAX;
    written->interference.preempted_calls = 5;
    written->question = (struct question){"mine", "radix:avx2", 128};
    APPEND(written->contenders, (struct description){"mine", "", "", "abc", "gcc", "-O2"});
    assert_true(results_write("round-trip.json", written, &failure));

    const struct results *read = results_read("round-trip.json", &failure);
    assert_non_null(read);
    assert_true(read->machine.cache_bytes[2] == 3 && read->seed == UINT64_MAX);
    assert_true(read->interference.preempted_calls == 5 && read->question.against == 128);
    assert_string_equal(read->question.second, "radix:avx2");
    assert_string_equal(find_description(read->contenders, "mine")->checksum, "abc");
    assert_null(results_find(read, &cells[1]));
    timed = results_find(read, &cells[0]);
    assert_int_equal(timed->samples.count, 3);
    assert_memory_equal(timed->samples.items, samples, sizeof samples);
    assert_true(timed->median == 2.5 && timed->tail == 7 && timed->calls == 32);
    assert_int_equal(results_find(read, &cells[2])->kind, CONTENDER_PLUGIN);
    assert_string_equal(results_find(read, &cells[2])->fault, "rank 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_axis_shows_in_the_name_and_survives_the_file),
        cmocka_unit_test(names_are_the_released_ones),
        cmocka_unit_test(the_rest_survives_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
