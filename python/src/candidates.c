/* The operation `candidates`, whose result has a width that is known only after it has run. */
#include "operation.h"

#include "arrays.h"
#include "parameters.h"
#include "run.h"
#include "uniforms.h"

static tkp_status run_candidates(const struct call *call, const struct run *run, tkp_error *error) {
    tkp_candidate_list list = call->list;
    list.ids += run->first * list.width;
    list.probabilities += run->first * list.width;
    list.counts += run->first;
    list.kept += run->first;
    list.tokens += run->first;
    tkp_status status = tkp_candidates(run->context, &run->batch, run->params, run->params_count,
                                       run->uniforms, &list, error);
    if (!run->float64 || status != TKP_OK)
        return status;
    return rerank(run->float64, rank_ties(run->params), list.ids, (size_t)list.counts[0], error);
}

/* No row keeps more than this, so a batch with top-k on needs no room for whole rows. */
static size_t most_kept(const struct call *call) {
    int64_t most = 1;
    for (size_t i = 0; i < call->params_count; i++) {
        const tkp_params *params = &call->params[i];
        if (params->top_k <= 0 || params->ties == TKP_TIES_KEEP)
            return call->batch.vocab;
        most = Py_MAX(most, Py_MAX(params->top_k, params->min_keep));
    }
    return Py_MIN((size_t)most, call->batch.vocab);
}

static bool make_list(struct call *call) {
    PyObject *limit = call->given[LIMIT];
    Py_ssize_t longest = limit ? PyNumber_AsSsize_t(limit, NULL) : PY_SSIZE_T_MAX;
    if (longest < 1) {
        if (!PyErr_Occurred())
            PyErr_Format(PyExc_ValueError, "limit must be at least 1, not %R", limit);
        return false;
    }
    size_t rows = call->batch.rows;
    tkp_candidate_list *list = &call->list;
    list->width = Py_MIN((size_t)longest, most_kept(call));
    list->ids = scratch(call, rows, list->width, sizeof(int32_t));
    list->probabilities = list->ids ? scratch(call, rows, list->width, sizeof(float)) : NULL;
    list->counts = list->probabilities ? scratch(call, rows, 3, sizeof(int32_t)) : NULL;
    if (!list->counts)
        return false;
    list->kept = list->counts + rows;
    list->tokens = list->kept + rows;
    return true;
}

static void copy_padded(const struct call *call, size_t width, int64_t *ids, float *probabilities) {
    const tkp_candidate_list *list = &call->list;
    for (size_t row = 0; row < call->batch.rows; row++, ids += width, probabilities += width) {
        size_t count = (size_t)list->counts[row];
        for (size_t i = 0; i < count; i++) {
            ids[i] = list->ids[row * list->width + i];
            probabilities[i] = list->probabilities[row * list->width + i];
        }
        for (size_t i = count; i < width; i++) {
            ids[i] = -1;
            probabilities[i] = 0;
        }
    }
}

static PyObject *collect(struct call *call) {
    npy_intp width = 0;
    for (size_t row = 0; row < call->batch.rows; row++)
        width = Py_MAX(width, call->list.counts[row]);
    PyArrayObject *ids = new_array(call, width, builtin_dtype(NPY_INT64));
    PyArrayObject *probabilities = ids ? new_array(call, width, builtin_dtype(NPY_FLOAT32)) : NULL;
    PyArrayObject *counts = probabilities ? new_ids(call, ONE_PER_ROW, call->list.kept) : NULL;
    PyArrayObject *tokens =
        counts && call->uniforms ? new_ids(call, ONE_PER_ROW, call->list.tokens) : NULL;
    if (PyErr_Occurred() || !counts)
        return NULL;
    copy_padded(call, (size_t)width, PyArray_DATA(ids), PyArray_DATA(probabilities));

    PyArrayObject *arrays[] = {ids, probabilities, counts, tokens};
    return as_results(call, imports.candidates_type, arrays, 4);
}

static PyObject *candidates(struct call *call) {
    bool done = read_logits(call, call->given[LOGITS]) && read_params(call) && make_list(call) &&
                (!has_randomness(call) || read_uniforms(call)) && run_call(call, run_candidates);
    return done ? collect(call) : NULL;
}

const struct operation candidates_operation = {
    "candidates", TAKES(LOGITS), TAKES_PARAMETERS | TAKES_RANDOMNESS | TAKES(LIMIT), candidates};
