/* How often a kernel collects. A sample that lies costs a few passes, and never the answer. */
#include "core/names.h"
#include "new_job.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { VOCAB = 40000, K = 300 };

static struct primitives rigged;
static const struct primitives *honest;
static size_t passes;
static float (*lie)(size_t place);

static size_t lying_sample(const struct row *row, size_t lines, float *sample) {
    size_t size = honest->take_sample(row, lines, sample);
    for (size_t place = 0; place < size; place++)
        sample[place] = lie(place);
    return size;
}

static tkp_status counted_collect(struct job *job, const float *maxima, float floor,
                                  size_t enough) {
    passes++;
    return honest->collect(job, maxima, floor, enough);
}

static float too_high(size_t place) { return 100 + (float)place; }
static float as_the_best(size_t place) {
    (void)place;
    return (float)(VOCAB - 1) / 4096;
}

static float too_low(size_t place) { return -100 - (float)place; }

/* The row rises with the id, which is the worst order for a floor that is too low. */
static int set_up(void **state) {
    static float logits[VOCAB];
    for (size_t id = 0; id < VOCAB; id++)
        logits[id] = (float)id / 4096;
    struct job *job = new_job(VOCAB);
    tkp_row_open(&job->row, logits, TKP_FLOAT32, VOCAB);
    honest = tkp_find_isa(NULL)->ops;
    rigged = *honest;
    rigged.take_sample = lying_sample;
    rigged.collect = counted_collect;
    job->ops = &rigged;
    passes = 0;
    *state = job;
    return 0;
}

static int tear_down(void **state) {
    free(*state);
    return 0;
}

static const struct kernel_slots *slots_of(const char *name, tkp_slot slot) {
    return tkp_find_kernel(name, tkp_find_isa(NULL), slot)->slots;
}

static void check_top_k(const struct kernel_slots *kernel, struct job *job,
                        size_t expected_passes) {
    assert_int_equal(kernel->top_k(job, K), TKP_OK);
    assert_int_equal(passes, expected_passes);
    assert_in_range(job->tokens.count, K, 4 * K);
    for (size_t i = 1; i <= job->tokens.count; i++)
        assert_int_equal(job->tokens.ids[job->tokens.count - i], VOCAB - i);
}

static void test_top_k_lowers_its_floor_twice(void **state) {
    lie = too_high;
    check_top_k(slots_of("sampled", TKP_SLOT_TOP_K), *state, 3);
}

static void test_top_k_raises_its_floor_as_it_goes(void **state) {
    lie = too_low;
    check_top_k(slots_of("sampled", TKP_SLOT_TOP_K), *state, 1);
}

static void test_the_template_collects_once(void **state) {
    extern KERNEL(kernel_template);
    check_top_k(&PER_ISA(tkp_kernel_kernel_template), *state, 1);
}

static void test_top_p_lowers_its_floor_once(void **state) {
    struct job *job = *state;
    struct cut expected;
    struct cut nucleus;
    assert_int_equal(slots_of("sort", TKP_SLOT_TOP_P)->top_p(job, 0.9, 1, &expected), TKP_OK);
    clear_tokens(job);
    lie = as_the_best;
    assert_int_equal(slots_of("tiles", TKP_SLOT_TOP_P)->top_p(job, 0.9, 1, &nucleus), TKP_OK);
    assert_int_equal(passes, 2);
    assert_int_equal(nucleus.count, expected.count);
    assert_int_equal(nucleus.mass, expected.mass);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_top_k_lowers_its_floor_twice, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_top_k_raises_its_floor_as_it_goes, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_the_template_collects_once, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_top_p_lowers_its_floor_once, set_up, tear_down)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
