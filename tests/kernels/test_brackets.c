/* The estimates of mass hold the exact mass, and are no wider than they need to be. */
#include "kernels/table.h"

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
            double rounding = 1.1 * (double)(row.tiles * TILE_SIZE);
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

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_equal_logits),
                                       cmocka_unit_test(test_long_rows_under_a_ceiling)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
