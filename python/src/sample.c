#include "operation.h"

#include "arrays.h"
#include "columns.h"
#include "core/name_lists.h"
#include "parameters.h"
#include "run.h"
#include "uniforms.h"

static tkp_status run_sample(const struct call *call, const struct run *run, tkp_error *error) {
    return tkp_sample(run->context, &run->batch, run->params, run->params_count, run->uniforms,
                      call->list.tokens + run->first, error);
}

static tkp_status run_with_logprobs(const struct call *call, const struct run *run,
                                    tkp_error *error) {
    tkp_logprobs logprobs = call->logprobs;
    logprobs.drawn += run->first;
    logprobs.top_ids += run->first * logprobs.width;
    logprobs.top_logprobs += run->first * logprobs.width;
    logprobs.wanted += run->first;
    tkp_status status =
        tkp_sample_logprobs(run->context, &run->batch, run->params, run->params_count,
                            run->uniforms, call->list.tokens + run->first, &logprobs, error);
    if (!run->float64 || status != TKP_OK)
        return status;
    tkp_ties ties = logprobs.of == TKP_LOGPROBS_RAW ? TKP_TIES_EXACT : rank_ties(run->params);
    return rerank(run->float64, ties, logprobs.top_ids, logprobs.width, error);
}

static bool read_logprobs_of(struct call *call) {
    PyObject *given = call->given[LOGPROBS_OF];
    int choice = given ? find_choice(tkp_logprobs_of_names, given) : TKP_LOGPROBS_RAW;
    call->logprobs.of = (tkp_logprobs_of)choice;
    if (choice < 0)
        PyErr_Format(PyExc_ValueError, "logprobs_of must be 'raw' or 'sampled', not %R", given);
    return choice >= 0;
}

/* How many tokens each row lists, where None asks for no log-probabilities at all. */
static bool read_wanted(struct call *call) {
    struct column column;
    if (!read_column(call, "logprobs", call->given[LOGPROBS], &column))
        return false;
    size_t room = Py_MAX(call->batch.rows, column.count); /* an empty batch has a width too */
    int32_t *wanted = scratch(call, room, 1, sizeof *wanted);
    call->logprobs.wanted = wanted;
    for (size_t row = 0; wanted && row < room; row++) {
        size_t index = column.count == 1 ? 0 : row;
        int64_t count = -1;
        if (!is_none_at(&column, index)) {
            if (!integer_at(&column, index, &count))
                return false;
            bool is_flag = column.items && PyBool_Check(column.items[index]);
            if (count < 0 || count > TKP_MAX_VOCAB || is_flag)
                return refuse_value(&column, index,
                                    "a count of tokens from 0 to " Py_STRINGIFY(TKP_MAX_VOCAB));
            call->logprobs.width = Py_MAX(call->logprobs.width, (size_t)count);
        }
        wanted[row] = (int32_t)count;
    }
    return wanted != NULL;
}

static PyObject *sample_with_logprobs(struct call *call) {
    tkp_logprobs *logprobs = &call->logprobs;
    if (!read_wanted(call))
        return NULL;
    npy_intp width = (npy_intp)logprobs->width;
    PyArrayObject *drawn = new_array(call, ONE_PER_ROW, builtin_dtype(NPY_FLOAT32));
    PyArrayObject *top = drawn ? new_array(call, width, builtin_dtype(NPY_FLOAT32)) : NULL;
    logprobs->top_ids =
        top ? scratch(call, call->batch.rows, logprobs->width, sizeof(int32_t)) : NULL;
    if (!logprobs->top_ids)
        return NULL;
    logprobs->drawn = PyArray_DATA(drawn);
    logprobs->top_logprobs = PyArray_DATA(top);
    if (!run_call(call, run_with_logprobs))
        return NULL;

    PyArrayObject *tokens = new_ids(call, ONE_PER_ROW, call->list.tokens);
    PyArrayObject *top_ids = tokens ? new_ids(call, width, logprobs->top_ids) : NULL;
    PyArrayObject *arrays[] = {tokens, drawn, top_ids, top};
    return top_ids ? as_results(call, imports.sample_type, arrays, 4) : NULL;
}

static PyObject *sample(struct call *call) {
    if (!read_logits(call, call->given[LOGITS]) || !read_params(call) || !read_logprobs_of(call) ||
        !read_uniforms(call))
        return NULL;
    call->list.tokens = scratch(call, call->batch.rows, 1, sizeof(int32_t));
    if (!call->list.tokens)
        return NULL;
    if (call->given[LOGPROBS])
        return sample_with_logprobs(call);
    if (!run_call(call, run_sample))
        return NULL;
    return ids_as_result(call, call->list.tokens);
}

const struct operation sample_operation = {
    "sample", TAKES(LOGITS),
    TAKES_PARAMETERS | TAKES_RANDOMNESS | TAKES(LOGPROBS) | TAKES(LOGPROBS_OF), sample};
