/* The measuring call: what it checks, what it refuses to time, and what it feeds a contender. */
#include "harness/data/workload.h"
#include "harness/measure/contender.h"
#include "harness/measure/schedule.h"
#include "harness/measure/timer.h"
#include "harness/measure/worker.h"

#include <signal.h>
#include <unistd.h>

#include "../testing.h"

static const struct effort effort = {.repetitions = 3, .seconds = 0.001, .all_rows = true};
static struct failure failure;

/* What the contender under test wraps, and what it saw in the workers. */
static struct contender honest;
static struct seen {
    size_t calls, processes;
    pid_t last_process;
    float first_logits[MIN_ROWS];
} * seen;

/* Measures "sort" between two others, with its run replaced. */
static const struct measurement *measure_rogue(bool (*run)(void *, struct call *),
                                               struct effort how) {
    static const char *const names[] = {"radix", "sort", "tiles"};
    struct contender *rogue = (struct contender *)find_contender("sort");
    struct bench bench = {.results = results_new()};
    struct cells cells = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        APPEND(cells, usual_cell(JOB_TOP_K));
        LAST(cells).contender = names[i];
        LAST(cells).vocab = 2003;
    }
    *seen = (struct seen){0};
    honest = *rogue;
    rogue->run = run;
    assert_true(measure_cells(&bench, cells, how, (struct range){0, 0}, &failure));
    *rogue = honest;
    assert_int_equal(results_find(bench.results, &cells.items[0])->samples.count, how.repetitions);
    assert_int_equal(results_find(bench.results, &cells.items[2])->samples.count, how.repetitions);
    return results_find(bench.results, &cells.items[1]);
}

static bool do_nothing(void *state, struct call *call) {
    (void)state;
    (void)call;
    seen->calls++;
    return true;
}

TEST(no_contender_passes_on_anothers_answer) {
    const struct measurement *rogue = measure_rogue(do_nothing, effort);
    assert_non_null(rogue->fault);
    assert_false(is_timed(rogue));
    assert_int_equal(seen->calls, 1);
}

static bool err_on_the_last_row(void *state, struct call *call) {
    bool ok = honest.run(state, call);
    call->ids[call->width - 1] ^= ++seen->calls == MIN_ROWS;
    return ok;
}

TEST(every_row_is_checked) {
    assert_non_null(
        measure_rogue(err_on_the_last_row, (struct effort){.repetitions = 1, .seconds = 0.2})
            ->fault);
}

static bool note_row(void *state, struct call *call) {
    seen->first_logits[call->first_row % MIN_ROWS] = *(const float *)call->batch.logits;
    seen->processes += seen->last_process != getpid();
    seen->last_process = getpid();
    return honest.run(state, call);
}

TEST(rows_rotate_and_each_round_is_a_process) {
    const struct measurement *rogue = measure_rogue(note_row, effort);
    assert_true(rogue->calls >= MIN_ROWS && rogue->calls % MIN_ROWS == 0);
    assert_int_equal(seen->processes, 1 + effort.repetitions);
    for (size_t a = 0; a < MIN_ROWS; a++)
        for (size_t b = 0; b < a; b++)
            assert_true(seen->first_logits[a] != seen->first_logits[b]);
}

static bool die_in_the_second_round(void *state, struct call *call) {
    bool ok = note_row(state, call);
    if (seen->processes == 3)
        raise(SIGKILL);
    return ok;
}

TEST(a_crash_costs_only_its_own_cell) {
    const struct measurement *rogue = measure_rogue(die_in_the_second_round, effort);
    assert_non_null(strstr(rogue->fault, "crashed"));
    assert_false(is_timed(rogue));
}

static bool sleep_a_while(void *state, struct call *call) {
    usleep(2000);
    return honest.run(state, call);
}

/* A sleep lasts at least as long as was asked, on any machine. */
TEST(a_contenders_own_pause_is_not_taken_off_its_time) {
    struct effort brief = {.repetitions = 1, .seconds = 0.001};
    assert_true(measure_rogue(sleep_a_while, brief)->median >= 2000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_contender_passes_on_anothers_answer),
        cmocka_unit_test(every_row_is_checked),
        cmocka_unit_test(rows_rotate_and_each_round_is_a_process),
        cmocka_unit_test(a_crash_costs_only_its_own_cell),
        cmocka_unit_test(a_contenders_own_pause_is_not_taken_off_its_time),
    };
    seen = share_memory(sizeof *seen);
    start_timer();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
