/* The estimates of mass hold the exact mass, and are no wider than they need to be. */
#include "kernels/table.h"
#include "new_job.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

enum { LONG_ROW = 20011 };

static const float temperatures[] = {1, 0.6F, 1.7F, 1e-3F, 300};
static const float bests[] = {0, 17.3F, -104.6F, 11355.9F, 1e9F};

static void check_brackets(const float *logits, size_t count, struct weighing weighing,
                           float ceiling) {
    static const double widths[] = {[PRECISION_ROUGH] = 0.08, [PRECISION_FINE] = 2e-5};
    struct row row;
    tkp_row_open(&row, logits, TKP_FLOAT32, count);
    for (const struct isa *const *isa = tkp_isas; *isa; isa++) {
        if (!(*isa)->runs_here())
            continue;
        uint64_t exact = mass_below((*isa)->ops, &row, weighing, ceiling, PRECISION_EXACT).low;
        for (enum precision precision = 0; precision < PRECISION_EXACT; precision++) {
            struct bracket bracket = mass_below((*isa)->ops, &row, weighing, ceiling, precision);
            double rounding = 1.16 * (double)(row.tiles * TILE_SIZE);
            assert_in_range(exact, bracket.low, bracket.high);
            assert_true((double)(bracket.high - bracket.low) <=
                        widths[precision] * (double)exact + rounding);
        }
    }
}

/* Errors cancel least when every token has the same one. */
static void test_equal_logits(void **state) {
    (void)state;
    float logits[TILE_SIZE];
    for (uint64_t trial = 0; trial < 12000; trial++) {
        float temperature = temperatures[trial % 5];
        struct weighing weighing = {bests[trial / 5 % 5], 1 / temperature};
        double depth = tkp_uniform(1, trial) * (trial % 2 ? 32 : 3);
        for (size_t i = 0; i < TILE_SIZE; i++)
            logits[i] = weighing.best - (float)depth * temperature;
        check_brackets(logits, TILE_SIZE, weighing, INFINITY);
    }
}

static void test_long_rows_under_a_ceiling(void **state) {
    (void)state;
    static float logits[LONG_ROW];
    for (uint64_t trial = 0; trial < 50; trial++) {
        float temperature = temperatures[trial % 5];
        struct weighing weighing = {bests[trial / 5 % 5], 1 / temperature};
        double spread = 60 * pow(tkp_uniform(2, trial), 3);
        for (size_t i = 0; i < LONG_ROW; i++)
            logits[i] = weighing.best - (float)(spread * tkp_uniform(trial, i)) * temperature;
        logits[trial] = -INFINITY;
        check_brackets(logits, LONG_ROW, weighing, logits[LONG_ROW - 1]);
        check_brackets(logits, LONG_ROW, weighing, INFINITY);
    }
}

/* Returns whether the total could be used. */
static bool check_unlisted(struct job *job, float inverse_temperature, float depth) {
    struct rough_total total;
    struct weighing weighing = {job->ops->find_total(job, inverse_temperature, &total),
                                inverse_temperature};
    float floor = weighing.best - depth;
    job->ops->collect(job, job->maxima, floor, job->row.vocab);
    struct bracket bracket;
    if (!job->ops->unlisted_mass(job, &total, weighing.best, &bracket))
        return false;
    uint64_t exact = mass_below(job->ops, &job->row, weighing, floor, PRECISION_EXACT).low;
    double summing = 1.3e-7 * (double)(job->tokens.count + 17) * (double)row_mass(job, weighing);
    assert_in_range(exact, bracket.low, bracket.high);
    assert_true((double)(bracket.high - bracket.low) <=
                0.08 * (double)exact + summing + 1.16 * (double)(job->row.tiles * TILE_SIZE));
    return true;
}

/* A few peaks stand over a level background, which gives every token of the tail the same error. */
static void test_a_total_less_its_head(void **state) {
    (void)state;
    enum { ROW = 3001, PEAKS = 40, TRIALS = 1000 };
    static float logits[ROW];
    struct job *job = new_job(ROW);
    /* Scalar code, which comes first, takes no total. */
    for (const struct isa *const *isa = tkp_isas + 1; *isa; isa++) {
        size_t used = 0;
        for (uint64_t trial = 0; trial < TRIALS && (*isa)->runs_here(); trial++) {
            float temperature = temperatures[trial % 5];
            float best = bests[trial / 5 % 5];
            float depth = (float)(tkp_uniform(3, trial) * (trial % 2 ? 100 : 20)) * temperature;
            for (size_t i = 0; i < ROW; i++)
                logits[i] = best - depth;
            for (size_t i = 0; i < PEAKS; i++)
                logits[i] = best - depth * (float)tkp_uniform(trial, i) / 4;
            job->ops = (*isa)->ops;
            job->ops->open_row(&job->row, logits, TKP_FLOAT32, ROW);
            used += check_unlisted(job, 1 / temperature, depth / 2);
        }
        assert_true(used > TRIALS / 3 || !(*isa)->runs_here());
    }
    free(job);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_equal_logits),
                                       cmocka_unit_test(test_long_rows_under_a_ceiling),
                                       cmocka_unit_test(test_a_total_less_its_head)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
