/* The tuner against kernels that are made to misbehave. */
#include "harness/tuning/tuner.h"

#include <stdlib.h>
#include <string.h>

#include "testing.h"

static struct contender real_radix;
static struct deployment deployment;
static struct bench *bench;
static enum half wrong_half;

/* From k = 16 on, in one half of the rows, it is very fast and wrong. */
static bool run_wrong(void *context, struct call *call) {
    if (call->cell->k < 16 || call->cell->half != wrong_half)
        return real_radix.run(context, call);
    memset(call->ids, 0, call->width * sizeof *call->ids);
    return true;
}

/* Its work changes from one stretch of calls to the next, as on a shared machine. */
static bool run_unsteady(void *context, struct call *call) {
    static uint64_t calls;
    bool ok = true;
    for (int left = 1 + (int)(40 * tkp_uniform(1, calls++ / 16)); left > 0; left--)
        ok = real_radix.run(context, call);
    return ok;
}

static void *open_real(const struct contender *self, const struct cell *cell,
                       struct failure *failure) {
    (void)self;
    return real_radix.open(&real_radix, cell, failure);
}

/* Tunes among `kernels`, of which the first `fake_count` do `run`. */
static struct tuner *tune_among(struct name_list kernels, size_t fake_count,
                                bool (*run)(void *, struct call *), struct failure *failure) {
    static struct contender fakes[2];
    assert_true(contender_find("radix", &real_radix));
    for (size_t i = 0; i < fake_count; i++) {
        fakes[i] = real_radix;
        fakes[i].name = kernels.names[i];
        fakes[i].open = open_real;
        fakes[i].run = run;
    }
    bench->extras = fakes;
    bench->extra_count = fake_count;
    bench->axes.contenders = kernels;
    assert_true(plan_deployment(bench, NULL, true, &deployment, failure));
    return tune(bench, &deployment, failure);
}

static int open_bench(void **state) {
    (void)state;
    struct failure failure;
    bench = bench_open("test_tuner", NULL, &failure);
    if (!bench)
        return 1;
    bench->axes.vocabs = (struct number_list){1, {2000}};
    bench->axes.ks = (struct number_list){2, {1, 200}};
    bench->axes.isas = (struct name_list){1, {"scalar"}};
    bench->axes.jobs = (struct number_list){1, {JOB_TOP_K}};
    return 0;
}

static int close_bench(void **state) {
    (void)state;
    bench_close(bench);
    return 0;
}

TEST(a_fast_wrong_kernel_is_reported_and_cannot_win) {
    for (wrong_half = HALF_TUNING; wrong_half < HALF_COUNT; wrong_half++) {
        struct failure failure;
        struct tuner *tuner =
            tune_among((struct name_list){2, {"radix", "sort"}}, 1, run_wrong, &failure);
        assert_non_null(tuner);
        assert_int_equal(json_array_size(tuner->track.faults), 1);
        const json_t *fault = json_array_get(tuner->track.faults, 0);
        assert_string_equal(json_string_value(json_object_get(fault, "kernel")), "radix");
        assert_int_equal(tuner->rules.count, 1);
        assert_string_equal(tuner->rules.rules[0].kernel, "sort");
        assert_true(json_array_size(tuner->checks) > 0);
        tuner_free(tuner);
    }
}

TEST(with_only_wrong_kernels_there_is_no_profile) {
    struct failure failure;
    wrong_half = HALF_TUNING;
    assert_null(tune_among((struct name_list){1, {"radix"}}, 1, run_wrong, &failure));
    assert_non_null(strstr(failure.message, "wrong answer"));
}

TEST(noise_is_measured_again_and_then_reported) {
    struct failure failure;
    struct tuner *tuner =
        tune_among((struct name_list){2, {"radix", "sort"}}, 2, run_unsteady, &failure);
    assert_non_null(tuner);
    json_t *noise = describe_noise(&tuner->track);
    assert_true(json_integer_value(json_object_get(noise, "measured_again")) > 0);
    assert_true(json_is_true(json_object_get(noise, "is_noisy")));
    json_decref(noise);
    tuner_free(tuner);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fast_wrong_kernel_is_reported_and_cannot_win),
        cmocka_unit_test(with_only_wrong_kernels_there_is_no_profile),
        cmocka_unit_test(noise_is_measured_again_and_then_reported),
    };
    return cmocka_run_group_tests(tests, open_bench, close_bench);
}
