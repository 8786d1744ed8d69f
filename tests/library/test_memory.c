/* Allocation: none once a context is sized, and a failed one is an error, not a crash or a leak.
 * The linker sends the library's calls to the wrappers here. */
#include "workload.h"

#include <stdatomic.h>

static atomic_size_t allocations, frees;
static size_t fail_at; /* the value of `allocations` from which all fail; 0 for never */

static bool may_allocate(void) {
    if (fail_at && allocations + 1 >= fail_at)
        return false;
    allocations++;
    return true;
}

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);
void __real_free(void *memory);

void *__wrap_malloc(size_t size) { return may_allocate() ? __real_malloc(size) : NULL; }

void *__wrap_calloc(size_t count, size_t size) {
    return may_allocate() ? __real_calloc(count, size) : NULL;
}

void *__wrap_aligned_alloc(size_t alignment, size_t size) {
    return may_allocate() ? __real_aligned_alloc(alignment, size) : NULL;
}

void __wrap_free(void *memory) {
    frees += memory != NULL;
    __real_free(memory);
}

static void assert_runs_without_allocating(tkp_context *context, const struct workload *workload) {
    struct outputs outputs = make_outputs(workload);
    size_t before = allocations;
    for (int operation = 0; operation < OPERATION_COUNT; operation++) {
        tkp_status status = run_operation(operation, context, workload, &outputs, NULL);
        assert_true(status == TKP_OK || status >= TKP_ERROR_ROW_NAN);
    }
    assert_int_equal(allocations, before);
}

static void sized_by_first_call(tkp_context *context, const void *data) {
    const struct workload *workload = data;
    struct outputs outputs = make_outputs(workload);
    size_t before = allocations;
    run_operation(TOP_K, context, workload, &outputs, NULL);
    assert_true(allocations > before); /* or the wrappers do not see the library's allocator */
    assert_runs_without_allocating(context, workload);
}

static void test_no_allocation_after_the_first_call(void **state) {
    (void)state;
    struct rng rng = {test_seed()};
    struct workload workload = make_workload(&rng, 12, 3000);
    for_each_kernel(sized_by_first_call, &workload);
}

static void test_no_allocation_when_sized_in_advance(void **state) {
    (void)state;
    struct rng rng = {test_seed()};
    struct workload workload = make_workload(&rng, 4, 32000);
    tkp_options options = TKP_OPTIONS_INIT;
    options.max_vocab = 32000;
    assert_runs_without_allocating(test_context(&options), &workload);

    size_t size = tkp_workspace_size(NULL, 32000);
    void *workspace = scratch(size, 1);
    tkp_context *context;
    size_t before = allocations;
    assert_int_equal(tkp_context_init(NULL, workspace, size, &context, NULL), TKP_OK);
    assert_int_equal(allocations, before);
    assert_runs_without_allocating(context, &workload);
}

/* Makes a context, grows it and clones it, with memory for `allowed` allocations. After a failed
 * call the context must still work. */
static tkp_status live_on(size_t allowed, const tkp_options *options) {
    struct workload workload = plain_workload(4, 20000);
    struct outputs outputs = make_outputs(&workload);
    size_t live = allocations - frees;
    tkp_context *context = NULL;
    tkp_context *copy = NULL;
    tkp_error error;
    fail_at = allocations + 1 + allowed;
    tkp_status status = tkp_context_create(options, &context, &error);
    if (status == TKP_OK)
        status = run_operation(SAMPLE, context, &workload, &outputs, &error);
    if (status == TKP_OK)
        status = tkp_context_clone(context, &copy, &error);
    fail_at = 0;
    if (status != TKP_OK && status != TKP_ERROR_UNSUPPORTED)
        assert_refused(status, &error, TKP_ERROR_MEMORY, "allocate");
    if (context)
        assert_int_equal(run_operation(SAMPLE, context, &workload, &outputs, NULL), TKP_OK);
    tkp_context_destroy(context);
    tkp_context_destroy(copy);
    assert_int_equal(allocations - frees, live);
    return status;
}

static void test_each_allocation_may_fail(void **state) {
    (void)state;
    tkp_options options = TKP_OPTIONS_INIT;
    for (options.threads = 1; options.threads <= 3; options.threads += 2)
        for (options.max_vocab = 0; options.max_vocab <= 100; options.max_vocab += 100) {
            size_t allowed = 0;
            while (live_on(allowed, &options) == TKP_ERROR_MEMORY)
                allowed++;
            assert_true(allowed > 0 || options.threads > 1);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(test_no_allocation_after_the_first_call),
        TEST(test_no_allocation_when_sized_in_advance),
        TEST(test_each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
