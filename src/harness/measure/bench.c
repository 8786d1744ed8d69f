#include "harness/measure/bench.h"

#include "harness/analysis/series.h"
#include "harness/measure/answer.h"
#include "harness/measure/timer.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_CHECKED_CALLS = 2, MAX_CALLS = 4096 };

/* One cell's way through measure_cells(). */
struct runner {
    struct trial trial;
    struct measurement *item;
    double step_seconds; /* of wall time, with putting the rows in place */
    /* Single calls, in microseconds a row. Past MAX_SAMPLES, the newest replace the oldest. */
    double call_times[MAX_SAMPLES];
    size_t call_count;
};

static bool read_seed(const char *text, uint64_t *seed, struct failure *failure) {
    char *end = NULL;
    errno = 0;
    *seed = strtoull(text, &end, 10);
    return (isdigit((unsigned char)*text) && !*end && errno == 0) ||
           fail_usage(failure, "--seed: '%s' is not a whole number below 2^64", text);
}

static void report_placement(const struct bench *bench) {
    const struct number_list *threads = &bench->axes.threads;
    if (!bench->machine.pinned)
        fputs("note: the timed thread cannot be pinned here, so times may vary more\n", stderr);
    if (bench->machine.cpus == 1)
        fputs("note: only one CPU is available, so any other work will disturb the times\n",
              stderr);
    if (threads->count && threads->values[threads->count - 1] > (double)bench->machine.cpus)
        fputs("note: --threads asks for more threads than there are CPUs\n", stderr);
}

static bool set_up(struct bench *bench, const char *program, const struct axis_options *options,
                   struct failure *failure) {
    const char *seed = axis_option_text(options, OPTION_SEED);
    if (!read_seed(seed ? seed : "1", &bench->seed, failure))
        return false;
    bench->workload = workload_create(program, bench->seed, failure);
    if (!bench->workload || !axes_parse(&bench->axes, options, bench->workload, failure))
        return false;
    bench->placement =
        placement_open(axis_option_text(options, OPTION_CPU), &bench->machine, failure);
    return bench->placement != NULL;
}

struct bench *bench_open(const char *program, const struct axis_options *options,
                         struct failure *failure) {
    struct bench *bench = calloc(1, sizeof *bench);
    if (!bench)
        fail(failure, "out of memory");
    if (!bench || !set_up(bench, program, options, failure)) {
        bench_close(bench);
        return NULL;
    }
    return bench;
}

void bench_close(struct bench *bench) {
    if (!bench)
        return;
    placement_close(bench->placement);
    workload_destroy(bench->workload);
    free(bench);
}

static bool may_go_on(const struct bench *bench, struct failure *failure) {
    return !bench->interrupted || !*bench->interrupted || fail(failure, "interrupted");
}

static bool find_contender(const struct bench *bench, const char *name, struct contender *contender,
                           struct failure *failure) {
    for (size_t index = 0; index < bench->extra_count; index++) {
        *contender = bench->extras[index];
        if (strcmp(contender->name, name) == 0)
            return true;
    }
    return contender_require(name, contender, failure);
}

static bool start_trial(struct bench *bench, const struct stage *stage, struct runner *runner,
                        struct failure *failure) {
    struct trial *trial = &runner->trial;
    const struct cell *cell = &runner->item->cell;
    trial->stage = stage;
    trial->call = stage_call(stage, cell);
    trial->rows = workload_rows(bench->workload, cell, failure);
    if (!trial->rows)
        return false;
    if (cell->threads > 1)
        placement_move_aside(bench->placement);
    trial->state = trial->contender.open(&trial->contender, cell, failure);
    if (cell->threads > 1)
        placement_pin(bench->placement);
    return trial->state != NULL;
}

static size_t calls_per_rotation(const struct trial *trial) {
    return (trial->rows->count + trial->call.cell->batch - 1) / trial->call.cell->batch;
}

static void mark_wrong(struct measurement *item, const char *fault) {
    *item = (struct measurement){.cell = item->cell, .kind = item->kind, .outcome = OUTCOME_WRONG};
    snprintf(item->fault, sizeof item->fault, "%s", fault);
}

/* Checks every row, or as many as a slow cell has time for, and learns how long a step takes. */
static bool check_rows(struct runner *runner, struct checker *checker, struct effort effort) {
    struct trial *trial = &runner->trial;
    double steps[MAX_ROWS];
    double spent = 0;
    size_t count = 0;
    while (count < calls_per_rotation(trial) &&
           (count < FEWEST_CHECKED_CALLS || spent < effort.seconds / 2)) {
        spoil_answer(trial);
        double start = clock_seconds();
        double seconds = trial_step(trial);
        steps[count] = fmax(clock_seconds() - start, seconds);
        spent += count++ ? seconds : 0; /* the first call pays for page faults */
        struct ref_fault fault = {"the call failed"};
        enum answer answer = trial->failed ? ANSWER_WRONG : check_answer(checker, trial, &fault);
        if (answer == ANSWER_WRONG)
            mark_wrong(runner->item, fault.message);
        if (answer != ANSWER_RIGHT)
            return answer != ANSWER_OUT_OF_MEMORY;
    }
    runner->step_seconds = summarize((struct samples){steps, count}).median;
    return true;
}

static size_t calls_per_repetition(const struct runner *runner, struct effort effort) {
    double affordable = effort.seconds / (double)effort.repetitions / runner->step_seconds;
    size_t calls = (size_t)fmin(fmax(affordable, 1), MAX_CALLS);
    size_t rotation = calls_per_rotation(&runner->trial);
    if (calls >= rotation)
        return calls / rotation * rotation;
    return effort.all_rows ? rotation : calls;
}

static bool check_all(struct bench *bench, const struct stage *stage, struct effort effort,
                      struct runner *runners, size_t count, struct failure *failure) {
    struct checker checker = {0};
    bool ok = true;
    for (struct runner *runner = runners; ok && runner < runners + count; runner++) {
        struct contender *contender = &runner->trial.contender;
        struct measurement *item = runner->item;
        ok = may_go_on(bench, failure) &&
             find_contender(bench, item->cell.contender, contender, failure);
        item->kind = contender->kind;
        if (ok && !contender->supports(contender, &item->cell))
            item->outcome = OUTCOME_UNSUPPORTED;
        else if (ok)
            ok = start_trial(bench, stage, runner, failure) &&
                 (check_rows(runner, &checker, effort) || fail(failure, "out of memory"));
        if (ok && item->outcome == OUTCOME_PENDING)
            item->calls = calls_per_repetition(runner, effort);
    }
    checker_clear(&checker);
    return ok;
}

/* Brings the code and workspace back after the other contenders; too little to matter if slow. */
static void warm_up(void *subject) {
    struct runner *runner = subject;
    size_t next_row = runner->trial.next_row;
    size_t calls = runner->item->calls < 4 ? 0 : runner->item->calls / 16 + 1;
    runner->trial.next_row += runner->trial.rows->count / 2;
    while (calls--)
        trial_step(&runner->trial);
    runner->trial.next_row = next_row;
}

static double iterate(void *subject) {
    struct runner *runner = subject;
    double seconds = trial_step(&runner->trial) / (double)runner->item->cell.batch;
    runner->call_times[runner->call_count++ % MAX_SAMPLES] = seconds * 1e6;
    return seconds;
}

static void finish(const struct runner *runner) {
    struct measurement *item = runner->item;
    struct summary summary = summarize(samples_of(item));
    size_t calls = runner->call_count < MAX_SAMPLES ? runner->call_count : MAX_SAMPLES;
    item->outcome = OUTCOME_TIMED;
    item->median = summary.median;
    item->spread = summary.spread;
    item->tail = summarize((struct samples){runner->call_times, calls}).tail;
    if (runner->trial.failed)
        mark_wrong(item, "a call failed");
}

static bool time_all(const struct bench *bench, struct stage *stage, struct effort effort,
                     struct runner *runners, size_t count, struct failure *failure) {
    struct timed_loop *loops = calloc(count, sizeof *loops);
    if (!loops)
        return fail(failure, "out of memory");
    size_t timed = 0;
    for (struct runner *runner = runners; runner < runners + count; runner++) {
        runner->trial.next_row = 0;
        if (runner->item->outcome == OUTCOME_PENDING)
            loops[timed++] = (struct timed_loop){runner, runner->item->calls, 0};
    }
    bool ok = true;
    for (; ok && timed && stage->round < effort.repetitions; stage->round++) {
        ok = may_go_on(bench, failure) && (time_round(loops, timed, warm_up, iterate) ||
                                           fail(failure, "Google Benchmark did not run"));
        for (size_t index = 0; index < timed; index++) {
            struct measurement *item = ((struct runner *)loops[index].subject)->item;
            item->samples[item->sample_count++] = loops[index].mean_seconds * 1e6;
        }
    }
    for (size_t index = 0; ok && index < timed; index++)
        finish(loops[index].subject);
    free(loops);
    return ok;
}

bool measure_cells(struct bench *bench, struct effort effort, struct measurement *items,
                   size_t count, struct failure *failure) {
    if (count == 0)
        return true;
    if (effort.repetitions < 1 || effort.repetitions > MAX_REPETITIONS)
        return fail_usage(failure, "repetitions must be from 1 to %d", MAX_REPETITIONS);
    if (!bench->placement_reported)
        report_placement(bench);
    bench->placement_reported = true;
    struct runner *runners = calloc(count, sizeof *runners);
    if (!runners)
        return fail(failure, "out of memory");
    for (size_t index = 0; index < count; index++) {
        items[index] = (struct measurement){.cell = items[index].cell};
        runners[index].item = &items[index];
    }
    struct stage stage;
    bool ok = stage_open(&stage, &bench->machine, items, count, failure) &&
              check_all(bench, &stage, effort, runners, count, failure) &&
              time_all(bench, &stage, effort, runners, count, failure);
    for (size_t index = 0; index < count; index++)
        if (runners[index].trial.state)
            runners[index].trial.contender.close(runners[index].trial.state);
    stage_close(&stage);
    free(runners);
    workload_trim(bench->workload);
    return ok;
}
