/* The tuner, against kernels that are made to misbehave. */
#include "harness/measure/contender.h"
#include "harness/measure/timer.h"
#include "harness/plan/tune.h"

#include "../testing.h"

static struct contender honest;
static enum half wrong_half;
static struct failure failure;
static struct tuning tuning;

/* From k = 16 on, in one half of the rows, it is very fast and wrong. */
static bool run_wrong(void *context, struct call *call) {
    if (call->cell->k < 16 || call->cell->half != wrong_half)
        return honest.run(context, call);
    memset(call->ids, 0, call->width * sizeof *call->ids);
    return true;
}

/* Tunes among `kernels`, with radix's run replaced. */
static bool tune_among(const char *kernels, bool (*run)(void *, struct call *)) {
    const struct grid_text text = {{[AXIS_job] = "top_k",
                                    [AXIS_contender] = kernels,
                                    [AXIS_isa] = "scalar",
                                    [AXIS_vocab] = "2000",
                                    [AXIS_cache] = "warm",
                                    [AXIS_k] = "1,200"}};
    struct grid given = {0};
    FOR_EACH_AXIS (axis)
        if (text.along[axis - axes])
            assert_true(add_to_grid(&given, axis, text.along[axis - axes], &failure));
    struct contender *radix = (struct contender *)find_contender("radix");
    struct bench bench = {.results = results_new()};
    struct tuning_plan plan;
    honest = *radix;
    radix->run = run;
    assert_true(plan_tuning(&plan, &given, NULL, true, &failure));
    bool ok = tune(&bench, &plan, &tuning, &failure);
    *radix = honest;
    return ok;
}

TEST(a_fast_wrong_kernel_cannot_win) {
    for (wrong_half = HALF_TUNING; wrong_half < HALF_COUNT; wrong_half++) {
        assert_true(tune_among("radix,sort", run_wrong));
        assert_int_equal(tuning.rules.count, 1);
        assert_string_equal(tuning.rules.items[0].kernel, "sort");
        assert_true(tuning.checks.count > 0);
    }
}

TEST(with_only_wrong_kernels_there_is_no_profile) {
    wrong_half = HALF_TUNING;
    assert_false(tune_among("radix", run_wrong));
    assert_non_null(strstr(failure.message, "wrong answer"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fast_wrong_kernel_cannot_win),
        cmocka_unit_test(with_only_wrong_kernels_there_is_no_profile),
    };
    start_timer();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
