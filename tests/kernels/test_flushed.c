/* An engine may flush denormals to zero. They may then rank as zero, but the rest must be right. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>
#include <topkp.h>

#include <cmocka.h>

enum { VOCAB = 3000, BEST = VOCAB - 1, K = 1501 };

static void flush_denormals(void) {
#if defined(__x86_64__)
    uint32_t control = 0x9FC0; /* the default, with FTZ and DAZ */
    __asm__ volatile("ldmxcsr %0" : : "m"(control) : "memory");
#elif defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)1 << 24) : "memory");
#else
    skip();
#endif
}

/* The list starts with the one ordinary logit, and has `count` different ids of the row. */
static void check_ids(const int32_t *ids, size_t count) {
    bool seen[VOCAB] = {false};
    assert_int_equal(ids[0], BEST);
    for (size_t i = 0; i < count; i++) {
        assert_in_range(ids[i], 0, BEST);
        assert_false(seen[ids[i]]);
        seen[ids[i]] = true;
    }
}

static void check_context(tkp_context *context, const tkp_batch *batch) {
    static int32_t ids[VOCAB];
    static float probabilities[VOCAB];
    int64_t k = K;
    assert_int_equal(tkp_top_k(context, batch, &k, 1, K, ids, NULL, NULL), TKP_OK);
    check_ids(ids, K);

    /* The best token weighs 1 and each of the others 1/e: half the mass takes 1,499 of those. */
    int32_t count = 0;
    tkp_candidate_list list = {VOCAB, ids, probabilities, &count, NULL, NULL};
    tkp_params params = TKP_PARAMS_INIT;
    params.top_p = 0.5;
    assert_int_equal(tkp_candidates(context, batch, &params, 1, NULL, &list, NULL), TKP_OK);
    assert_int_equal(count, 1500);
    check_ids(ids, 1500);
}

static void test_every_kernel(void **state) {
    (void)state;
    static float logits[VOCAB];
    for (uint32_t id = 0; id < BEST; id++) {
        uint32_t denormal = (id % 3 == 0 ? 0x80000000U : 0) | (id / 2 * 71);
        memcpy(&logits[id], &denormal, sizeof denormal);
    }
    logits[BEST] = 1;
    tkp_batch batch = {.logits = logits, .rows = 1, .vocab = VOCAB};
    tkp_options options = TKP_OPTIONS_INIT;
    flush_denormals();
    for (size_t kernel = 0; (options.kernel = tkp_kernel_name(kernel)); kernel++) {
        for (size_t tier = 0; (options.isa = tkp_isa_name(tier)); tier++) {
            tkp_context *context = NULL;
            tkp_status status = tkp_context_create(&options, &context, NULL);
            if (status == TKP_ERROR_UNSUPPORTED) /* a kernel for a higher instruction set only */
                continue;
            assert_int_equal(status, TKP_OK);
            check_context(context, &batch);
            tkp_context_destroy(context);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_kernel)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
