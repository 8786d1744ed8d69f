#include "core/batch.h"

#include "core/error.h"
#include "core/threads.h"

#include <stdatomic.h>
#include <time.h>

static ptrdiff_t step_of(const tkp_batch *batch, ptrdiff_t stride, tkp_dtype dtype) {
    if (stride == TKP_SAME_ROW || batch->rows <= 1)
        return 0;
    return (stride == 0 ? (ptrdiff_t)batch->vocab : stride) * (ptrdiff_t)tkp_dtype_size(dtype);
}

static size_t magnitude(ptrdiff_t value) { return value < 0 ? 0 - (size_t)value : (size_t)value; }

/* Whether the last row's offset in bytes can be computed at all. */
static bool stride_fits(const tkp_batch *batch, ptrdiff_t stride) {
    return USUALLY(batch->rows <= 1) || magnitude(stride) <= PTRDIFF_MAX / 8 / batch->rows;
}

HOT tkp_status tkp_check_array(const tkp_batch *batch, const void *array, size_t element_size,
                               const char *name, tkp_error *error) {
    if (RARELY((uintptr_t)array & (element_size - 1)))
        return BAD_ARGUMENT(error, "%s is not aligned to its %zu-byte elements", name,
                            element_size);
    return USUALLY(batch->rows > 0) ? need(array, name, error) : TKP_OK;
}

HOT tkp_status tkp_check_batch(const tkp_context *context, const tkp_batch *batch,
                               tkp_error *error) {
    TRY(need(context, "context", error));
    TRY(need(batch, "batch", error));
    if (RARELY(!is_dtype((int)batch->dtype)))
        return BAD_ARGUMENT(error, "unknown dtype %d", (int)batch->dtype);
    if (RARELY(batch->vocab < 1 || batch->vocab > TKP_MAX_VOCAB))
        return BAD_ARGUMENT(error, "the vocabulary must be from 1 to %d tokens, not %zu",
                            TKP_MAX_VOCAB, batch->vocab);
    if (RARELY(batch->rows > TKP_MAX_ROWS))
        return BAD_ARGUMENT(error, "a batch has at most %d rows, not %zu", TKP_MAX_ROWS,
                            batch->rows);
    if (RARELY(!stride_fits(batch, batch->stride)) && batch->stride != TKP_SAME_ROW)
        return BAD_ARGUMENT(error, "stride %td is too large", batch->stride);
    return tkp_check_array(batch, batch->logits, tkp_dtype_size(batch->dtype), "logits", error);
}

tkp_status tkp_check_output(const tkp_batch *batch, void *out, ptrdiff_t stride, tkp_dtype dtype,
                            struct output_rows *rows, tkp_error *error) {
    TRY(tkp_check_array(batch, out, tkp_dtype_size(dtype), "out", error));
    if (!stride_fits(batch, stride))
        return BAD_ARGUMENT(error, "out_stride %td is too large", stride);
    if (batch->rows > 1 && stride != 0 && magnitude(stride) < batch->vocab)
        return BAD_ARGUMENT(error, "out_stride %td makes rows of %zu tokens overlap", stride,
                            batch->vocab);
    *rows = (struct output_rows){out, step_of(batch, stride, dtype)};
    bool same_layout = tkp_dtype_size(dtype) == tkp_dtype_size(batch->dtype) &&
                       rows->step == step_of(batch, batch->stride, batch->dtype);
    if (batch->rows > 0 && out == batch->logits && !same_layout)
        return BAD_ARGUMENT(error, "out is the logits, but with another stride or element size");
    return TKP_OK;
}

/* A bad row and its status in one number, so that the least is the first. */
#define STATUS_BITS 8
#define NO_BAD_ROW UINT64_MAX

struct work {
    tkp_context *context;
    const tkp_batch *batch;
    row_operation operation;
    const void *arguments;
};

struct run {
    struct work work;
    ptrdiff_t step;         /* from one row to the next, in bytes */
    atomic_size_t next_row; /* rows differ in cost, so threads take them a turn at a time */
    _Atomic uint64_t first_bad;
};

/* `next` is the row that this job will do after this one, or NULL. */
ALWAYS_INLINE tkp_status run_row(const struct work *work, struct job *job, size_t index,
                                 const void *logits, const void *next) {
    const tkp_batch *batch = work->batch;
    job->ops = &work->context->ops;
    job->ops->open_row(&job->row, logits, batch->dtype, batch->vocab);
    job->row.next = next;
    tkp_status status = work->operation(work->context, job, index, work->arguments);
    if (RARELY(batch->row_status))
        batch->row_status[index] = status;
    return status;
}

ALWAYS_INLINE void run_row_before(struct run *run, struct job *job, size_t index, size_t next) {
    const tkp_batch *batch = run->work.batch;
    const char *logits = batch->logits;
    bool has_next = next < batch->rows && run->step != 0;
    tkp_status status = run_row(&run->work, job, index, logits + (ptrdiff_t)index * run->step,
                                has_next ? logits + (ptrdiff_t)next * run->step : NULL);
    if (status == TKP_OK)
        return;
    uint64_t bad = (uint64_t)index << STATUS_BITS | status;
    uint64_t first = run->first_bad;
    while (bad < first && !atomic_compare_exchange_weak(&run->first_bad, &first, bad))
        ;
}

/* Reading the clock or sharing a counter costs as much as a short row, so a turn has many. */
static size_t rows_a_turn(const tkp_batch *batch) { return batch->vocab <= TILE_SIZE ? 64 : 1; }

/* A thread claims its next turn before it starts this one, so that it can fetch that row meanwhile.
 * Near the end it does not, or another might stand idle. */
static void take_rows(void *argument, size_t thread) {
    struct run *run = argument;
    struct job *job = job_of_thread(run->work.context, thread);
    size_t rows = run->work.batch->rows;
    size_t turn = rows_a_turn(run->work.batch);
    size_t first = atomic_fetch_add(&run->next_row, turn);
    while (first < rows) {
        bool claims_early = run->next_row + turn * run->work.context->threads <= rows;
        size_t next = claims_early ? atomic_fetch_add(&run->next_row, turn) : rows;
        size_t end = smaller(first + turn, rows);
        for (size_t index = first; index < end; index++)
            run_row_before(run, job, index, index + 1 < end ? index + 1 : next);
        first = claims_early ? next : atomic_fetch_add(&run->next_row, turn);
    }
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Waking the other threads can take 100 microseconds, more than a small batch does. */
#define SECONDS_WORTH_SHARING 200e-6

/* A row's cost depends on the kernel, the parameters and the logits, so this thread starts alone,
 * and wakes any others once its pace shows that enough work is left. */
static void run_rows(struct run *run) {
    size_t rows = run->work.batch->rows;
    bool may_share = run->work.context->threads > 1 && rows > 2;
    struct job *job = job_of_thread(run->work.context, 0);
    double start = may_share ? seconds_now() : 0;
    for (size_t done = 1; done <= rows; done++) {
        run_row_before(run, job, done - 1, done);
        size_t left = rows - done;
        if (may_share && left > 1 && done % rows_a_turn(run->work.batch) == 0 &&
            (seconds_now() - start) * (double)left > SECONDS_WORTH_SHARING * (double)done) {
            run->next_row = done;
            tkp_on_each_thread(run->work.context, take_rows, run);
            return;
        }
    }
}

OUT_OF_LINE static tkp_status report(tkp_status status, size_t row, tkp_error *error) {
    return FAIL_ROW(error, status, (int64_t)row, "%s", tkp_status_string(status));
}

OUT_OF_LINE static tkp_status run_many(tkp_context *context, const tkp_batch *batch,
                                       row_operation operation, const void *arguments,
                                       tkp_error *error) {
    struct run run = {{context, batch, operation, arguments},
                      step_of(batch, batch->stride, batch->dtype),
                      0,
                      NO_BAD_ROW};
    run_rows(&run);
    uint64_t bad = run.first_bad;
    if (bad == NO_BAD_ROW)
        return TKP_OK;
    return report((tkp_status)(bad & ((1U << STATUS_BITS) - 1)), bad >> STATUS_BITS, error);
}

HOT tkp_status tkp_run_batch(tkp_context *context, const tkp_batch *batch, row_operation operation,
                             const void *arguments, tkp_error *error) {
    TRY(reserve(context, batch->vocab, error));
    if (RARELY(batch->rows != 1))
        return run_many(context, batch, operation, arguments, error);
    struct work work = {context, batch, operation, arguments};
    tkp_status status = run_row(&work, &context->job, 0, batch->logits, NULL);
    return USUALLY(status == TKP_OK) ? TKP_OK : report(status, 0, error);
}
