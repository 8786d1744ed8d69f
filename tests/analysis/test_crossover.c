/* The statistics and the crossover analysis, on made-up timings with known answers. */
#include "harness/analysis/crossover.h"
#include "harness/analysis/winner.h"

#include "testing.h"

enum { ROUNDS = 9, RUNS = 200, POINTS = 29 };

struct conditions {
    double noise;    /* of each sample */
    double drift;    /* the slow-down from the first round to the last, for both contenders */
    double outliers; /* the share of samples that take three times as long */
};

static const struct conditions calm = {0, 0, 0};

typedef double cost(double k);

static double heap(double k) { return 20 + 0.4 * k; }
static double buckets(double k) { return 100 + 0.08 * k; } /* equal to the heap at k = 250 */
static double slow(double k) { return 2 * heap(k); }
static double nearly_heap(double k) { return heap(k) * (k < 100 ? 0.97 : 1.03); }
/* Ahead of the heap only from k = 30 to 100, and from k = 2000 on. */
static double twice_ahead(double k) {
    return heap(k) * ((k > 30 && k < 100) || k > 2000 ? 0.7 : 1.4);
}
static double ahead_in_the_middle(double k) { return heap(k) * (k > 30 && k < 60 ? 0.9 : 2); }

static double sample(double time, size_t round, struct conditions conditions) {
    return time * jitter(conditions.noise) * (1 + conditions.drift * (double)round / ROUNDS) *
           (next_uniform() < conditions.outliers ? 3 : 1);
}

/* k runs from 1 to 16,384. The duel lasts until the next call. */
static struct duel make_duel(cost *first, cost *second, struct conditions conditions) {
    static double times[POINTS][2][ROUNDS];
    static struct duel_point points[POINTS];
    for (size_t i = 0; i < POINTS; i++) {
        double k = pow(2, (double)i / 2);
        for (size_t round = 0; round < ROUNDS; round++) {
            times[i][0][round] = sample(first(k), round, conditions);
            times[i][1][round] = sample(second(k), round, conditions);
        }
        points[i] = (struct duel_point){k, {times[i][0], ROUNDS}, {times[i][1], ROUNDS}};
    }
    return (struct duel){TKP_SLOT_TOP_K, points, POINTS, true};
}

static struct crossover cross(cost *first, cost *second, struct conditions conditions) {
    struct duel duel = make_duel(first, second, conditions);
    struct crossover crossover;
    find_crossover(&duel, &crossover);
    return crossover;
}

TEST(summary_of_known_samples) {
    struct summary summary = summarize((struct samples){(double[]){5, 1, 4, 2, 103}, 5});
    assert_near(summary.median, 4);
    assert_near(summary.spread, (5.0 - 2) / 4);
    assert_near(summary.tail, 5 + 0.8 * 98);
    assert_near(summarize((struct samples){(double[]){7}, 1}).tail, 7);
}

TEST(median_interval_uses_the_textbook_ranks) {
    double ranks[MAX_SAMPLES];
    for (size_t i = 0; i < MAX_SAMPLES; i++)
        ranks[i] = (double)i + 1;
    const size_t expected[][2] = {{1, 1}, {6, 1}, {9, 2}, {20, 6}, {100, 40}, {MAX_SAMPLES, 481}};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
        struct estimate median = estimate_median((struct samples){ranks, expected[i][0]});
        assert_near(median.low, expected[i][1]);
        assert_near(median.high, expected[i][0] + 1 - expected[i][1]);
    }
}

TEST(ratio_interval_covers_the_truth) {
    int covered = 0;
    for (int run = 0; run < 1000; run++) {
        double a[ROUNDS];
        double b[ROUNDS];
        for (size_t i = 0; i < ROUNDS; i++) {
            a[i] = 3 * jitter(0.05);
            b[i] = jitter(0.1);
        }
        struct estimate ratio =
            estimate_ratio((struct samples){a, ROUNDS}, (struct samples){b, ROUNDS});
        covered += ratio.low <= 3 && 3 <= ratio.high;
    }
    assert_between(covered, 940, 995);
}

TEST(a_winner_needs_a_real_lead) {
    const struct samples fast = {(double[]){10, 10.1, 9.9}, 3};
    const struct samples close = {(double[]){10.3, 10.4, 10.3}, 3};
    const struct samples unsteady = {(double[]){9, 13, 20}, 3};
    const struct samples behind = {(double[]){13, 13.1, 12.9}, 3};
    struct winner winner = pick_winner((struct samples[]){behind, fast}, 2);
    assert_int_equal(winner.best, 1);
    assert_near(winner.lead.value, 1.3);
    assert_false(winner.is_tie);
    winner = pick_winner((struct samples[]){behind, fast, close}, 3);
    assert_int_equal(winner.runner_up, 2);
    assert_true(winner.is_tie);
    assert_true(pick_winner((struct samples[]){fast, unsteady}, 2).is_tie);
    assert_false(pick_winner(&fast, 1).is_tie);
}

TEST(one_crossing_and_its_tie_band) {
    struct crossover found = cross(heap, buckets, calm);
    assert_true(found.has_threshold);
    assert_int_equal(found.crossing_count, 1);
    assert_int_equal(found.crossings[0].above, SECOND_IS_FASTER);
    assert_between(found.crossings[0].at.value, 248, 251);
    /* The times are 5% apart at k = 232 and 269. */
    assert_between(found.crossings[0].tie_low, 229, 234);
    assert_between(found.crossings[0].tie_high, 267, 272);
    struct crossover swapped = cross(buckets, heap, calm);
    assert_int_equal(swapped.crossings[0].above, FIRST_IS_FASTER);
    assert_near(swapped.crossings[0].at.value, found.crossings[0].at.value);
}

TEST(interval_holds_the_crossing_under_noise_drift_and_outliers) {
    const struct conditions trials[] = {{0.05, 0, 0}, {0.02, 0.6, 0}, {0.03, 0.2, 0.05}};
    for (size_t i = 0; i < sizeof trials / sizeof *trials; i++) {
        int covered = 0;
        int narrow = 0;
        for (int run = 0; run < RUNS; run++) {
            struct crossover found = cross(heap, buckets, trials[i]);
            assert_true(found.has_threshold);
            struct estimate at = found.crossings[found.chosen].at;
            assert_between(at.value, 200, 310);
            covered += at.low <= 250 && 250 <= at.high;
            narrow += at.high < 1.5 * at.low;
        }
        assert_between(covered, 0.93 * RUNS, RUNS);
        assert_between(narrow, 0.8 * RUNS, RUNS);
    }
}

TEST(a_contender_against_itself_has_no_crossover) {
    int untied = 0;
    for (int run = 0; run < RUNS; run++)
        untied += cross(heap, heap, (struct conditions){0.05, 0.3, 0.05}).overall != TIE;
    assert_between(untied, 0, 0.05 * RUNS);
    assert_int_equal(cross(heap, heap, calm).overall, TIE);
}

TEST(a_steady_difference_under_the_margin_is_a_tie) {
    struct crossover found = cross(heap, nearly_heap, calm);
    assert_int_equal(found.crossing_count, 0);
    assert_int_equal(found.overall, TIE);
}

TEST(no_crossing_names_the_faster) {
    assert_false(cross(heap, slow, calm).has_threshold);
    assert_int_equal(cross(heap, slow, calm).overall, FIRST_IS_FASTER);
    assert_int_equal(cross(slow, heap, calm).overall, SECOND_IS_FASTER);
}

TEST(of_several_crossings_the_least_loss_wins_not_the_first) {
    struct crossover found = cross(heap, twice_ahead, calm);
    assert_int_equal(found.crossing_count, 3);
    assert_true(found.has_threshold);
    assert_between(found.crossings[found.chosen].at.value, 1448, 2048);

    found = cross(heap, ahead_in_the_middle, calm);
    assert_int_equal(found.crossing_count, 2);
    assert_false(found.has_threshold);
    assert_int_equal(found.overall, FIRST_IS_FASTER);
}

TEST(cost_of_a_given_threshold) {
    struct duel duel = make_duel(heap, buckets, calm);
    struct switch_cost early = cost_of_switch(&duel, 128, SECOND_IS_FASTER);
    assert_near(early.worst, buckets(128) / heap(128) - 1);
    assert_near(early.worst_at, 128);
    double integral = 0;
    for (int k = 128; k < 250; k++)
        integral += (buckets(k + 0.5) / heap(k + 0.5) - 1) * log((k + 1.0) / k);
    assert_between(early.mean / (integral / log(16384)), 0.97, 1.03);
    assert_between(cost_of_switch(&duel, 250, SECOND_IS_FASTER).worst, 0, 0.005);
    assert_near(cost_of_switch(&duel, 1e6, SECOND_IS_FASTER).worst,
                heap(16384) / buckets(16384) - 1);
    duel.count = 1;
    assert_near(cost_of_switch(&duel, 1, FIRST_IS_FASTER).mean, buckets(1) / heap(1) - 1);
}

TEST(a_crossing_along_p) {
    const double steady[] = {10};
    const double fast[] = {5};
    const double late[] = {20};
    const struct duel_point points[] = {{0.9, {fast, 1}, {steady, 1}},
                                        {0.999, {late, 1}, {steady, 1}},
                                        {1, {late, 1}, {steady, 1}}};
    struct crossover found;
    find_crossover(&(struct duel){TKP_SLOT_TOP_P, points, 3, false}, &found);
    assert_true(found.has_threshold);
    assert_near(found.crossings[0].at.value, 0.99);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(summary_of_known_samples),
        cmocka_unit_test(median_interval_uses_the_textbook_ranks),
        cmocka_unit_test(ratio_interval_covers_the_truth),
        cmocka_unit_test(a_winner_needs_a_real_lead),
        cmocka_unit_test(one_crossing_and_its_tie_band),
        cmocka_unit_test(interval_holds_the_crossing_under_noise_drift_and_outliers),
        cmocka_unit_test(a_contender_against_itself_has_no_crossover),
        cmocka_unit_test(a_steady_difference_under_the_margin_is_a_tie),
        cmocka_unit_test(no_crossing_names_the_faster),
        cmocka_unit_test(of_several_crossings_the_least_loss_wins_not_the_first),
        cmocka_unit_test(cost_of_a_given_threshold),
        cmocka_unit_test(a_crossing_along_p),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
