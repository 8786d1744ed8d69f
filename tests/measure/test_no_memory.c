/* Fails each allocation in turn, through planning, measuring, saving and reading a sweep. Every
 * failure must be an error; under LeakSanitizer, none may leak. */
#include "testing.h"

#include "harness/measure/plan.h"
#include "harness/measure/sweep.h"

#include <stdlib.h>

static long allocations_left = -1;

static bool refuses(void) { return allocations_left-- == 0; }

#define WRAP(name, parameters, arguments)                                                          \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters { return refuses() ? NULL : __real_##name arguments; }

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *old, size_t size), (old, size))
WRAP(aligned_alloc, (size_t alignment, size_t size), (alignment, size))

static bool sweep_and_read(struct bench *bench, struct failure *failure) {
    struct grid grid = {0};
    struct results results;
    struct results read = {0};
    bench->workload = workload_create("topkp", 1, failure);
    bool ok =
        bench->workload && plan_sweep(&grid, bench, DEPTH_QUICK, failure) &&
        describe_run(&results, bench, 0, NULL, failure) &&
        sweep_run(bench, (struct effort){1, 1e-6, false}, &grid, &results, "no-memory", failure) &&
        results_read("no-memory", &read, failure);
    if (ok)
        assert_int_equal(read.count, grid.count);
    results_free(&read);
    grid_free(&grid);
    workload_destroy(bench->workload);
    bench->workload = NULL;
    return ok;
}

static void test_each_failed_allocation_is_an_error(void **state) {
    (void)state;
    struct failure failure;
    struct bench *bench = bench_open("topkp", NULL, &failure);
    assert_non_null(bench);
    assert_true(axes_add(&bench->axes, OPTION_KERNEL, "auto", bench->workload, &failure) &&
                axes_add(&bench->axes, OPTION_VOCAB, "50", bench->workload, &failure) &&
                axes_add(&bench->axes, OPTION_P, "0.9", bench->workload, &failure));
    workload_destroy(bench->workload);
    long failures = 0;
    for (long index = 0; allocations_left < 0; index++) {
        failure.message[0] = '\0';
        allocations_left = index;
        if (!sweep_and_read(bench, &failure)) {
            assert_true(allocations_left < 0 && failure.message[0] != '\0');
            failures++;
        }
    }
    allocations_left = -1;
    assert_true(failures > 20);
    bench_close(bench);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_each_failed_allocation_is_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
