/* A bad argument or parameter is an error that names it, before any output is written. */
#include "workload.h"

#include <math.h>
#include <string.h>

enum { ROWS = 3, VOCAB = 100 };

#define ONLY(operation) (1U << (operation))
#define FILTERS (ONLY(APPLY) | ONLY(SAMPLE) | ONLY(LOGPROBS) | ONLY(CANDIDATES))
#define WHOLE_ROWS (ONLY(APPLY) | ONLY(SOFTMAX) | ONLY(CUMSUM))
#define ALL (ONLY(OPERATION_COUNT) - 1)

/* `outputs` may have a pointer spoiled. `row` is the one that the error must name, or -1. */
static void assert_all_refuse(unsigned operations, const struct workload *workload,
                              const struct outputs *outputs, tkp_status wanted, const char *word,
                              int64_t row) {
    tkp_context *context = test_context(NULL);
    for (int operation = 0; operation < OPERATION_COUNT; operation++) {
        if (!(operations & ONLY(operation)))
            continue;
        tkp_error error;
        assert_refused(run_operation(operation, context, workload, outputs, &error), &error, wanted,
                       word);
        assert_int_equal(error.row, row);
        assert_int_equal(run_operation(operation, context, workload, outputs, NULL), wanted);
        assert_true(is_untouched(outputs->block, outputs->size));
    }
}

/* Starts from a good call, `w` with outputs `o`, and spoils one thing. */
#define REFUSED_AS(status, row, operations, word, change)                                          \
    do {                                                                                           \
        struct workload w = plain_workload(ROWS, VOCAB);                                           \
        struct outputs o = make_outputs(&w);                                                       \
        (change);                                                                                  \
        assert_all_refuse(operations, &w, &o, status, word, row);                                  \
    } while (0)
#define BAD_ARGUMENT(...) REFUSED_AS(TKP_ERROR_ARGUMENT, -1, __VA_ARGS__)
#define BAD_LAST_ROW(...) REFUSED_AS(TKP_ERROR_PARAMETER, 2, __VA_ARGS__)

static void test_parameters_out_of_range(void **state) {
    (void)state;
    static const double not_shares[] = {NAN, -1e-300, 1 + 0x1p-52, INFINITY, -INFINITY};
    static const double not_temperatures[] = {NAN, -1, 0.99e-30, 1.01e30, INFINITY};
    for (size_t index = 0; index < LENGTH_OF(not_shares); index++) {
        double value = not_shares[index];
        BAD_LAST_ROW(FILTERS, "top_p", w.params[2].top_p = value);
        BAD_LAST_ROW(FILTERS, "min_p", w.params[2].min_p = value);
        BAD_LAST_ROW(FILTERS, "temperature", w.params[2].temperature = not_temperatures[index]);
        BAD_LAST_ROW(FILTERS & ~ONLY(APPLY), "uniform", w.uniforms[2] = value);
    }
    BAD_LAST_ROW(FILTERS & ~ONLY(APPLY), "uniform", w.uniforms[2] = 1);
    BAD_LAST_ROW(FILTERS, "min_keep", w.params[2].min_keep = 0);
    BAD_LAST_ROW(FILTERS, "min_keep", w.params[2].min_keep = INT64_MIN);
    BAD_LAST_ROW(FILTERS, "ties", w.params[2].ties = (tkp_ties)2);
    BAD_LAST_ROW(FILTERS, "row 2", w.params[2].top_p = 2);
    BAD_LAST_ROW(ONLY(TOP_K), "k", w.k[2] = 0);
    BAD_LAST_ROW(ONLY(TOP_K), "row 2", w.k[2] = INT64_MIN);
}

static void test_bad_edits(void **state) {
    (void)state;
    static const int32_t not_ids[] = {-2, VOCAB, INT32_MAX, INT32_MIN};
    static const double not_floats[] = {NAN, INFINITY, -INFINITY, 1e39};
    float values[] = {0, 0};
    int32_t ids[] = {VOCAB - 1, 0};
    tkp_id_list list = {ids, 2};
    tkp_bias_list biases = {ids, values, 2};
    for (size_t index = 0; index < LENGTH_OF(not_ids); index++) {
        ids[1] = not_ids[index];
        BAD_LAST_ROW(FILTERS, "history holds the id", w.params[2].history = list);
        BAD_LAST_ROW(FILTERS, "prompt holds the id", w.params[2].prompt = list);
        BAD_LAST_ROW(FILTERS, "logit_bias holds the id", w.params[2].logit_bias = biases);
        double value = not_floats[index];
        BAD_LAST_ROW(FILTERS, "repetition_penalty", w.params[2].repetition_penalty = value);
        BAD_LAST_ROW(FILTERS, "frequency_penalty", w.params[2].frequency_penalty = value);
        BAD_LAST_ROW(FILTERS, "presence_penalty", w.params[2].presence_penalty = value);
    }
    ids[1] = 0;
    BAD_LAST_ROW(FILTERS, "repetition_penalty", w.params[2].repetition_penalty = 0);
    BAD_LAST_ROW(FILTERS, "repetition_penalty", w.params[2].repetition_penalty = 1e-60);
    BAD_LAST_ROW(FILTERS, "for token 0", (values[1] = NAN, w.params[2].logit_bias = biases));
    BAD_LAST_ROW(FILTERS, "for token 0", (values[1] = INFINITY, w.params[2].logit_bias = biases));
    list.count = TKP_MAX_LIST + 1;
    BAD_LAST_ROW(FILTERS, "16777216", w.params[2].history = list);
    biases.values = NULL;
    REFUSED_AS(TKP_ERROR_ARGUMENT, 2, FILTERS, "logit_bias", w.params[2].logit_bias = biases);
    REFUSED_AS(TKP_ERROR_ARGUMENT, 2, FILTERS, "prompt", w.params[2].prompt.count = 1);
    REFUSED_AS(TKP_ERROR_ARGUMENT, 2, FILTERS, "allowed", w.params[2].allowed.count = 1);
}

static void test_bad_logprobs(void **state) {
    (void)state;
    BAD_LAST_ROW(ONLY(LOGPROBS), "wanted", w.wanted[2] = 9);
    BAD_LAST_ROW(ONLY(LOGPROBS), "wanted", w.wanted[2] = -2);
    REFUSED_AS(TKP_ERROR_PARAMETER, -1, ONLY(LOGPROBS), "logprobs_of", w.logprobs_of = 2);
    BAD_ARGUMENT(ONLY(LOGPROBS), "width", w.width = TKP_MAX_VOCAB + 1);
    BAD_ARGUMENT(ONLY(LOGPROBS), "drawn", o.drawn = NULL);
    BAD_ARGUMENT(ONLY(LOGPROBS), "top_ids", o.ids = NULL);
    BAD_ARGUMENT(ONLY(LOGPROBS), "top_logprobs", o.probabilities = NULL);
}

static void test_null_pointers(void **state) {
    (void)state;
    BAD_ARGUMENT(ALL, "logits", w.batch.logits = NULL);
    BAD_ARGUMENT(FILTERS, "params", w.params = NULL);
    BAD_ARGUMENT(ONLY(TOP_K), "k", w.k = NULL);
    BAD_ARGUMENT(ONLY(SAMPLE), "uniforms", w.uniforms = NULL);
    BAD_ARGUMENT(WHOLE_ROWS, "out", o.rows = NULL);
    BAD_ARGUMENT(ONLY(TOP_K) | ONLY(CANDIDATES), "ids", o.ids = NULL);
    BAD_ARGUMENT(ONLY(SAMPLE) | ONLY(CANDIDATES), "tokens", o.tokens = NULL);
    BAD_ARGUMENT(ONLY(CANDIDATES), "probabilities", o.probabilities = NULL);
    BAD_ARGUMENT(ONLY(CANDIDATES), "counts", o.counts = NULL);
}

static void test_null_context_batch_and_list(void **state) {
    (void)state;
    struct workload w = plain_workload(ROWS, VOCAB);
    struct outputs o = make_outputs(&w);
    tkp_context *context = test_context(NULL);
    tkp_candidate_list list = {w.width, o.ids, o.probabilities, o.counts, NULL, NULL};
    tkp_error error;
    for (int operation = 0; operation < OPERATION_COUNT; operation++)
        assert_refused(run_operation(operation, NULL, &w, &o, &error), &error, TKP_ERROR_ARGUMENT,
                       "context");
    const tkp_status statuses[] = {
        tkp_top_k(context, NULL, w.k, 1, w.width, o.ids, NULL, NULL),
        tkp_apply(context, NULL, w.params, 1, o.rows, 0, NULL),
        tkp_sample(context, NULL, w.params, 1, w.uniforms, o.tokens, NULL),
        tkp_candidates(context, NULL, w.params, 1, NULL, &list, NULL),
        tkp_candidates(context, &w.batch, w.params, 1, NULL, NULL, NULL),
        tkp_softmax(context, NULL, o.rows, 0, NULL),
        tkp_cumsum(context, NULL, o.rows, 0, NULL),
    };
    for (size_t index = 0; index < LENGTH_OF(statuses); index++)
        assert_int_equal(statuses[index], TKP_ERROR_ARGUMENT);
    assert_true(is_untouched(o.block, o.size));
}

static void test_bad_shapes(void **state) {
    (void)state;
    BAD_ARGUMENT(ALL, "vocab", w.batch.vocab = 0);
    BAD_ARGUMENT(ALL, "4194304", w.batch.vocab = TKP_MAX_VOCAB + 1);
    BAD_ARGUMENT(ALL, "rows", (w.batch.rows = (size_t)TKP_MAX_ROWS + 1, w.setting_count = 1));
    BAD_ARGUMENT(ALL, "stride", w.batch.stride = PTRDIFF_MAX);
    BAD_ARGUMENT(ALL, "aligned", w.batch.logits = (const char *)w.batch.logits + 2);
    BAD_ARGUMENT(WHOLE_ROWS, "stride", w.out_stride = PTRDIFF_MAX);
    BAD_ARGUMENT(WHOLE_ROWS, "stride", (w.batch.logits = o.rows, w.batch.stride = TKP_SAME_ROW));
    BAD_ARGUMENT(ALL, "dtype", w.batch.dtype = (tkp_dtype)3);
    BAD_ARGUMENT(FILTERS | ONLY(TOP_K), "needs 1", w.setting_count = 2);
    BAD_ARGUMENT(FILTERS | ONLY(TOP_K), "needs 1", w.setting_count = 0);
    BAD_ARGUMENT(ONLY(CANDIDATES), "width", w.width = 0);
    BAD_ARGUMENT(WHOLE_ROWS, "stride", w.out_stride = VOCAB - 1);
    BAD_ARGUMENT(WHOLE_ROWS, "stride", w.out_stride = TKP_SAME_ROW);
    REFUSED_AS(TKP_ERROR_ARGUMENT, 2, ONLY(TOP_K), "width", w.k[2] = 9);
}

/* Zeroed, as when the caller forgot TKP_PARAMS_INIT. */
static void test_params_of_unknown_size(void **state) {
    (void)state;
    REFUSED_AS(TKP_ERROR_ARGUMENT, 0, FILTERS, "size",
               memset(w.params, 0, ROWS * sizeof *w.params));
    REFUSED_AS(TKP_ERROR_ARGUMENT, 2, FILTERS, "size",
               w.params[2].size = offsetof(tkp_params, logit_bias));
}

static void test_empty_batch_is_no_error(void **state) {
    (void)state;
    struct workload workload = plain_workload(ROWS, VOCAB);
    struct outputs outputs = make_outputs(&workload);
    workload.batch.rows = 0;
    for (workload.setting_count = 0; workload.setting_count <= 1; workload.setting_count++)
        for (int operation = 0; operation < OPERATION_COUNT; operation++)
            assert_int_equal(
                run_operation(operation, test_context(NULL), &workload, &outputs, NULL), TKP_OK);
    assert_true(is_untouched(outputs.block, outputs.size));
}

static void test_every_status_has_its_own_description(void **state) {
    (void)state;
    for (int status = TKP_OK; status <= TKP_ERROR_ROW_MASKED + 1; status++)
        for (int other = TKP_OK; other < status; other++)
            assert_string_not_equal(tkp_status_string(status), tkp_status_string(other));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(test_parameters_out_of_range),
        TEST(test_bad_edits),
        TEST(test_bad_logprobs),
        TEST(test_null_pointers),
        TEST(test_null_context_batch_and_list),
        TEST(test_bad_shapes),
        TEST(test_params_of_unknown_size),
        TEST(test_empty_batch_is_no_error),
        TEST(test_every_status_has_its_own_description),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
