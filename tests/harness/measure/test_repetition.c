/* What becomes a sample. The stopwatch is replaced by a script, so that no real time matters. */
#include "harness/measure/schedule.h"
#include "harness/measure/stopwatch.h"
#include "harness/measure/timer.h"

#include "../testing.h"

enum { ROWS = 16 };

static struct failure failure;

/* Says how the n-th visit to a row goes in one process, counting from 0. */
static struct timing (*script)(size_t row, size_t visit);

void start_stopwatch(void) {}
double cpu_seconds(void) { return 0; }

/* The warm-up makes the first visit to each row, and takes no time. */
struct timing time_call(const struct contender *contender, void *state, struct call *call) {
    static size_t visits[ROWS];
    size_t row = call->first_row % ROWS;
    assert_true(contender->run(state, call));
    return visits[row]++ == 0 ? (struct timing){1e-6, true, false} : script(row, visits[row] - 2);
}

/* Each repetition goes through the rows once. */
static const struct results *measure(struct timing (*scripted)(size_t, size_t)) {
    struct bench bench = {.results = results_new()};
    struct cell cell = usual_cell(JOB_TOP_K);
    cell.vocab = 500;
    script = scripted;
    assert_true(measure_cells(&bench, (struct cells){&cell, 1, 0},
                              (struct effort){.repetitions = 3, .seconds = 2e-5, .all_rows = true},
                              (struct range){0, 0}, &failure));
    assert_int_equal(bench.results->measurements.items[0]->calls, ROWS);
    return bench.results;
}

static double median_under(struct timing (*scripted)(size_t, size_t)) {
    return measure(scripted)->measurements.items[0]->median;
}

static struct timing preempted_twice(size_t row, size_t visit) {
    bool is_hit = row == 3 && visit < 2;
    return (struct timing){is_hit ? 3e-3 : 1e-6, true, is_hit};
}

TEST(a_preempted_call_is_taken_again) {
    const struct results *results = measure(preempted_twice);
    assert_near(results->measurements.items[0]->median, 1);
    assert_near(results->measurements.items[0]->tail, 1);
    assert_int_equal(results->interference.preempted_calls, 3 * 2);
}

static struct timing slow_once(size_t row, size_t visit) {
    return (struct timing){row == 3 && visit == 0 ? 1e-3 : 1e-6, true, false};
}

TEST(one_slow_call_does_not_move_a_repetition) { assert_near(median_under(slow_once), 1); }

static struct timing slow_row(size_t row, size_t visit) {
    (void)visit;
    return (struct timing){row == 3 ? 17e-6 : 1e-6, true, false};
}

TEST(a_row_that_is_really_slow_counts_once) { assert_near(median_under(slow_row), 2); }

static struct timing always_preempted(size_t row, size_t visit) {
    (void)row;
    return (struct timing){visit == 1 ? 5e-6 : 9e-6, true, true};
}

TEST(where_every_call_is_preempted_the_least_counts) {
    assert_near(median_under(always_preempted), 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_preempted_call_is_taken_again),
        cmocka_unit_test(one_slow_call_does_not_move_a_repetition),
        cmocka_unit_test(a_row_that_is_really_slow_counts_once),
        cmocka_unit_test(where_every_call_is_preempted_the_least_counts),
    };
    start_timer();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
