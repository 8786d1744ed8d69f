/* Fails each JSON allocation in turn. A report must then be an error or whole, and under
 * LeakSanitizer nothing may leak. */
#include "harness/analysis/comparison.h"
#include "harness/analysis/duel_findings.h"
#include "harness/report/report.h"
#include "harness/report/wording.h"

#include <stdlib.h>
#include <string.h>

#include "testing.h"

enum { CELLS = 6 };

static long allocations_left = -1;
static struct measurement items[CELLS];
static const struct results results = {.complete = true, .items = items, .count = CELLS};

static void *fail_once(size_t size) { return allocations_left-- == 0 ? NULL : malloc(size); }

/* Two kernels that cross, and the published pair. */
static int make_up_results(void **state) {
    (void)state;
    static const char *const names[CELLS] = {"sort",  "sort",       "radix",
                                             "radix", "llama_heap", "llama_bucket"};
    static const double times[CELLS] = {1, 90, 5, 9, 300, 100};
    for (size_t i = 0; i < CELLS; i++) {
        items[i] = (struct measurement){.cell = cell_default(JOB_TOP_K),
                                        .kind = i < 4 ? CONTENDER_KERNEL : CONTENDER_PEER,
                                        .outcome = OUTCOME_TIMED,
                                        .sample_count = 1,
                                        .samples = {times[i]},
                                        .median = times[i]};
        cell_set_contender(&items[i].cell, names[i]);
        cell_set_dist(&items[i].cell, "normal");
        items[i].cell.vocab = 32000;
        items[i].cell.k = i == 0 || i == 2 ? 1 : 8000;
        items[i].cell.isa[0] = '\0';
    }
    json_set_alloc_funcs(fail_once, free);
    return 0;
}

static bool print_findings(FILE *stream, struct failure *failure) {
    return print_sweep_findings(&results, stream, failure);
}

static bool print_comparison(FILE *stream, struct failure *failure) {
    json_t *result = compare_results(&results, &results, 0.05, failure);
    if (!result)
        return false;
    struct document document = document_start();
    word_comparison(&document, result, true);
    json_decref(result);
    return print_markdown(&document, stream, failure);
}

static bool print_duel(FILE *stream, struct failure *failure) {
    const struct duel_point points[] = {{1, {items[0].samples, 1}, {items[2].samples, 1}},
                                        {8000, {items[1].samples, 1}, {items[3].samples, 1}}};
    const struct duel duel = {TKP_SLOT_TOP_K, points, 2, true};
    json_t *result =
        json_pack("{s:[o]}", "duels", find_duel_findings(&duel, (const char *[]){"a", "b"}, 128));
    struct document document = {result ? json_array() : NULL};
    word_duels(&document, result, true);
    json_decref(result);
    return print_document(&document, stream, failure);
}

/* NULL if printing failed. */
static char *capture(bool (*print)(FILE *, struct failure *)) {
    char *text = NULL;
    size_t size = 0;
    struct failure failure = {0};
    FILE *stream = open_memstream(&text, &size);
    bool ok = print(stream, &failure);
    fclose(stream);
    if (ok)
        return text;
    assert_string_equal(failure.message, "out of memory");
    free(text);
    return NULL;
}

TEST(a_report_is_whole_or_an_error) {
    bool (*const printers[])(FILE *, struct failure *) = {print_findings, print_comparison,
                                                          print_duel};
    for (size_t i = 0; i < sizeof printers / sizeof *printers; i++) {
        allocations_left = -1;
        char *whole = capture(printers[i]);
        long errors = 0;
        for (long index = 0; allocations_left < 0; index++) {
            allocations_left = index;
            char *text = capture(printers[i]);
            errors += !text;
            assert_string_equal(text ? text : whole, whole);
            free(text);
        }
        assert_true(errors > 50);
        free(whole);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_report_is_whole_or_an_error)};
    return cmocka_run_group_tests(tests, make_up_results, NULL);
}
