/* Faults that other samplers have shipped, each with its right answer written out. The reference
 * plays no part here, so these also pin down what it must mean. */
#include "support.h"

#include "kernels/half.h"

#include <math.h>
#include <string.h>

#define MASK (-INFINITY)
#define K_P(k, p, tie_rule) PARAMS(k, p, 0, 1, 1, tie_rule, false)

enum { REAL_VOCAB = 50257, LARGE_VOCAB = 262144 };
enum { LOGARITHMS = 1, NEEDS_MASKED_FILL = 2 };

static const double almost_one = 1 - 0x1p-53;

/* `kept` has a character a token: '.' dropped, 'k' kept, 'D' kept and drawn for every uniform. */
static const struct example {
    const char *fault;
    float logits[5];
    tkp_params params;
    const char *kept;
    unsigned flags;
} examples[] = {
    {"tie order", {3, 2, 2, 2, 1}, K_P(2, 1, EXACT), "kk...", 0},
    {"ties kept", {3, 2, 2, 2, 1}, K_P(2, 1, KEEP), "kkkk.", 0},
    {"one too many at an exact p", {1, 1, 1, 1}, K_P(0, 0.5, EXACT), "kk..", 0},
    {"the same, ties kept", {1, 1, 1, 1}, K_P(0, 0.5, KEEP), "..kk", 0},
    {"crossing token dropped", {.1F, .2F, .3F, .4F}, K_P(0, 0.8, EXACT), ".kkk", LOGARITHMS},
    {"p missed by rounding", {.5F, .3F, .1F, .1F}, K_P(0, 0.8, EXACT), "kk..", LOGARITHMS},
    {"not renormalised", {.4F, .3F, .2F, .1F}, K_P(2, 0.5, EXACT), "D...", LOGARITHMS},
    {"tiny p masks everything", {0, 1, 2}, K_P(0, 1e-8, EXACT), "..D", 0},
    {"p of 0", {0, 2, 2}, K_P(0, 0, EXACT), ".D.", 0},
    {"tiny min-p rounded away", {0, -30}, PARAMS(0, 1, 1e-14, 1, 1, EXACT, false), "kk", 0},
    {"min-p missed by rounding",
     {.6F, .3F, .1F},
     PARAMS(0, 1, .5, 1, 1, EXACT, false),
     "kk.",
     LOGARITHMS},
    {"masked token drawn", {MASK, 0, MASK}, K_P(0, 1, EXACT), ".D.", NEEDS_MASKED_FILL},
    {"fewer than k", {MASK, MASK, 5, MASK}, K_P(3, 1, EXACT), "..D.", NEEDS_MASKED_FILL},
    {"tiny temperature overflows", {10, 20}, PARAMS(2, 1, 0, 1e-4, 1, EXACT, false), "kD", 0},
    {"k above the vocabulary", {1, 3, 2}, K_P(INT32_MAX, 1, EXACT), "kkk", NEEDS_MASKED_FILL},
    {"a confident row", {2, 1, 0.1F, -1, 5}, K_P(0, 0.9, EXACT), "....D", 0},
    {"-0 ranks below +0", {-1, -0.0F, 0, -0.0F}, K_P(1, 1, EXACT), ".D..", 0},
    {"greedy obeys a filter", {1, 4, 4, 4}, PARAMS(3, 1, 0, 0, 3, KEEP, true), ".D..", 0},
    {"+inf shares the mass", {9, INFINITY, 0, INFINITY}, K_P(0, 0.9, EXACT), ".k.k", 0},
    {"beside +inf, kept is not drawn", {9, INFINITY, 0}, K_P(2, 1, EXACT), "kD.", 0},
    {"min_keep ignored", {9, 1, 2, 3}, PARAMS(1, 0.1, 0.9, 1, 3, EXACT, false), "k.kk", 0},
    {"temperature first", {2, 0, 0}, PARAMS(0, 0.7, 0, 10, 1, EXACT, false), "kkk", 0},
    {"temperature last", {2, 0, 0}, PARAMS(0, 0.7, 0, 10, 1, EXACT, true), "D..", 0},
};

/* A row and what must become of it. */
struct known {
    tkp_batch batch;
    tkp_params params;
    const bool *kept;
    int32_t drawn; /* or -1 for any kept token */
};

static void assert_known(tkp_context *context, const void *data) {
    const struct known *known = data;
    const tkp_batch *batch = &known->batch;
    void *out = scratch(batch->vocab, tkp_dtype_size(batch->dtype));
    assert_int_equal(tkp_apply(context, batch, &known->params, 1, out, 0, NULL), TKP_OK);
    for (size_t id = 0; id < batch->vocab; id++)
        if (known->kept[id] != (tkp_load_logit(out, batch->dtype, id) != MASK))
            fail_msg("id %zu should be %s", id, known->kept[id] ? "kept" : "dropped");

    const double uniforms[] = {0, almost_one};
    for (size_t index = 0; index < LENGTH_OF(uniforms); index++) {
        int32_t token;
        assert_int_equal(
            tkp_sample(context, batch, &known->params, 1, &uniforms[index], &token, NULL), TKP_OK);
        assert_in_range(token, 0, batch->vocab - 1);
        assert_true(known->drawn < 0 ? known->kept[token] : token == known->drawn);
    }
}

/* Spreads the example's tokens over a row, first to last, among tokens that do not matter. */
static void try_example(const struct example *example, tkp_dtype dtype, size_t vocab, float fill) {
    size_t count = strlen(example->kept);
    float *logits = scratch(vocab, sizeof *logits);
    bool *kept = scratch(vocab, sizeof *kept);
    struct known known = {.params = example->params, .kept = kept, .drawn = -1};
    for (size_t id = 0; id < vocab; id++)
        logits[id] = fill - (float)(id % 97);
    for (size_t index = 0; index < count; index++) {
        size_t id = index ? index * (vocab - 1) / (count - 1) : 0;
        float value = example->logits[index];
        logits[id] = example->flags & LOGARITHMS ? logf(value) : value;
        kept[id] = example->kept[index] != '.';
        if (example->kept[index] == 'D')
            known.drawn = (int32_t)id;
    }
    known.batch = batch_of(logits, dtype, 1, vocab);
    now_trying("%s, dtype %d, %zu logits", example->fault, dtype, vocab);
    for_each_kernel(assert_known, &known);
}

static void test_examples(void **state) {
    (void)state;
    for (size_t index = 0; index < LENGTH_OF(examples); index++) {
        const struct example *example = &examples[index];
        float fill = example->flags & NEEDS_MASKED_FILL ? MASK : -900;
        int dtypes = example->flags & LOGARITHMS ? 1 : 3; /* 16 bits would move the cut */
        for (int dtype = 0; dtype < dtypes; dtype++) {
            try_example(example, dtype, strlen(example->kept), MASK);
            try_example(example, dtype, 777, MASK);
            try_example(example, dtype, 1030, fill);
        }
        if (index < scaled(LENGTH_OF(examples)))
            try_example(example, (int)index % dtypes, REAL_VOCAB, fill);
    }
}

static void tie_rule_in_any_batch(tkp_context *context, const void *data) {
    (void)data;
    static const float row[] = {3, 2, 2, 2, 1};
    static const float wanted[2][5] = {{3, 2, MASK, MASK, MASK}, {3, 2, 2, 2, MASK}};
    float logits[64][5];
    float out[64][5];
    for (size_t rows = 1; rows <= 64; rows++) {
        memcpy(logits[rows - 1], row, sizeof row);
        tkp_batch batch = {logits, TKP_FLOAT32, rows, 5, 0, NULL};
        for (tkp_ties ties = TKP_TIES_EXACT; ties <= TKP_TIES_KEEP; ties++) {
            tkp_params params = K_P(2, 1, EXACT);
            params.ties = ties;
            assert_int_equal(tkp_apply(context, &batch, &params, 1, out, 0, NULL), TKP_OK);
            for (size_t index = 0; index < rows; index++)
                assert_memory_equal(out[index], wanted[ties], sizeof row);
        }
    }
}

static void test_tie_rule_ignores_batch_size(void **state) {
    (void)state;
    for_each_kernel(tie_rule_in_any_batch, NULL);
}

static void parameters_for_each_row(tkp_context *context, const void *data) {
    (void)data;
    float logits[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    const float wanted[] = {MASK, MASK, MASK, 4, MASK, MASK, MASK, 8, MASK, MASK, MASK, 12};
    const tkp_params params[] = {K_P(1, 0.2, EXACT), K_P(2, 0.4, EXACT), K_P(3, 0.6, EXACT)};
    tkp_batch batch = {logits, TKP_FLOAT32, 3, 4, 0, NULL};
    assert_int_equal(tkp_apply(context, &batch, params, 3, logits, 0, NULL), TKP_OK);
    assert_memory_equal(logits, wanted, sizeof wanted);
}

static void test_parameters_for_each_row(void **state) {
    (void)state;
    for_each_kernel(parameters_for_each_row, NULL);
}

struct known_count {
    tkp_batch batch;
    tkp_params params;
    int32_t fewest, most, best;
};

static void assert_count(tkp_context *context, const void *data) {
    const struct known_count *known = data;
    int32_t best;
    int32_t count;
    int32_t kept;
    float probability;
    tkp_candidate_list list = {1, &best, &probability, &count, &kept, NULL};
    assert_int_equal(tkp_candidates(context, &known->batch, &known->params, 1, NULL, &list, NULL),
                     TKP_OK);
    assert_in_range(kept, known->fewest, known->most);
    assert_int_equal(best, known->best);
}

static tkp_batch plateau(tkp_dtype dtype, size_t vocab, float level, size_t id, float logit) {
    float *logits = scratch(vocab, sizeof *logits);
    for (size_t other = 0; other < vocab; other++)
        logits[other] = other == id ? logit : level;
    return batch_of(logits, dtype, 1, vocab);
}

static void test_running_sum_does_not_stall(void **state) {
    (void)state;
    for (tkp_dtype dtype = TKP_FLOAT32; dtype <= TKP_BFLOAT16; dtype++)
        for_each_kernel(assert_count, &(struct known_count){plateau(dtype, 4096, 1, 0, 1),
                                                            K_P(0, 0.5, EXACT), 2048, 2048, 0});
}

static void test_sum_keeps_the_tail(void **state) {
    (void)state;
    for_each_kernel(assert_count,
                    &(struct known_count){plateau(TKP_FLOAT32, LARGE_VOCAB, -17, 0, 0),
                                          K_P(0, 0.995, EXACT), 139961, 140157, 0});
}

static void test_one_token_holds_the_nucleus(void **state) {
    (void)state;
    for_each_kernel(assert_count,
                    &(struct known_count){plateau(TKP_FLOAT32, LARGE_VOCAB, 0, 200001, 30),
                                          K_P(0, 0.95, EXACT), 1, 1, 200001});
}

static void test_huge_logit_comes_first(void **state) {
    (void)state;
    static const float outliers[] = {1e9F, 3e38F, INFINITY};
    float *logits = ordinary_logits(1, 32000);
    for (size_t index = 0; index < LENGTH_OF(outliers); index++) {
        logits[12345] = outliers[index];
        for_each_kernel(assert_count, &(struct known_count){batch_of(logits, TKP_FLOAT32, 1, 32000),
                                                            K_P(200, 1, EXACT), 200, 200, 12345});
    }
}

static void test_one_bucket_holds_everything(void **state) {
    (void)state;
    enum { VOCAB = 20000, K = 2048 };
    float *logits = scratch(VOCAB, sizeof *logits);
    bool *kept = scratch(VOCAB, sizeof *kept);
    for (size_t id = 0; id < VOCAB; id++) {
        logits[id] = 1 + (float)id * 0x1p-17F;
        kept[id] = id >= VOCAB - K;
    }
    for_each_kernel(assert_known, &(struct known){batch_of(logits, TKP_FLOAT32, 1, VOCAB),
                                                  K_P(K, 1, EXACT), kept, -1});
}

/* Quiet and signalling, of both signs: a maximum or an integer key treats each differently. */
static void put_nan(void *row, tkp_dtype dtype, size_t id) {
    static const uint32_t patterns[3][4] = {{0x7FC00000, 0xFFC00000, 0x7F800001, 0xFF800001},
                                            {0x7E00, 0xFFFF, 0x7C01, 0xFC01},
                                            {0x7FC0, 0xFFFF, 0x7F81, 0xFF81}};
    uint32_t bits = patterns[dtype][scramble(id) % 4];
    if (dtype == TKP_FLOAT32)
        memcpy((float *)row + id, &bits, sizeof bits);
    else
        ((uint16_t *)row)[id] = (uint16_t)bits;
}

static void nan_at_each_position(tkp_context *context, const void *data) {
    static const tkp_params jobs[] = {K_P(1, 1, EXACT),
                                      K_P(40, 0.9, EXACT),
                                      K_P(400, 1, KEEP),
                                      K_P(0, 0.9, EXACT),
                                      K_P(0, 1, EXACT),
                                      PARAMS(0, 1, 0.1, 1, 1, EXACT, false),
                                      PARAMS(0, 1, 0, 0, 1, EXACT, false)};
    const tkp_batch *batch = data;
    void *row = (void *)batch->logits;
    size_t step = batch->vocab < 1000 ? 1 : batch->vocab / scaled(16) - 1;
    for (size_t back = 0; back < batch->vocab; back += step) {
        size_t id = batch->vocab - 1 - back;
        size_t job = back / step % LENGTH_OF(jobs);
        float logit = tkp_load_logit(row, batch->dtype, id);
        int32_t token;
        put_nan(row, batch->dtype, id);
        now_trying("a NaN at %zu of %zu, dtype %d, job %zu", id, batch->vocab, batch->dtype, job);
        assert_int_equal(tkp_sample(context, batch, &jobs[job], 1, &almost_one, &token, NULL),
                         TKP_ERROR_ROW_NAN);
        assert_int_equal(token, -1);
        tkp_store_logit(row, batch->dtype, id, logit);
    }
}

static void test_nan_is_found_anywhere(void **state) {
    (void)state;
    static const size_t sizes[] = {4, 531, REAL_VOCAB};
    for (tkp_dtype dtype = TKP_FLOAT32; dtype <= TKP_BFLOAT16; dtype++)
        for (size_t index = 0; index < LENGTH_OF(sizes); index++) {
            tkp_batch batch = batch_of(ordinary_logits(2, sizes[index]), dtype, 1, sizes[index]);
            for_each_kernel(nan_at_each_position, &batch);
        }
}

/* A draw skips the search for ties that have no mass. These have one unit each. */
static void draws_the_faintest_tie(tkp_context *context, const void *data) {
    (void)data;
    float *logits = scratch(REAL_VOCAB, sizeof *logits);
    for (size_t id = 1; id < REAL_VOCAB; id++)
        logits[id] = -56;
    tkp_batch batch = {.logits = logits, .rows = 1, .vocab = REAL_VOCAB};
    tkp_params params = PARAMS(2, 1, 0, 2, 1, KEEP, true);
    int32_t token;
    assert_int_equal(tkp_sample(context, &batch, &params, 1, &almost_one, &token, NULL), TKP_OK);
    assert_int_equal(token, REAL_VOCAB - 1);
}

static void test_the_faintest_ties_can_be_drawn(void **state) {
    (void)state;
    for_each_kernel(draws_the_faintest_tie, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(test_the_faintest_ties_can_be_drawn), TEST(test_examples),
        TEST(test_tie_rule_ignores_batch_size),    TEST(test_parameters_for_each_row),
        TEST(test_running_sum_does_not_stall),     TEST(test_sum_keeps_the_tail),
        TEST(test_one_token_holds_the_nucleus),    TEST(test_huge_logit_comes_first),
        TEST(test_one_bucket_holds_everything),    TEST(test_nan_is_found_anywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
