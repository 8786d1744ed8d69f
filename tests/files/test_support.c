/* The parts of files/ and support/ that top-k, apply and sample do not reach. */
#include "harness/files/datasets.h"
#include "harness/support/output.h"
#include "harness/support/shipped.h"
#include "harness/support/table.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

static struct failure failure;

static void save(const char *path, const void *bytes, size_t length) {
    struct output output;
    assert_true(output_open(&output, path, length, &failure));
    fwrite(bytes, 1, length, output.stream);
    assert_true(output_commit(&output, &failure));
}

static void table_aligns_characters_not_bytes(void **state) {
    (void)state;
    struct table table = {.alignment = "lrl", .indent = 1};
    const char *cells[] = {"kernel", "time", "note", "a\033b", "12.5 µs"};
    for (size_t i = 0; i < sizeof cells / sizeof *cells; i++)
        table_cell(&table, "%s", cells[i]);
    char text[128] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    assert_true(table_print(&table, stream, &failure));
    fclose(stream);
    assert_string_equal(text, " kernel     time  note\n"
                              " a?b     12.5 µs\n");
}

static void loading_spreads_rows_and_names_a_bad_one(void **state) {
    (void)state;
    const float logits[] = {0, 1, 2, NAN, 4, 5};
    save("rows.bin", logits, sizeof logits);
    const struct logits_hints hints = {.vocab = "1", .dtype = "float32"};
    struct logit_rows rows;
    assert_true(logits_load("rows.bin", &hints, 3, &rows, &failure));
    assert_int_equal(rows.count, 3);
    assert_memory_equal(rows.values, ((float[]){0, 2, 4}), 3 * sizeof(float));
    free(rows.values);
    assert_false(logits_load("rows.bin", &hints, 100, &rows, &failure));
    assert_non_null(strstr(failure.message, "row 3 holds a NaN"));
    assert_int_equal(unlink("rows.bin"), 0);
}

static void every_dataset_loads(void **state) {
    (void)state;
    for (size_t index = 0; dataset_at(index); index++) {
        const struct dataset *dataset = dataset_at(index);
        struct logit_rows tuning;
        struct logit_rows validation;
        assert_true(dataset_load("./absent", dataset, DATASET_TUNING, &tuning, &failure));
        assert_true(dataset_load("./absent", dataset, DATASET_VALIDATION, &validation, &failure));
        assert_int_equal(tuning.count, 16);
        assert_true(tuning.values[0] != validation.values[0]);
        free(tuning.values);
        free(validation.values);
    }
}

static void a_moved_installation_is_found_through_path(void **state) {
    (void)state;
    assert_true(make_folders("moved/" BIN_FOLDER, &failure));
    assert_true(make_folders("moved/" DATA_FOLDER "/topkp/marker/", &failure));
    save("moved/" BIN_FOLDER "/topkp", "", 0);
    assert_int_equal(chmod("moved/" BIN_FOLDER "/topkp", 0755), 0);
    assert_int_equal(setenv("PATH", "absent:moved/" BIN_FOLDER, 1), 0);
    char *path = find_shipped("topkp", "marker", "absent", &failure);
    assert_non_null(path);
    assert_non_null(strstr(path, "/moved/"));
    free(path);
    assert_null(find_shipped("other", "marker", "absent", &failure));
}

static void a_trial_write_leaves_nothing(void **state) {
    (void)state;
    assert_true(make_folders("trial", &failure));
    assert_true(check_writable("trial/result.json", 1, &failure));
    assert_false(check_writable("trial/result.json", UINT64_MAX, &failure));
    assert_false(check_writable("trial/absent/result.json", 1, &failure));
    assert_int_equal(rmdir("trial"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(table_aligns_characters_not_bytes),
        cmocka_unit_test(loading_spreads_rows_and_names_a_bad_one),
        cmocka_unit_test(every_dataset_loads),
        cmocka_unit_test(a_moved_installation_is_found_through_path),
        cmocka_unit_test(a_trial_write_leaves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
