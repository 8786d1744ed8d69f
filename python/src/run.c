#include "run.h"

#include "core/arguments.h"
#include "rows.h"
#include "workers.h"

/* A run that holds the shape and strides that all the call's runs share. */
static struct run plan_runs(const struct call *call) {
    struct row_run input = call->is_float64 ? (struct row_run){.length = 1} : row_run(call->logits);
    struct run run = {.batch = call->batch};
    run.batch.rows = input.length;
    run.batch.stride = input.stride;
    if (call->out) {
        struct row_run output = row_run(call->out);
        run.batch.rows = Py_MIN(input.length, output.length);
        run.out_stride = output.stride;
    }
    run.batch.rows = Py_MIN(run.batch.rows, call->batch.rows);
    return run;
}

static void aim_run(const struct call *call, size_t first, struct run *run) {
    bool params_per_row = call->params_count != 1;
    run->first = first;
    run->batch.logits = row_address(call->logits, first);
    run->batch.row_status = call->batch.row_status + first;
    run->params = call->params && params_per_row ? call->params + first : call->params;
    run->params_count = params_per_row ? run->batch.rows : 1;
    run->uniforms = call->uniforms ? call->uniforms + first : NULL;
    run->out = call->out ? row_address(call->out, first) : NULL;
}

/* A call in several runs must fail before it writes anything, and with the right row number. */
static tkp_status check_arguments(const struct call *call, tkp_error *error) {
    const tkp_batch *batch = &call->batch;
    tkp_status status = TKP_OK;
    if (call->k)
        status = tkp_check_k(batch, call->k, call->k_count, call->list.width, error);
    if (call->params)
        status = tkp_check_params(batch->rows, batch->vocab, call->params, call->params_count,
                                  &(struct params_array){0}, error);
    if (call->uniforms && status == TKP_OK)
        status = tkp_check_uniforms(batch, call->uniforms, error);
    return status;
}

/* Puts a float32 row, and parameters for it, in place of the run's own. */
static tkp_status narrow_run(const struct call *call, struct run *run, tkp_error *error) {
    struct float64_row *row = run->float64;
    row->context = run->context;
    row->logits = run->batch.logits;
    run->batch.logits = row->narrow;
    if (call->given[VALUES]) {
        round_row(row);
        return TKP_OK;
    }
    tkp_status status = narrow_row(row, run->params, error);
    run->params = &row->params;
    return status;
}

static tkp_status run_rows(struct call *call, struct run *run, run_function function,
                           tkp_error *error) {
    bool is_one_run = run->batch.rows == call->batch.rows && !call->is_float64;
    tkp_status status = is_one_run ? TKP_OK : check_arguments(call, error);
    size_t first = 0;
    while (status == TKP_OK) {
        aim_run(call, first, run);
        if (run->float64)
            status = narrow_run(call, run, error);
        if (ran(status))
            status = function(call, run, error);
        if (status != TKP_OK && ran(status)) {
            call->has_bad_row = true;
            status = TKP_OK;
        }
        first += run->batch.rows;
        if (first == call->batch.rows)
            break;
    }
    return status;
}

bool run_call(struct call *call, run_function function) {
    call->batch.row_status = scratch(call, call->batch.rows, 1, sizeof(tkp_status));
    if (!call->batch.row_status)
        return false;
    struct run run = plan_runs(call);
    if (call->is_float64 && call->batch.rows > 0) {
        run.float64 = new_float64_row(call);
        if (!run.float64)
            return false;
    }
    struct worker *worker = borrow_worker(call->workers);
    if (!worker)
        return false;
    run.context = worker->context;

    tkp_error error;
    PyThreadState *thread = PyEval_SaveThread();
    tkp_status status = run_rows(call, &run, function, &error);
    PyEval_RestoreThread(thread);
    return_worker(call->workers, worker);
    return status == TKP_OK || raise_error(&error);
}
