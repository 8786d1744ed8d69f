/* The search, on a bench that makes its times up, so that no real time matters. */
#include "harness/analysis/crossover.h"
#include "harness/plan/plans.h"
#include "harness/util/text.h"

#include "../testing.h"

static struct failure failure;
static double (*time_of)(const struct cell *cell);

struct measurement *enter_cell(struct results *results, const struct cell *cell) {
    return results_add(results, cell);
}

double expected_seconds(const struct results *results, struct cells cells, struct effort effort) {
    (void)results, (void)cells, (void)effort;
    return 0;
}

bool measure_cells(struct bench *bench, struct cells cells, struct effort effort,
                   struct range progress, struct failure *unused) {
    static int64_t first_round;
    (void)progress, (void)unused;
    FOR_EACH (cell, cells) {
        struct measurement *measurement = enter_cell(bench->results, cell);
        if (is_timed(measurement) && LAST(measurement->samples).round >= first_round)
            continue;
        for (int64_t i = 0; i < (int64_t)effort.repetitions; i++)
            APPEND(measurement->samples, (struct sample){first_round + i, time_of(cell)});
        summarize_samples(measurement);
    }
    first_round += (int64_t)effort.repetitions;
    return true;
}

static struct crossover search(double (*times)(const struct cell *), double patience) {
    struct bench bench = {.results = results_new()};
    struct grid given = {0};
    struct plan plan;
    time_of = times;
    bench.results->question = (struct question){"partial_sort", "radix", -1};
    assert_true(add_to_grid(&given, &axes[AXIS_vocab], "32000", &failure));
    assert_true(plan_crossover(&plan, &given, &bench.results->question, 9, &failure));
    plan.search.patience = patience;
    assert_true(run_search(&bench, plan.cells, &plan.search, (struct range){0, 0}, &failure));
    return study_crossovers(bench.results).crossovers.items[0];
}

/* Interpolating between k = 256 and 512 would put the threshold at 362. */
static double with_a_cliff(const struct cell *cell) {
    return same_text(cell->contender, "radix") ? 10 : cell->k <= 300 ? 5 : 20;
}

TEST(new_values_close_in_on_a_threshold) {
    assert_between(search(with_a_cliff, 0).best->threshold.value, 285, 315);
}

static double equal_but_noisy(const struct cell *cell) {
    (void)cell;
    return 10 * jitter(0.04);
}

TEST(what_is_inconclusive_is_measured_again_while_time_allows) {
    assert_int_equal(search(equal_but_noisy, 0).overall, VERDICT_INCONCLUSIVE);
    assert_int_equal(search(equal_but_noisy, INFINITY).inconclusive, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_values_close_in_on_a_threshold),
        cmocka_unit_test(what_is_inconclusive_is_measured_again_while_time_allows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
