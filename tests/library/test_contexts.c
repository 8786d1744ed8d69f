/* Options, rules, the choice of instruction set, and workspaces that the caller owns. */
#include "workload.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *best_isa(void) {
    size_t count = 0;
    while (tkp_isa_name(count + 1))
        count++;
    return tkp_isa_name(count);
}

static void assert_choice(const tkp_options *options, tkp_slot slot, tkp_dtype dtype, size_t vocab,
                          double value, const char *wanted_kernel, const char *wanted_isa) {
    const char *kernel;
    const char *isa;
    assert_int_equal(
        tkp_context_choice(test_context(options), slot, dtype, vocab, value, &kernel, &isa, NULL),
        TKP_OK);
    assert_string_equal(kernel, wanted_kernel);
    if (wanted_isa)
        assert_string_equal(isa, wanted_isa);
}

/* scripts/test names the set that each emulated processor must get. */
static void test_instruction_sets(void **state) {
    (void)state;
    assert_string_equal(tkp_isa_name(0), "scalar");
    const char *wanted = getenv("TOPKP_TEST_BEST_ISA");
    if (wanted)
        assert_string_equal(best_isa(), wanted);
    tkp_options options = TKP_OPTIONS_INIT;
    options.kernel = "radix";
    assert_choice(&options, TKP_SLOT_TOP_K, TKP_FLOAT32, 32000, 40, "radix", best_isa());

    tkp_context *context = NULL;
    tkp_error error;
    options.isa = strcmp(best_isa(), "neon") == 0 ? "avx2" : "neon";
    assert_refused(tkp_context_create(&options, &context, &error), &error, TKP_ERROR_UNSUPPORTED,
                   options.isa);
    assert_false(tkp_kernel_fills("radix", options.isa, TKP_SLOT_TOP_K));
}

static void test_a_forced_kernel_is_the_one_that_runs(void **state) {
    (void)state;
    static const char *const promised[] = {"sort", "partial_sort", "bucket128", "radix"};
    for (size_t index = 0; index < LENGTH_OF(promised); index++) {
        assert_string_equal(tkp_kernel_name(index), promised[index]);
        assert_true(tkp_kernel_fills(promised[index], "scalar", TKP_SLOT_TOP_K));
        assert_true(tkp_kernel_fills(promised[index], "scalar", TKP_SLOT_TOP_P));
    }
    tkp_options options = TKP_OPTIONS_INIT;
    for (size_t index = 0; (options.kernel = tkp_kernel_name(index)); index++) {
        assert_non_null(tkp_kernel_summary(index));
        for (size_t tier = 0; (options.isa = tkp_isa_name(tier)); tier++)
            for (tkp_slot slot = TKP_SLOT_TOP_K; slot <= TKP_SLOT_TOP_P; slot++)
                if (tkp_kernel_fills(options.kernel, options.isa, slot))
                    assert_choice(&options, slot, TKP_FLOAT16, 32000, 1, options.kernel,
                                  options.isa);
    }
    assert_false(tkp_kernel_fills(NULL, NULL, TKP_SLOT_TOP_K));
}

static const tkp_rule rules[] = {
    {TKP_SLOT_TOP_K, TKP_FLOAT16, 100, 200, 1, 10, "sort", NULL},
    {TKP_SLOT_TOP_K, TKP_ANY_DTYPE, 100, 200, 1, 20, "bucket128", NULL},
    {TKP_SLOT_TOP_P, TKP_ANY_DTYPE, 1, 200, 0.5, 0.9, "radix", "scalar"},
    {TKP_SLOT_TOP_K, TKP_ANY_DTYPE, 1, TKP_MAX_VOCAB, 1, TKP_MAX_VOCAB, "partial_sort", NULL},
};

static void test_first_matching_rule_wins(void **state) {
    (void)state;
    tkp_options options = TKP_OPTIONS_INIT;
    options.rules = rules;
    options.rule_count = LENGTH_OF(rules);
    assert_choice(&options, TKP_SLOT_TOP_K, TKP_FLOAT16, 100, 10, "sort", NULL);
    assert_choice(&options, TKP_SLOT_TOP_K, TKP_FLOAT16, 200, 11, "bucket128", NULL);
    assert_choice(&options, TKP_SLOT_TOP_K, TKP_FLOAT32, 200, 1, "bucket128", NULL);
    assert_choice(&options, TKP_SLOT_TOP_K, TKP_FLOAT16, 201, 1, "partial_sort", NULL);
    assert_choice(&options, TKP_SLOT_TOP_P, TKP_FLOAT32, 200, 0.9, "radix", "scalar");
    options.isa = best_isa();
    assert_choice(&options, TKP_SLOT_TOP_P, TKP_FLOAT32, 200, 0.5, "radix", best_isa());
}

static void test_choice_refuses_bad_arguments(void **state) {
    (void)state;
    const tkp_context *context = test_context(NULL);
    const char *name;
    const tkp_status statuses[] = {
        tkp_context_choice(NULL, TKP_SLOT_TOP_K, TKP_FLOAT32, 100, 1, &name, &name, NULL),
        tkp_context_choice(context, TKP_SLOT_TOP_K, TKP_FLOAT32, 100, 1, NULL, NULL, NULL),
        tkp_context_choice(context, (tkp_slot)2, TKP_FLOAT32, 100, 1, &name, &name, NULL),
        tkp_context_choice(context, TKP_SLOT_TOP_P, TKP_FLOAT32, 100, NAN, &name, &name, NULL),
    };
    for (size_t index = 0; index < LENGTH_OF(statuses); index++)
        assert_int_equal(statuses[index], TKP_ERROR_ARGUMENT);
}

static void test_rules_are_copied_and_change_no_answer(void **state) {
    (void)state;
    tkp_options options = TKP_OPTIONS_INIT;
    tkp_rule *copy = memcpy(scratch(1, sizeof rules), rules, sizeof rules);
    options.rules = copy;
    options.rule_count = LENGTH_OF(rules);
    tkp_context *tuned = test_context(&options);
    memset(copy, GUARD_FILL, sizeof rules);
    struct rng rng = {test_seed()};
    struct workload workload = make_workload(&rng, 200, 150);
    for (int operation = TOP_K; operation <= SAMPLE; operation++) {
        struct outputs wanted = run_row_by_row(operation, test_context(NULL), &workload);
        struct outputs outputs = run_row_by_row(operation, tuned, &workload);
        assert_true(same_outputs(&outputs, &wanted));
    }
}

static void test_clone_outlives_its_original(void **state) {
    (void)state;
    tkp_options options = TKP_OPTIONS_INIT;
    options.rules = rules;
    options.rule_count = LENGTH_OF(rules);
    size_t size = tkp_workspace_size(&options, 100);
    void *workspace = scratch(size, 1);
    tkp_context *original;
    tkp_context *copy;
    assert_int_equal(tkp_context_init(&options, workspace, size, &original, NULL), TKP_OK);
    assert_int_equal(tkp_context_clone(NULL, &copy, NULL), TKP_ERROR_ARGUMENT);
    assert_int_equal(tkp_context_clone(original, NULL, NULL), TKP_ERROR_ARGUMENT);
    assert_int_equal(tkp_context_clone(original, &copy, NULL), TKP_OK);
    memset(workspace, GUARD_FILL, size);

    const char *kernel;
    const char *isa;
    assert_int_equal(
        tkp_context_choice(copy, TKP_SLOT_TOP_K, TKP_FLOAT32, 150, 5, &kernel, &isa, NULL), TKP_OK);
    assert_string_equal(kernel, "bucket128");
    struct workload workload = plain_workload(2, 5000);
    struct outputs wanted = run_row_by_row(SAMPLE, test_context(NULL), &workload);
    struct outputs outputs = run_row_by_row(SAMPLE, copy, &workload);
    assert_true(same_outputs(&outputs, &wanted));
    tkp_context_destroy(copy);
}

static void assert_options_refused(const tkp_options *options, const char *word) {
    enum { AMPLE = 1 << 20 };
    tkp_context *context = NULL;
    tkp_error error;
    assert_refused(tkp_context_create(options, &context, &error), &error, TKP_ERROR_ARGUMENT, word);
    assert_refused(tkp_context_init(options, scratch(AMPLE, 1), AMPLE, &context, &error), &error,
                   TKP_ERROR_ARGUMENT, word);
    assert_null(context);
}

/* Starts from good options `o` with one rule `r`, and spoils one thing. */
#define BAD_OPTION(word, change)                                                                   \
    do {                                                                                           \
        tkp_rule r = rules[0];                                                                     \
        tkp_options o = TKP_OPTIONS_INIT;                                                          \
        o.rules = &r;                                                                              \
        o.rule_count = 1;                                                                          \
        (change);                                                                                  \
        assert_options_refused(&o, word);                                                          \
    } while (0)

static void test_bad_options(void **state) {
    (void)state;
    BAD_OPTION("size", o.size = 0);
    BAD_OPTION("quick", o.kernel = "quick");
    BAD_OPTION("mmx", o.isa = "mmx");
    BAD_OPTION("threads", o.threads = 0);
    BAD_OPTION("threads", o.threads = TKP_MAX_THREADS + 1);
    BAD_OPTION("max_vocab", o.max_vocab = TKP_MAX_VOCAB + 1);
    BAD_OPTION("bucket", o.bucket_count = 0);
    BAD_OPTION("bucket", o.bucket_count = TKP_MAX_BUCKETS + 1);
    BAD_OPTION("bucket", o.bucket_low = o.bucket_high);
    BAD_OPTION("bucket", o.bucket_low = NAN);
    BAD_OPTION("bucket", o.bucket_high = INFINITY);
    BAD_OPTION("rule", o.rules = NULL);
    BAD_OPTION("rule", o.rule_count = TKP_MAX_RULES + 1);
    BAD_OPTION("rule", r.kernel = NULL);
    BAD_OPTION("rule", r.kernel = "quick");
    BAD_OPTION("rule", r.slot = (tkp_slot)2);
    BAD_OPTION("rule", r.dtype = 3);
    BAD_OPTION("rule", r.low = r.high + 1);
    BAD_OPTION("rule", r.isa = "mmx");
    assert_int_equal(tkp_context_create(NULL, NULL, NULL), TKP_ERROR_ARGUMENT);
    tkp_context_destroy(NULL);
}

static void test_workspace_size(void **state) {
    (void)state;
    assert_int_equal(tkp_workspace_size(NULL, 0), 0);
    assert_int_equal(tkp_workspace_size(NULL, TKP_MAX_VOCAB + 1), 0);
    assert_int_equal(tkp_workspace_size(&(tkp_options){0}, 100), 0);
    size_t constant = tkp_workspace_size(NULL, 1);
    assert_in_range(constant, 1, 256 * 1024);
    for (size_t vocab = 4096; vocab <= TKP_MAX_VOCAB; vocab *= 2)
        assert_in_range(tkp_workspace_size(NULL, vocab), constant, constant + 33 * vocab);
}

/* The checker runs all its cases in workspaces of exactly the stated size. */
static void test_workspace_too_small(void **state) {
    (void)state;
    struct workload workload = plain_workload(2, 32000);
    struct outputs outputs = make_outputs(&workload);
    size_t size = tkp_workspace_size(NULL, 16000);
    void *workspace = scratch(size, 1);
    tkp_context *context = NULL;
    tkp_error error;
    assert_refused(tkp_context_init(NULL, NULL, size, &context, &error), &error, TKP_ERROR_ARGUMENT,
                   "workspace");
    for (size_t tiny = 0; tiny < 200; tiny += 7)
        assert_refused(tkp_context_init(NULL, workspace, tiny, &context, &error), &error,
                       TKP_ERROR_WORKSPACE, "workspace");

    assert_int_equal(tkp_context_init(NULL, workspace, size, &context, NULL), TKP_OK);
    for (int operation = TOP_K; operation <= CANDIDATES; operation++)
        assert_refused(run_operation(operation, context, &workload, &outputs, &error), &error,
                       TKP_ERROR_WORKSPACE, "workspace");
    assert_true(is_untouched(outputs.block, outputs.size));
    workload.batch.vocab = 16000;
    assert_int_equal(run_operation(SAMPLE, context, &workload, &outputs, NULL), TKP_OK);
    tkp_context_destroy(context);

    tkp_options options = TKP_OPTIONS_INIT;
    options.threads = 2;
    assert_refused(tkp_context_init(&options, workspace, size, &context, &error), &error,
                   TKP_ERROR_ARGUMENT, "threads");
    options.threads = 1;
    options.max_vocab = 32000;
    assert_refused(tkp_context_init(&options, workspace, size, &context, &error), &error,
                   TKP_ERROR_WORKSPACE, "workspace");
}

/* In a child, whose address space has no room for so many stacks. An alarm ends a hang. */
static void test_threads_that_cannot_start_are_an_error(void **state) {
    (void)state;
    tkp_options options = TKP_OPTIONS_INIT;
    options.threads = TKP_MAX_THREADS;
    enum { REFUSED, WRONG, NOT_LIMITED };
    pid_t child = fork();
    if (child == 0) {
        alarm(120);
        struct rlimit limit = {16 << 20, 16 << 20};
        /* Sanitizers cannot live under such a limit, and emulators and macOS ignore it. */
        if (HAS_SANITIZER || setrlimit(RLIMIT_AS, &limit) != 0)
            _exit(NOT_LIMITED);
        /* An emulator would take many seconds to start all the threads. */
        if (mmap(NULL, 1 << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
            _exit(NOT_LIMITED);
        tkp_context *context;
        tkp_error error;
        tkp_status status = tkp_context_create(&options, &context, &error);
        if (status == TKP_OK || status == TKP_ERROR_UNSUPPORTED)
            _exit(NOT_LIMITED);
        _exit(status == TKP_ERROR_MEMORY && strstr(error.message, "256 threads") ? REFUSED : WRONG);
    }
    int ending = 0;
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_true(WIFEXITED(ending));
    if (WEXITSTATUS(ending) == NOT_LIMITED)
        skip();
    assert_int_equal(WEXITSTATUS(ending), REFUSED);
}

/* The memory starts at the first logit and ends with the last. */
static void assert_unpacks(tkp_context *context, size_t floats_a_record, size_t count) {
    struct guarded records = {0};
    struct guarded row = {0};
    size_t floats = count ? (count - 1) * floats_a_record + 1 : 0;
    assert_true(guard_place(&records, floats * sizeof(float), count % 4 != 0, 0));
    assert_true(guard_place(&row, count * sizeof(float), count % 3 != 0, 0));
    float *first = (float *)records.data;
    for (size_t index = 0; index < floats; index++)
        first[index] = (float)index;
    now_trying("%zu records of %zu floats", count, floats_a_record);
    assert_int_equal(tkp_unpack_records(context, first, floats_a_record * sizeof(float), count,
                                        (float *)row.data, NULL),
                     TKP_OK);
    for (size_t index = 0; index < count; index++)
        assert_true(((float *)row.data)[index] == first[index * floats_a_record]);
    assert_true(guard_is_intact(&row));
    guard_free(&records);
    guard_free(&row);
}

static void test_unpack_records(void **state) {
    (void)state;
    tkp_options options = TKP_OPTIONS_INIT;
    for (size_t tier = 0; (options.isa = tkp_isa_name(tier)); tier++) {
        tkp_context *context = test_context(&options);
        for (size_t floats_a_record = 1; floats_a_record <= 5; floats_a_record++)
            for (size_t count = 0; count <= 100; count++)
                assert_unpacks(context, floats_a_record, count);
    }
    float row[1] = {0};
    const tkp_context *context = test_context(NULL);
    assert_int_equal(tkp_unpack_records(context, row, 6, 1, row, NULL), TKP_ERROR_ARGUMENT);
    assert_int_equal(tkp_unpack_records(context, NULL, 4, 1, row, NULL), TKP_ERROR_ARGUMENT);
    assert_int_equal(tkp_unpack_records(context, row, 4, 1, NULL, NULL), TKP_ERROR_ARGUMENT);
    assert_int_equal(tkp_unpack_records(NULL, row, 4, 1, row, NULL), TKP_ERROR_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(test_instruction_sets),
        TEST(test_a_forced_kernel_is_the_one_that_runs),
        TEST(test_first_matching_rule_wins),
        TEST(test_rules_are_copied_and_change_no_answer),
        TEST(test_clone_outlives_its_original),
        TEST(test_choice_refuses_bad_arguments),
        TEST(test_bad_options),
        TEST(test_workspace_size),
        TEST(test_workspace_too_small),
        TEST(test_threads_that_cannot_start_are_an_error),
        TEST(test_unpack_records),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
