/* The threshold optimiser and the crossover analysis, on made-up timings with known answers. */
#include "harness/analysis/crossover.h"

#include "made_up.h"

enum { RUNS = 100, POINTS = 29 };

typedef double cost(double k);

static double heap(double k) { return 20 + 0.4 * k; }
static double buckets(double k) { return 100 + 0.08 * k; } /* equal to the heap at k = 250 */
static double slow(double k) { return 2 * heap(k); }
static double nearly_heap(double k) { return heap(k) * (k < 100 ? 0.97 : 1.03); }
/* Ahead of the heap only from k = 30 to 100, and from k = 2000 on. */
static double twice_ahead(double k) {
    return heap(k) * ((k > 30 && k < 100) || k > 2000 ? 0.7 : 1.4);
}
static double ahead_in_the_middle(double k) { return heap(k) * (k > 30 && k < 60 ? 0.8 : 2); }

static struct crossover answer(struct results *results, double against) {
    results->question = (struct question){"first", "second", against};
    struct study study = study_crossovers(results);
    assert_int_equal(study.crossovers.count, 1);
    return study.crossovers.items[0];
}

/* k runs from 1 to 16,384. */
static struct results *measure(cost *first, cost *second, struct conditions conditions) {
    release_kept();
    struct results *results = results_new();
    for (int i = 0; i < POINTS; i += i < 3 ? 2 : 1) {
        int64_t k = lround(exp2(i / 2.0));
        add_times(results, top_k_cell("first", k), first((double)k), conditions);
        add_times(results, top_k_cell("second", k), second((double)k), conditions);
    }
    return results;
}

static struct crossover cross(cost *first, cost *second, struct conditions conditions) {
    return answer(measure(first, second, conditions), -1);
}

TEST(one_crossing_and_its_tie_band) {
    struct crossover found = cross(heap, buckets, CALM);
    assert_int_equal(found.crossings.count, 1);
    assert_string_equal(found.best->above->name, "second");
    double threshold = found.best->threshold.value;
    assert_between(threshold, 248, 251);
    /* The times are 5% apart at k = 232 and 269. */
    assert_between(found.best->tie_low, 229, 234);
    assert_between(found.best->tie_high, 267, 272);
    struct crossover swapped = cross(buckets, heap, CALM);
    assert_string_equal(swapped.best->above->name, "first");
    assert_near(swapped.best->threshold.value, threshold);
}

TEST(interval_holds_the_crossing_under_noise_drift_and_outliers) {
    const struct conditions trials[] = {{0.05, 0, 0}, {0.02, 0.6, 0}, {0.03, 0.2, 0.05}};
    for (size_t i = 0; i < G_N_ELEMENTS(trials); i++) {
        int covered = 0;
        int narrow = 0;
        for (int run = 0; run < RUNS; run++) {
            struct crossover found = cross(heap, buckets, trials[i]);
            assert_non_null(found.best);
            struct estimate at = found.best->threshold;
            assert_between(at.value, 200, 310);
            covered += at.low <= 250 && 250 <= at.high;
            narrow += at.high < 1.5 * at.low;
        }
        assert_between(covered, 0.93 * RUNS, RUNS);
        assert_between(narrow, 0.8 * RUNS, RUNS);
    }
}

TEST(a_contender_against_itself_has_no_crossover) {
    int misled = 0;
    for (int run = 0; run < RUNS; run++) {
        struct crossover found = cross(heap, heap, (struct conditions){0.05, 0.3, 0.05});
        misled += found.best || found.overall != VERDICT_INCONCLUSIVE;
    }
    assert_between(misled, 0, 0.05 * RUNS);
    assert_int_equal(cross(heap, heap, (struct conditions){0.01, 0.3, 0}).overall, VERDICT_TIE);
}

TEST(a_steady_difference_under_the_margin_is_a_tie) {
    struct crossover found = cross(heap, nearly_heap, CALM);
    assert_int_equal(found.crossings.count, 0);
    assert_int_equal(found.overall, VERDICT_TIE);
}

TEST(no_crossing_names_the_faster) {
    assert_null(cross(heap, slow, CALM).best);
    assert_int_equal(cross(heap, slow, CALM).overall, VERDICT_FASTER);
    assert_int_equal(cross(slow, heap, CALM).overall, VERDICT_SLOWER);
}

TEST(of_several_crossings_the_least_loss_wins_not_the_first) {
    struct crossover found = cross(heap, twice_ahead, CALM);
    assert_int_equal(found.crossings.count, 3);
    assert_between(found.best->threshold.value, 1448, 2048);

    found = cross(heap, ahead_in_the_middle, CALM);
    assert_int_equal(found.crossings.count, 2);
    assert_null(found.best);
    assert_int_equal(found.overall, VERDICT_FASTER);
}

TEST(loss_of_a_given_threshold) {
    struct results *results = measure(heap, buckets, CALM);
    struct loss early = answer(results, 128).against->loss;
    assert_near(early.worst, buckets(128) / heap(128) - 1);
    assert_near(early.worst_at, 128);
    double integral = 0;
    for (int k = 128; k < 250; k++)
        integral += (buckets(k + 0.5) / heap(k + 0.5) - 1) * log((k + 1.0) / k);
    assert_between(early.mean / (integral / log(16384)), 0.97, 1.03);
    assert_between(answer(results, 250).against->loss.worst, 0, 0.005);
    assert_near(answer(results, 1e6).against->loss.worst, heap(16384) / buckets(16384) - 1);
}

TEST(a_crossing_along_p) {
    const double points[][2] = {{0.9, 5}, {0.999, 20}, {1, 20}};
    struct results *results = results_new();
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(points); i++) {
        struct cell cell = usual_cell(JOB_TOP_P);
        cell.p = points[i / 2][0];
        cell.contender = i % 2 ? "second" : "first";
        add_times(results, cell, i % 2 ? 10 : points[i / 2][1], CALM);
    }
    assert_near(answer(results, -1).best->threshold.value, 0.99);
}

/* Twice the buckets take 0.8 of the time, and a wider range 0.5. */
static struct results *bucket_study(const char *first, const char *second) {
    struct results *results = results_new();
    results->question = (struct question){first, second, 128};
    for (int64_t k = 1; k <= 4096; k *= 2) {
        add_times(results, top_k_cell("llama_heap", k), heap((double)k), CALM);
        for (int setting = 0; setting < 4; setting++) {
            struct cell cell = top_k_cell("llama_bucket", k);
            cell.buckets = setting % 2 ? 256 : 128;
            cell.bucket_range.high = setting < 2 ? 10 : 40;
            add_times(results, cell,
                      buckets((double)k) * (setting % 2 ? 0.8 : 1) * (setting < 2 ? 1 : 0.5), CALM);
        }
    }
    return results;
}

TEST(a_study_has_a_threshold_for_each_setting_and_names_the_best) {
    struct study study = study_crossovers(bucket_study("llama_heap", "llama_bucket"));
    assert_int_equal(study.crossovers.count, 4);
    assert_int_equal(study.varied, AXIS_BIT(buckets) | AXIS_BIT(bucket_range));
    assert_between(LAST(study.crossovers).best->threshold.value, 53, 55); /* 54.3 */
    assert_int_equal(study.best_settings.count, 1);
    const struct best_setting *best = study.best_settings.items;
    assert_string_equal(best->best.line->name, "llama_bucket:buckets=256:bucket-range=-10..40");
    assert_string_equal(best->baseline.line->name, "llama_bucket");
    assert_near(best->baseline.division.items[0].up_to, 128);
    assert_int_equal(best->verdict, VERDICT_FASTER);
}

TEST(a_setting_that_a_contender_carries_is_not_varied) {
    struct study study = study_crossovers(bucket_study("llama_bucket:buckets=256", "llama_bucket"));
    assert_int_equal(study.crossovers.count, 2);
    FOR_EACH (crossover, study.crossovers) {
        const struct line *lines = crossover->series.lines.items;
        assert_int_equal(axes_that_differ(&lines[0].cell, &lines[1].cell), AXIS_BIT(buckets));
        assert_int_equal(crossover->overall, VERDICT_FASTER);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_crossing_and_its_tie_band),
        cmocka_unit_test(interval_holds_the_crossing_under_noise_drift_and_outliers),
        cmocka_unit_test(a_contender_against_itself_has_no_crossover),
        cmocka_unit_test(a_steady_difference_under_the_margin_is_a_tie),
        cmocka_unit_test(no_crossing_names_the_faster),
        cmocka_unit_test(of_several_crossings_the_least_loss_wins_not_the_first),
        cmocka_unit_test(loss_of_a_given_threshold),
        cmocka_unit_test(a_crossing_along_p),
        cmocka_unit_test(a_study_has_a_threshold_for_each_setting_and_names_the_best),
        cmocka_unit_test(a_setting_that_a_contender_carries_is_not_varied),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
