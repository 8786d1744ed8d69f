/* The table of parameters, and programs that were built when tkp_params was smaller. */
#include "core/parameters.h"
#include "workload.h"

#include <math.h>
#include <string.h>

/* As topkp.h declared them in release 0.1. */
struct released_params {
    size_t size;
    int64_t top_k;
    double top_p, min_p, temperature;
    int64_t min_keep;
    tkp_ties ties;
    bool temperature_last;
};

struct released_batch {
    const void *logits;
    tkp_dtype dtype;
    size_t rows, vocab;
    ptrdiff_t stride;
    tkp_status *row_status;
};

struct released_candidate_list {
    size_t width;
    int32_t *ids;
    float *probabilities;
    int32_t *counts, *kept, *tokens;
};

/* These have no size member, so they can never grow. */
_Static_assert(sizeof(struct released_batch) == sizeof(tkp_batch), "tkp_batch has changed");
_Static_assert(sizeof(struct released_candidate_list) == sizeof(tkp_candidate_list),
               "tkp_candidate_list has changed");

/* The array ends at a guard page, so that reading today's size from it is a crash. */
static void test_released_params_give_the_same_answers(void **state) {
    (void)state;
    struct rng rng = {test_seed()};
    struct guarded memory = {0};
    tkp_context *context = test_context(NULL);
    for (size_t round = 0; round < scaled(20); round++) {
        struct workload today = make_workload(&rng, 6, rng_size(&rng, 3000));
        assert_true(
            guard_place(&memory, today.setting_count * sizeof(struct released_params), true, 0));
        struct released_params *released = (struct released_params *)memory.data;
        for (size_t row = 0; row < today.setting_count; row++) {
            tkp_params params = today.params[row] =
                make_settings(&rng, today.batch.vocab, 1).params;
            released[row] = (struct released_params){
                sizeof *released,   params.top_k,    params.top_p, params.min_p,
                params.temperature, params.min_keep, params.ties,  params.temperature_last};
        }
        struct workload earlier = today;
        earlier.params = (tkp_params *)released;
        for (int operation = APPLY; operation <= CANDIDATES; operation++) {
            struct outputs wanted = make_outputs(&today);
            struct outputs got = make_outputs(&today);
            tkp_status status = run_operation(operation, context, &today, &wanted, NULL);
            assert_true(status == TKP_OK || status >= TKP_ERROR_ROW_NAN);
            assert_int_equal(run_operation(operation, context, &earlier, &got, NULL), status);
            assert_true(same_outputs(&got, &wanted));
        }
    }
    guard_free(&memory);
}

static size_t member_size(const struct tkp_parameter *parameter) {
    static const size_t sizes[] = {sizeof(int64_t),    sizeof(double),      sizeof(int),
                                   sizeof(bool),       sizeof(tkp_id_list), sizeof(tkp_bias_list),
                                   sizeof(tkp_bitmask)};
    return sizes[parameter->type];
}

static void test_the_table_leaves_no_member_out(void **state) {
    (void)state;
    size_t end = sizeof(size_t);
    for (size_t index = 0; index < TKP_PARAMETER_COUNT; index++) {
        const struct tkp_parameter *parameter = &tkp_parameters[index];
        assert_in_range(parameter->offset, end, end + sizeof(int) - 1);
        assert_ptr_equal(tkp_find_parameter(parameter->name), parameter);
        assert_true(parameter->help && parameter->valid);
        end = parameter->offset + member_size(parameter);
    }
    assert_int_equal(end, sizeof(tkp_params));
    assert_null(tkp_find_parameter("size"));
}

static void test_the_table_agrees_with_the_check(void **state) {
    (void)state;
    static const double values[] = {-1e300, -1, 0, 1, 2, 1e300};
    for (size_t index = 0; index < TKP_PARAMETER_COUNT; index++) {
        const struct tkp_parameter *parameter = &tkp_parameters[index];
        if (!tkp_parameter_is_scalar(parameter))
            continue;
        assert_true(
            tkp_parameter_accepts(parameter, tkp_parameter_get(parameter, &tkp_default_params)));
        assert_false(tkp_parameter_accepts(parameter, NAN));
        assert_int_equal(tkp_parameter_accepts(parameter, 0.5),
                         parameter->type == TKP_PARAMETER_REAL);
        for (size_t i = 0; parameter->type != TKP_PARAMETER_FLAG && i < LENGTH_OF(values); i++) {
            tkp_params params = TKP_PARAMS_INIT;
            tkp_parameter_set(parameter, &params, values[i]);
            assert_int_equal(tkp_check_row_params(&params, 10, -1, NULL) == TKP_OK,
                             tkp_parameter_accepts(parameter, values[i]));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(test_released_params_give_the_same_answers),
        TEST(test_the_table_leaves_no_member_out),
        TEST(test_the_table_agrees_with_the_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
