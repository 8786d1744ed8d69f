/* topkp check fails when a kernel is wrong. The linker puts these functions between the checker and
 * the library, where they spoil the answers of one kernel or of all. */
#include "harness/commands/command.h"
#include "harness/util/text.h"
#include "kernels/half.h"

#include <jansson.h>
#include <unistd.h>

#include "testing.h"

extern const struct command check_command;

enum spoiled { NOTHING, TOP_K, SAMPLE, APPLY };

static enum spoiled spoiled;
static const char *culprit; /* NULL for every kernel */

static bool spoils(enum spoiled operation, const tkp_context *context, const tkp_batch *batch) {
    const char *kernel = "";
    const char *isa = NULL;
    tkp_context_choice(context, TKP_SLOT_TOP_K, batch->dtype, batch->vocab, 1, &kernel, &isa, NULL);
    return operation == spoiled && (!culprit || same_text(kernel, culprit));
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
__typeof__(tkp_top_k) __real_tkp_top_k, __wrap_tkp_top_k;
__typeof__(tkp_sample) __real_tkp_sample, __wrap_tkp_sample;
__typeof__(tkp_apply) __real_tkp_apply, __wrap_tkp_apply;

/* Swaps the best two. */
tkp_status __wrap_tkp_top_k(tkp_context *context, const tkp_batch *batch, const int64_t *k,
                            size_t k_count, size_t width, int32_t *ids, void *values,
                            tkp_error *error) {
    tkp_status status = __real_tkp_top_k(context, batch, k, k_count, width, ids, values, error);
    if (spoils(TOP_K, context, batch) && width > 1) {
        int32_t best = ids[0];
        ids[0] = ids[1];
        ids[1] = best;
    }
    return status;
}

/* Draws the next token. */
tkp_status __wrap_tkp_sample(tkp_context *context, const tkp_batch *batch, const tkp_params *params,
                             size_t params_count, const double *uniforms, int32_t *tokens,
                             tkp_error *error) {
    tkp_status status =
        __real_tkp_sample(context, batch, params, params_count, uniforms, tokens, error);
    if (spoils(SAMPLE, context, batch))
        *tokens = (*tokens + 1) % (int32_t)batch->vocab;
    return status;
}

/* Gets the row's last logit wrong. */
tkp_status __wrap_tkp_apply(tkp_context *context, const tkp_batch *batch, const tkp_params *params,
                            size_t params_count, void *out, ptrdiff_t out_stride,
                            tkp_error *error) {
    tkp_status status =
        __real_tkp_apply(context, batch, params, params_count, out, out_stride, error);
    if (spoils(APPLY, context, batch))
        tkp_store_logit(out, batch->dtype, batch->vocab - 1, 1234);
    return status;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* Runs one case, and returns the kernels that it finds wrong. */
static const char *blamed_kernels(void) {
    const char *argv[] = {"topkp", "check", "--case", "5000:7", "--isa", "scalar", "--json"};
    struct invocation invocation = {
        .command = &check_command, .argc = G_N_ELEMENTS(argv), .argv = argv};
    struct failure failure = {0};
    FILE *printed = tmpfile();
    assert_int_equal(fflush(stdout), 0);
    int standard_output = dup(STDOUT_FILENO);
    dup2(fileno(printed), STDOUT_FILENO);
    bool ok = check_command.run(&invocation, &failure);
    fflush(stdout);
    dup2(standard_output, STDOUT_FILENO);
    close(standard_output);
    assert_int_equal(fseek(printed, 0, SEEK_SET), 0);
    json_t *outcome = json_loadf(printed, 0, NULL);
    fclose(printed);

    struct names blamed = {0};
    json_t *kernels = json_object_get(outcome, "kernels");
    for (size_t index = 0; index < json_array_size(kernels); index++) {
        json_t *entry = json_array_get(kernels, index);
        if (json_integer_value(json_object_get(entry, "wrong")) > 0)
            APPEND(blamed, json_string_value(json_object_get(entry, "kernel")));
    }
    assert_int_equal(ok, blamed.count == 0);
    assert_int_equal(ok, json_is_true(json_object_get(outcome, "ok")));
    assert_false(failure.is_usage);
    const char *names = join_text(" ", blamed);
    json_decref(outcome);
    return names;
}

TEST(right_kernels_pass) { assert_string_equal(blamed_kernels(), ""); }

TEST(one_wrong_kernel_is_named) {
    culprit = "radix";
    for (spoiled = TOP_K; spoiled <= APPLY; spoiled++)
        assert_string_equal(blamed_kernels(), "radix");
}

TEST(kernels_that_agree_on_a_wrong_answer_fail) {
    culprit = NULL;
    for (spoiled = TOP_K; spoiled <= APPLY; spoiled++)
        assert_string_not_equal(blamed_kernels(), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_kernels_pass),
        cmocka_unit_test(one_wrong_kernel_is_named),
        cmocka_unit_test(kernels_that_agree_on_a_wrong_answer_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
