/* Number lists, cell names and the generated rows. */
#include "testing.h"

#include "harness/workload/label.h"
#include "harness/workload/number_list.h"
#include "harness/workload/workload.h"

#include <stdio.h>
#include <string.h>

static const struct number_rule whole = {"--k", 1, 1e6, true};
static const struct number_rule real = {"--p", 0, 1, false};
static struct failure failure;

static void assert_list(const char *text, const struct number_rule *rule, const char *wanted) {
    struct number_list list = {0};
    assert_true(number_list_parse(&list, text, rule, &failure));
    char got[512] = "";
    for (size_t index = 0; index < list.count; index++)
        snprintf(got + strlen(got), sizeof got - strlen(got), "%s%.16g", index ? " " : "",
                 list.values[index]);
    assert_string_equal(got, wanted);
}

static void test_lists_and_ranges(void **state) {
    (void)state;
    assert_list("1,40,100..1000", &whole, "1 40 100 200 400 800 1000");
    assert_list("40, 1 ,40", &whole, "1 40");
    assert_list("32k..128K,1e3", &whole, "1000 32000 64000 128000");
    assert_list("10..50:20", &whole, "10 30 50");
    assert_list("1..1000:x10", &whole, "1 10 100 1000");
    assert_list("0.1..0.4,.95", &real, "0.1 0.2 0.3 0.4 0.95");
    assert_list("0..1:0.5", &real, "0 0.5 1");
}

static void test_bad_lists(void **state) {
    (void)state;
    const char *bad[] = {"",    "1,,2",    "1,",     "abc",     "0",      "1.5",          "8..1",
                         "1..", "..8",     "1..8:0", "1..8:x1", "32,000", "1..1000000:1", "nan",
                         "inf", "1..2..3", "1e300",  "100-8000"};
    for (size_t index = 0; index < sizeof bad / sizeof *bad; index++) {
        struct number_list list = {0};
        assert_false(number_list_parse(&list, bad[index], &whole, &failure));
        assert_true(failure.is_usage);
        assert_non_null(strstr(failure.message, "--k"));
    }
}

static void test_each_axis_shows_in_the_name(void **state) {
    (void)state;
    struct cell cells[17];
    size_t count = sizeof cells / sizeof *cells;
    for (size_t index = 0; index < count; index++)
        cells[index] = cell_default(JOB_CHAIN);
    cells[1].job = JOB_APPLY;
    cell_set_isa(&cells[2], "other");
    cell_set_dist(&cells[3], "zipf");
    cells[4].half = HALF_VALIDATION;
    cells[5].vocab++;
    cells[6].k++;
    cells[7].p += 1e-12;
    cells[8].min_p = 0.1;
    cells[9].temperature = 1;
    cells[10].dtype = TKP_BFLOAT16;
    cells[11].batch++;
    cells[12].threads++;
    cells[13].cache = CACHE_COLD;
    cells[14].bucket_count++;
    cells[15].bucket_high++;
    cell_set_contender(&cells[16], "radix");
    for (size_t index = 1; index < count; index++) {
        char names[2][CELL_NAME_SIZE];
        cell_name(&cells[0], names[0]);
        cell_name(&cells[index], names[1]);
        assert_string_not_equal(names[0], names[1]);
        assert_false(cell_equal(&cells[0], &cells[index]));
        assert_int_equal(cell_same_task(&cells[0], &cells[index]), index >= 14);
    }
}

static struct rows *rows_of(struct workload *workload, const char *dist, size_t vocab,
                            enum half half) {
    struct cell cell = cell_default(JOB_TOP_P);
    cell_set_dist(&cell, dist);
    cell.vocab = vocab;
    cell.half = half;
    struct rows *rows = workload_rows(workload, &cell, &failure);
    assert_non_null(rows);
    return rows;
}

static bool same_row(const struct rows *a, size_t in_a, const struct rows *b, size_t in_b) {
    return memcmp(rows_at(a, in_a), rows_at(b, in_b), a->vocab * sizeof(float)) == 0;
}

static void test_rows_follow_the_seed_and_differ(void **state) {
    (void)state;
    struct workload *first = workload_create("topkp", 1, &failure);
    struct workload *again = workload_create("topkp", 1, &failure);
    struct workload *other = workload_create("topkp", 2, &failure);
    for (size_t index = 0; !workload_dist(first, index)->vocab; index++) {
        const char *dist = workload_dist(first, index)->name;
        struct rows *rows = rows_of(first, dist, 501, HALF_TUNING);
        assert_true(rows->count >= 16);
        assert_true(same_row(rows, 3, rows_of(again, dist, 501, HALF_TUNING), 3));
        assert_false(same_row(rows, 3, rows_of(other, dist, 501, HALF_TUNING), 3));
        assert_false(same_row(rows, 3, rows_of(first, dist, 501, HALF_VALIDATION), 3));
        for (size_t row = 1; row < rows->count; row++)
            assert_false(same_row(rows, 0, rows, row));
        assert_int_equal(rows_ranked(rows_of(first, dist, 1, HALF_TUNING), 0)->status, TKP_OK);
    }
    workload_destroy(first);
    workload_destroy(again);
    workload_destroy(other);
}

static void assert_nuclei(const char *dist, size_t smallest_from, size_t smallest_to,
                          size_t largest_from, size_t largest_to) {
    struct workload *workload = workload_create("topkp", 1, &failure);
    struct rows *rows = rows_of(workload, dist, 128256, HALF_TUNING);
    tkp_params params = TKP_PARAMS_INIT;
    params.top_p = 0.9;
    size_t smallest = SIZE_MAX;
    size_t largest = 0;
    for (size_t row = 0; row < rows->count; row++) {
        struct ref_expectation expected;
        assert_true(ref_expect(&expected, rows_ranked(rows, row), &params, &ref_promised));
        smallest = expected.kept < smallest ? expected.kept : smallest;
        largest = expected.kept > largest ? expected.kept : largest;
        ref_expectation_free(&expected);
    }
    workload_destroy(workload);
    assert_in_range(smallest, smallest_from, smallest_to);
    assert_in_range(largest, largest_from, largest_to);
}

static void test_nuclei_are_as_described(void **state) {
    (void)state;
    assert_nuclei("confident", 1, 10, 2, 15);
    assert_nuclei("flat", 2000, 9000, 2000, 9000);
    assert_nuclei("model", 1, 3, 1000, 4000);
}

static void test_labels_are_printable_utf8(void **state) {
    (void)state;
    char label[6];
    copy_label(label, sizeof label, "a\033[1m");
    assert_string_equal(label, "a?[1m");
    copy_label(label, sizeof label, "abcd\xC3\xA9");
    assert_string_equal(label, "abcd");
    copy_label(label, sizeof label, "caf\xC3\xA9");
    assert_string_equal(label, "caf\xC3\xA9");
    copy_label(label, sizeof label, "caf\xE9");
    assert_string_equal(label, "caf?");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_lists_and_ranges),
        cmocka_unit_test(test_bad_lists),
        cmocka_unit_test(test_each_axis_shows_in_the_name),
        cmocka_unit_test(test_rows_follow_the_seed_and_differ),
        cmocka_unit_test(test_nuclei_are_as_described),
        cmocka_unit_test(test_labels_are_printable_utf8),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
