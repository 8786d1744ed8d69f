#include "operation.h"

#include "arrays.h"
#include "columns.h"
#include "run.h"

static tkp_status run_top_k(const struct call *call, const struct run *run, tkp_error *error) {
    bool shared = call->k_count == 1;
    size_t width = call->list.width;
    int32_t *ids = call->list.ids + run->first * width;
    void *values = call->values + run->first * width * (size_t)PyArray_ITEMSIZE(call->logits);
    tkp_status status =
        tkp_top_k(run->context, &run->batch, shared ? call->k : call->k + run->first,
                  shared ? 1 : run->batch.rows, width, ids, run->float64 ? NULL : values, error);
    if (run->float64 && status == TKP_OK)
        status = rerank(run->float64, TKP_TIES_EXACT, ids, width, error);
    if (run->float64 && ran(status))
        gather_logits(run->float64, ids, width, values);
    return status;
}

/* Also sets the width of the results. */
static bool read_k(struct call *call) {
    struct column column;
    if (!read_column(call, "k", call->given[K], &column))
        return false;
    int64_t *k = scratch(call, column.count, 1, sizeof *k);
    int64_t largest = 1;
    for (size_t row = 0; k && row < column.count; row++) {
        if (!integer_at(&column, row, &k[row]))
            return false;
        largest = Py_MAX(largest, k[row]);
    }
    call->k = k;
    call->k_count = column.count;
    call->list.width = Py_MIN((size_t)largest, call->batch.vocab);
    return k != NULL;
}

static PyObject *top_k(struct call *call) {
    if (!read_logits(call, call->given[LOGITS]) || !read_k(call))
        return NULL;
    size_t width = call->list.width;
    PyArrayObject *values = new_array(call, (npy_intp)width, PyArray_DESCR(call->logits));
    call->list.ids = values ? scratch(call, call->batch.rows, width, sizeof(int32_t)) : NULL;
    if (!call->list.ids)
        return NULL;
    call->values = PyArray_BYTES(values);
    if (!run_call(call, run_top_k))
        return NULL;
    PyArrayObject *arrays[] = {values, new_ids(call, (npy_intp)width, call->list.ids)};
    return arrays[1] ? as_results(call, NULL, arrays, 2) : NULL;
}

const struct operation top_k_operation = {"top_k", TAKES(LOGITS) | TAKES(K), 0, top_k};
