/* Draws follow the renormalised probabilities, and tkp_uniform is uniform. */
#include "support.h"

#include <math.h>
#if __has_include(<Random123/philox.h>)
#include <Random123/philox.h>
#define HAVE_RANDOM123
#endif

enum { BINS = 32 };

/* Pearson's statistic, as a normal deviate by Wilson and Hilferty's cube root. Bins that expect
 * nothing must hold nothing. */
static double chi_square_deviate(const size_t *counts, const double *shares, size_t draws) {
    double statistic = 0;
    double freedom = -1;
    for (size_t bin = 0; bin < BINS; bin++) {
        double expected = shares[bin] * (double)draws;
        if (expected == 0) {
            assert_int_equal(counts[bin], 0);
            continue;
        }
        statistic += pow((double)counts[bin] - expected, 2) / expected;
        freedom++;
    }
    assert_true(freedom >= 3);
    return (cbrt(statistic / freedom) - 1 + 2 / (9 * freedom)) / sqrt(2 / (9 * freedom));
}

/* Too good a fit is as suspect as too bad. Chance exceeds this about once in 150,000 tests. */
static const double deviate_limit = 4.5;

/* Sorts the kept tokens into bins by rank, each with about the same mass where tokens allow. The
 * rest share the last bin, which expects nothing. */
static size_t *bin_by_rank(const struct ref_expectation *expected, double *shares) {
    size_t *bin_of = scratch(expected->row->vocab, sizeof *bin_of);
    for (size_t id = 0; id < expected->row->vocab; id++)
        bin_of[id] = BINS - 1;
    double total = 0;
    for (size_t rank = 0; rank < expected->most; rank++)
        total += expected->weights[rank];
    double before = 0;
    for (size_t rank = 0; rank < expected->most; rank++) {
        size_t bin = (size_t)(fmin(before, 0.95) * (BINS - 1));
        bin_of[expected->order[rank]] = bin;
        shares[bin] += expected->weights[rank] / total;
        before += expected->weights[rank] / total;
    }
    return bin_of;
}

/* Draws with `used`, and compares with the probabilities under `believed`. */
static double deviate_of_draws(tkp_batch batch, const tkp_params *used, const tkp_params *believed,
                               size_t draws) {
    struct ref_row row;
    struct ref_expectation expected;
    assert_true(ref_rank(&row, batch.logits, batch.dtype, batch.vocab));
    assert_true(ref_expect(&expected, &row, believed, &ref_promised));
    double shares[BINS] = {0};
    const size_t *bin_of = bin_by_rank(&expected, shares);
    ref_expectation_free(&expected);
    ref_row_free(&row);

    double *uniforms = scratch(draws, sizeof *uniforms);
    int32_t *tokens = scratch(draws, sizeof *tokens);
    for (size_t step = 0; step < draws; step++)
        uniforms[step] = tkp_uniform(test_seed(), step);
    batch = (tkp_batch){batch.logits, batch.dtype, draws, batch.vocab, TKP_SAME_ROW, NULL};
    assert_int_equal(tkp_sample(test_context(NULL), &batch, used, 1, uniforms, tokens, NULL),
                     TKP_OK);
    size_t counts[BINS] = {0};
    for (size_t step = 0; step < draws; step++)
        counts[bin_of[tokens[step]]]++;
    return chi_square_deviate(counts, shares, draws);
}

static void test_draws_follow_the_probabilities(void **state) {
    (void)state;
    static const tkp_params jobs[] = {
        TKP_PARAMS_INIT,
        PARAMS(40, 0.95, 0, 0.8, 1, EXACT, false),
        PARAMS(0, 0.9, 0, 1.5, 1, KEEP, false),
        PARAMS(0, 1, 0.02, 1.7, 8, EXACT, true),
    };
    for (size_t job = 0; job < LENGTH_OF(jobs); job++) {
        tkp_batch small = batch_of(ordinary_logits(3, 500), (tkp_dtype)(job % 3), 1, 500);
        tkp_batch real = batch_of(ordinary_logits(4, 32000), (tkp_dtype)(job % 3), 1, 32000);
        double of_small = deviate_of_draws(small, &jobs[job], &jobs[job], 1000 + scaled(50000));
        double of_real = deviate_of_draws(real, &jobs[job], &jobs[job], 200 + scaled(2500));
        if (!(fabs(of_small) < deviate_limit && fabs(of_real) < deviate_limit))
            fail_msg("job %zu: deviates of %.1f and %.1f", job, of_small, of_real);
    }
}

static void test_a_wrong_temperature_would_show(void **state) {
    (void)state;
    tkp_params believed = TKP_PARAMS_INIT;
    tkp_params used = TKP_PARAMS_INIT;
    used.temperature = 1.1;
    tkp_batch batch = batch_of(ordinary_logits(3, 500), TKP_FLOAT32, 1, 500);
    assert_true(deviate_of_draws(batch, &used, &believed, 10000) > deviate_limit);
}

/* Along the steps of one seed and across seeds, in the low and the high half of each. */
static void test_uniform_is_uniform(void **state) {
    (void)state;
    enum { DRAWS = 20000 };
    static const uint64_t strides[][2] = {{0, 1}, {1, 0}, {0, 1ULL << 32U}, {1ULL << 32U, 0}};
    for (size_t way = 0; way < LENGTH_OF(strides); way++) {
        size_t leading[BINS] = {0};
        size_t trailing[BINS] = {0};
        double shares[BINS];
        for (size_t bin = 0; bin < BINS; bin++)
            shares[bin] = 1.0 / BINS;
        for (uint64_t index = 0; index < DRAWS; index++) {
            double uniform = tkp_uniform(index * strides[way][0], index * strides[way][1]);
            assert_true(uniform >= 0 && uniform < 1);
            leading[(size_t)(uniform * BINS)]++;
            trailing[(uint64_t)(uniform * 0x1p52) % BINS]++;
        }
        assert_true(fabs(chi_square_deviate(leading, shares, DRAWS)) < deviate_limit);
        assert_true(fabs(chi_square_deviate(trailing, shares, DRAWS)) < deviate_limit);
    }
}

/* Users store seeds, so these may never change. The first is Philox4x32-10's own test vector. */
static void test_uniform_is_stable(void **state) {
    (void)state;
    assert_true(tkp_uniform(0, 0) == (double)(0x6627E8D5E169C58DU >> 11U) * 0x1p-53);
    assert_true(tkp_uniform(0x123456789ABCDEF0U, 0xFEDCBA9876543210U) == 0x1.df1c0364665d3p-1);
}

/* Random123 is Philox's reference implementation. */
static void test_uniform_matches_random123(void **state) {
    (void)state;
#ifdef HAVE_RANDOM123
    philox4x32_ctr_t bits = {{0}};
    for (int i = 0; i < 100000; i++) {
        /* Each answer gives the next seed and step. */
        uint64_t seed = (uint64_t)bits.v[1] << 32U | bits.v[0];
        uint64_t step = (uint64_t)bits.v[3] << 32U | bits.v[2];
        philox4x32_key_t key = {{bits.v[0], bits.v[1]}};
        philox4x32_ctr_t counter = {{bits.v[2], bits.v[3], 0, 0}};
        bits = philox4x32(counter, key);
        uint64_t leading = (uint64_t)bits.v[0] << 32U | bits.v[1];
        assert_true(tkp_uniform(seed, step) == (double)(leading >> 11U) * 0x1p-53);
    }
#else
    skip();
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(test_draws_follow_the_probabilities),
        TEST(test_a_wrong_temperature_would_show),
        TEST(test_uniform_is_uniform),
        TEST(test_uniform_is_stable),
        TEST(test_uniform_matches_random123),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
