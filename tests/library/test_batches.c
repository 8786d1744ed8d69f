/* A row's answer does not depend on its batch: not on its place, the strides, its neighbours'
 * parameters or faults, nor on threads and forks. */
#include "workload.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void assert_reports_first_bad_row(tkp_status status, const tkp_error *error,
                                         const struct outputs *outputs, size_t rows) {
    size_t row = 0;
    while (row < rows && outputs->row_status[row] == TKP_OK)
        row++;
    assert_int_equal(status, row < rows ? outputs->row_status[row] : TKP_OK);
    if (row < rows) {
        char name[32];
        snprintf(name, sizeof name, "row %zu", row);
        assert_refused(status, error, status, name);
        assert_int_equal(error->row, row);
    }
}

static void assert_equals_row_by_row(tkp_context *context, const struct workload *workload) {
    const tkp_batch *batch = &workload->batch;
    for (int operation = 0; operation < OPERATION_COUNT; operation++) {
        now_trying("operation %d on %zu rows of %zu, stride %td", operation, batch->rows,
                   batch->vocab, batch->stride);
        struct outputs wanted = run_row_by_row(operation, context, workload);
        struct outputs outputs = make_outputs(workload);
        tkp_error error;
        tkp_status status = run_operation(operation, context, workload, &outputs, &error);
        assert_true(same_outputs(&outputs, &wanted));
        assert_reports_first_bad_row(status, &error, &outputs, batch->rows);
    }
}

static void try_any_batch(tkp_context *context, const void *data) {
    struct rng *rng = (struct rng *)data;
    bool is_long = rng_percent(rng, 8);
    size_t rows = 1 + rng_size(rng, is_long ? 6 : 64);
    struct workload workload = make_workload(rng, rows, is_long ? 32000 : rng_size(rng, 3000));
    assert_equals_row_by_row(context, &workload);
}

static void test_batches_on_one_thread(void **state) {
    (void)state;
    struct rng rng = {test_seed()};
    for (size_t round = 0; round < scaled(20); round++)
        for_each_kernel(try_any_batch, &rng);
}

/* Threads are woken only if the first row foretells enough work, so that row is a slow one. */
static void try_heavy_batch(tkp_context *context, const void *data) {
    enum { VOCAB = 4000 };
    struct workload workload = make_workload((struct rng *)data, 16 + scaled(48), VOCAB);
    tkp_batch first = batch_of(ordinary_logits(1, VOCAB), workload.batch.dtype, 1, VOCAB);
    memcpy((void *)workload.batch.logits, first.logits, VOCAB * ref_dtype_size(first.dtype));
    workload.params[0] = (tkp_params)TKP_PARAMS_INIT;
    workload.params[0].top_p = 0.9999;
    workload.k[0] = VOCAB;
    workload.width = VOCAB;
    assert_equals_row_by_row(context, &workload);
}

static void test_batches_on_several_threads(void **state) {
    (void)state;
    struct rng rng = {test_seed()};
    for (size_t round = 0; round < scaled(2); round++)
        for_each_kernel_with(2 + round % 4, try_heavy_batch, &rng);
    for_each_kernel_with(2, try_any_batch, &rng);
}

/* Threads take short rows many at a time, and the last turn is not full. */
static void test_short_rows_on_several_threads(void **state) {
    (void)state;
    struct rng rng = {test_seed()};
    tkp_options options = TKP_OPTIONS_INIT;
    options.threads = 3;
    struct workload workload = make_workload(&rng, 10001, 50);
    assert_equals_row_by_row(test_context(&options), &workload);
}

static void softmax_ignores_padding(tkp_context *context, const void *data) {
    enum { LONGEST_SHORT = 256, PADDED = 300 };
    float row[PADDED];
    float wanted[PADDED];
    float found[PADDED];
    for (size_t vocab = 1; vocab <= LONGEST_SHORT; vocab++) {
        for (size_t id = 0; id < PADDED; id++)
            row[id] = id < vocab ? ((const float *)data)[vocab + id] : -INFINITY;
        tkp_batch batch = {.logits = row, .rows = 1, .vocab = PADDED};
        assert_int_equal(tkp_softmax(context, &batch, wanted, 0, NULL), TKP_OK);
        batch.vocab = vocab;
        assert_int_equal(tkp_softmax(context, &batch, found, 0, NULL), TKP_OK);
        assert_memory_equal(found, wanted, vocab * sizeof *found);
    }
}

/* Short rows take their own way through the library. */
static void test_masked_padding_changes_no_bit_of_a_softmax(void **state) {
    (void)state;
    for_each_kernel(softmax_ignores_padding, ordinary_logits(test_seed(), 512));
}

static pthread_t calling_thread;
static atomic_bool other_thread_wrote;
static size_t page_size;

static void note_the_writer(int signal_number, siginfo_t *fault, void *unused) {
    (void)signal_number;
    (void)unused;
    if (!pthread_equal(pthread_self(), calling_thread))
        other_thread_wrote = true;
    char *address = fault->si_addr;
    mprotect(address - (uintptr_t)address % page_size, page_size, PROT_READ | PROT_WRITE);
}

/* The output starts out protected, so that each page shows which thread writes it first. On a busy
 * machine the caller may finish a batch alone, hence the attempts. */
static void test_other_threads_take_rows(void **state) {
    (void)state;
    enum { ROWS = 64, VOCAB = 32000, ATTEMPTS = 200 };
    struct workload workload = plain_workload(ROWS, VOCAB);
    tkp_options options = TKP_OPTIONS_INIT;
    options.threads = 3;
    tkp_context *context = test_context(&options);
    struct guarded out = {0};
    assert_true(guard_place(&out, sizeof(float) * ROWS * VOCAB, false, 0));
    calling_thread = pthread_self();
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    /* cmocka puts the earlier handlers back when the test ends. A Mac raises SIGBUS. */
    struct sigaction action = {.sa_sigaction = note_the_writer, .sa_flags = SA_SIGINFO};
    assert_int_equal(sigaction(SIGSEGV, &action, NULL) | sigaction(SIGBUS, &action, NULL), 0);
    for (int attempt = 0; attempt < ATTEMPTS && !other_thread_wrote; attempt++) {
        assert_int_equal(mprotect(out.pages, out.capacity, PROT_READ), 0);
        assert_int_equal(
            tkp_apply(context, &workload.batch, workload.params, ROWS, out.data, 0, NULL), TKP_OK);
    }
    guard_free(&out);
    assert_true(other_thread_wrote);
}

static void bad_rows_beside_good(tkp_context *context, const void *data) {
    const struct workload *workload = data;
    const tkp_status wanted[] = {TKP_OK, TKP_ERROR_ROW_MASKED, TKP_OK, TKP_ERROR_ROW_NAN, TKP_OK};
    struct outputs outputs = make_outputs(workload);
    tkp_error error;
    tkp_status status = run_operation(CANDIDATES, context, workload, &outputs, &error);
    assert_refused(status, &error, TKP_ERROR_ROW_MASKED, "row 1");
    assert_memory_equal(outputs.row_status, wanted, sizeof wanted);
    for (size_t row = 0; row < LENGTH_OF(wanted); row++) {
        assert_int_equal(outputs.tokens[row], wanted[row] == TKP_OK ? (int)row : -1);
        assert_int_equal(outputs.counts[row], wanted[row] == TKP_OK);
    }
}

static void test_bad_rows_leave_the_others_alone(void **state) {
    (void)state;
    enum { VOCAB = 32000 };
    struct workload workload = plain_workload(5, VOCAB);
    float(*rows)[VOCAB] = (void *)workload.batch.logits;
    for (size_t row = 0; row < 5; row++)
        rows[row][row] = 50;
    for (size_t id = 0; id < VOCAB; id++)
        rows[1][id] = -INFINITY;
    rows[3][VOCAB / 2] = NAN;
    for_each_kernel(bad_rows_beside_good, &workload);
}

static void test_apply_in_place_spares_the_padding(void **state) {
    (void)state;
    struct workload workload = plain_workload(6, 300);
    workload.batch.vocab = 257;
    workload.batch.stride = workload.out_stride = 300;
    struct outputs wanted = make_outputs(&workload);
    size_t size = sizeof(float) * 6 * 300;
    memcpy(wanted.rows, workload.batch.logits, size);
    tkp_context *context = test_context(NULL);
    assert_int_equal(run_operation(APPLY, context, &workload, &wanted, NULL), TKP_OK);
    struct outputs in_place = {.rows = (void *)workload.batch.logits};
    assert_int_equal(run_operation(APPLY, context, &workload, &in_place, NULL), TKP_OK);
    assert_memory_equal(in_place.rows, wanted.rows, size);
}

struct worker {
    const struct workload *workload;
    struct outputs outputs;
};

static void *work_in_own_context(void *data) {
    struct worker *worker = data;
    tkp_context *context = NULL;
    tkp_context_create(NULL, &context, NULL);
    for (int operation = 0; operation < OPERATION_COUNT; operation++)
        run_operation(operation, context, worker->workload, &worker->outputs, NULL);
    tkp_context_destroy(context);
    return NULL;
}

static void test_separate_contexts_on_separate_threads(void **state) {
    (void)state;
    enum { WORKERS = 4 };
    struct rng rng = {test_seed()};
    struct workload workload = make_workload(&rng, 24, 5000);
    struct worker alone = {&workload, make_outputs(&workload)};
    struct worker workers[WORKERS];
    pthread_t threads[WORKERS];
    for (size_t index = 0; index < WORKERS; index++) {
        workers[index] = (struct worker){&workload, make_outputs(&workload)};
        assert_int_equal(
            pthread_create(&threads[index], NULL, work_in_own_context, &workers[index]), 0);
    }
    work_in_own_context(&alone);
    assert_false(is_untouched(alone.outputs.tokens, sizeof(int32_t)));
    for (size_t index = 0; index < WORKERS; index++)
        assert_int_equal(pthread_join(threads[index], NULL), 0);
    for (size_t index = 0; index < WORKERS; index++)
        assert_true(same_outputs(&workers[index].outputs, &alone.outputs));
}

/* The pool's threads do not exist in the child, so waiting for them there would hang. */
static void test_threaded_context_survives_a_fork(void **state) {
    (void)state;
    enum { SECONDS_UNTIL_HUNG = 600 };
    struct workload workload = plain_workload(64, 32000);
    workload.params[0].top_k = 0; /* a slow first row, so that the threads are woken */
    workload.params[0].top_p = 0.9999;
    struct outputs before = make_outputs(&workload);
    struct outputs after = make_outputs(&workload);
    tkp_options options = TKP_OPTIONS_INIT;
    options.threads = 3;
    tkp_context *context = test_context(&options);
    assert_int_equal(run_operation(SAMPLE, context, &workload, &before, NULL), TKP_OK);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        alarm(SECONDS_UNTIL_HUNG);
        run_operation(SAMPLE, context, &workload, &after, NULL);
        tkp_context_destroy(context);
        _exit(same_outputs(&before, &after) ? 0 : 1);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_int_equal(run_operation(SAMPLE, context, &workload, &after, NULL), TKP_OK);
    assert_true(same_outputs(&before, &after));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(test_batches_on_one_thread),
        TEST(test_batches_on_several_threads),
        TEST(test_short_rows_on_several_threads),
        TEST(test_masked_padding_changes_no_bit_of_a_softmax),
        TEST(test_other_threads_take_rows),
        TEST(test_bad_rows_leave_the_others_alone),
        TEST(test_apply_in_place_spares_the_padding),
        TEST(test_separate_contexts_on_separate_threads),
        TEST(test_threaded_context_survives_a_fork),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
