#include "harness/measure/repetition.h"

#include "harness/measure/answer.h"
#include "harness/measure/caches.h"
#include "harness/measure/placement.h"
#include "harness/measure/stopwatch.h"
#include "harness/measure/timer.h"
#include "harness/measure/worker.h"
#include "harness/util/quantiles.h"

#include <math.h>

enum { FEWEST_CHECKED_CALLS = 2, MOST_RETAKES = 3 };

/* A call this many times as slow as another on the same rows was disturbed. */
static const double disturbed = 1.3;

/* A contender at work on a cell. A slot is a call's place in the rotation, and so its rows. */
struct run {
    struct repetition *repetition;
    void *state;
    struct call call;
    size_t rotation, next_call;
    struct numbers times[MAX_ROWS]; /* by slot, of the calls that were not preempted */
    double least_preempted[MAX_ROWS];
    double started, cpu_at_start;
};

size_t calls_per_rotation(const struct cell *cell, const struct rows *rows) {
    return (rows->count + (size_t)cell->batch - 1) / (size_t)cell->batch;
}

static bool has_failed(const struct run *run) { return run->repetition->fault[0] != '\0'; }

static void set_fault(const struct run *run, const char *fault) {
    if (fault && !has_failed(run))
        g_strlcpy(run->repetition->fault, fault, sizeof run->repetition->fault);
}

/* The library's own calls may be long by right, as when they sort a large batch. */
static void enter_contender(const struct run *run) {
    watch_for_hang(run->repetition->contender->kind == CONTENDER_PLUGIN);
}

static void open_run(struct run *run) {
    struct repetition *repetition = run->repetition;
    struct failure failure;
    repetition->has_begun = true;
    run->rotation = calls_per_rotation(repetition->cell, repetition->rows);
    call_open(&run->call, repetition->cell, repetition->rows);
    if (repetition->cell->threads > 1)
        move_aside();
    enter_contender(run);
    run->state = repetition->contender->open(repetition->contender, repetition->cell, &failure);
    watch_for_hang(false);
    if (repetition->cell->threads > 1)
        move_back();
    set_fault(run, run->state ? NULL : failure.message);
}

static void close_run(struct run *run) {
    enter_contender(run);
    if (run->state)
        run->repetition->contender->close(run->state);
    watch_for_hang(false);
    call_close(&run->call);
    run->repetition->has_ended = true;
}

/* Puts the rows of the call with this number in place, leaves the caches as asked, and times it. */
static struct timing step(struct run *run, size_t number, enum cache_state cache) {
    const struct contender *contender = run->repetition->contender;
    struct call *call = &run->call;
    call_choose_rows(call, number / run->rotation * call->rows->count +
                               number % run->rotation * call->batch.rows);
    if (cache == CACHE_ENGINE)
        flush_caches();
    call_write_rows(call);
    enter_contender(run);
    if (contender->prepare)
        contender->prepare(run->state, call);
    if (cache == CACHE_COLD)
        flush_caches();
    struct timing timing = time_call(contender, run->state, call);
    watch_for_hang(false);
    set_fault(run, timing.succeeded ? NULL : "the call failed");
    return timing;
}

void check_cell(struct repetition *repetition) {
    struct run run = {.repetition = repetition};
    open_run(&run);
    double spent = 0;
    struct numbers steps = {0};
    while (!has_failed(&run) && (steps.count < FEWEST_CHECKED_CALLS ||
                                 (steps.count < run.rotation && spent < repetition->seconds))) {
        spoil_answer(&run.call);
        double start = cpu_seconds();
        struct timing timing = step(&run, steps.count, CACHE_WARM);
        double seconds = fmax(cpu_seconds() - start, timing.was_preempted ? 0 : timing.seconds);
        spent += steps.count ? seconds : 0; /* the first call pays for page faults */
        APPEND(steps, seconds);
        if (!has_failed(&run))
            set_fault(&run, find_fault(repetition->contender, run.state, &run.call));
    }
    if (!has_failed(&run))
        repetition->step_seconds =
            quantile((struct numbers){steps.items + 1, steps.count - 1, 0}, 0.5);
    close_run(&run);
}

/* Warms the contender up, since a fresh process has touched none of its code or memory. */
static void begin(void *subject) {
    struct run *run = subject;
    open_run(run);
    run->next_call = run->repetition->first_call;
    double until = cpu_seconds() + run->repetition->seconds / 2;
    for (size_t i = 1; !has_failed(run) && i <= MAX(run->rotation, 2); i++) {
        /* Ends as far as can be from where the timing starts, for the branch predictor's sake. */
        step(run, run->next_call + (i + run->rotation / 2) % run->rotation, CACHE_WARM);
        if (cpu_seconds() > until)
            break;
    }
    run->started = clock_seconds();
    run->cpu_at_start = cpu_seconds();
}

static double take_call(struct run *run, size_t number) {
    struct repetition *repetition = run->repetition;
    if (has_failed(run))
        return 0;
    struct timing timing = step(run, number, repetition->cell->cache);
    double time = timing.seconds * 1e6 / (double)repetition->cell->batch;
    size_t slot = number % run->rotation;
    repetition->interference.calls++;
    repetition->interference.preempted_calls += timing.was_preempted;
    if (timing.was_preempted) {
        double *least = &run->least_preempted[slot];
        *least = *least > 0 ? fmin(*least, time) : time;
    } else {
        APPEND(run->times[slot], time);
        repetition->call_times[repetition->call_count++ % KEPT_CALLS] = time;
    }
    return timing.seconds;
}

static double iterate(void *subject) {
    struct run *run = subject;
    return take_call(run, run->next_call++);
}

/* The mean of a slot's calls, without the disturbed ones; 0 if it was not visited. */
static double time_of_slot(const struct run *run, size_t slot) {
    struct numbers times = run->times[slot];
    if (times.count == 0)
        return run->least_preempted[slot];
    double typical = quantile(times, times.count > 2 ? 0.5 : 0);
    double sum = 0;
    size_t count = 0;
    for (; count < times.count && times.items[count] <= disturbed * typical; count++)
        sum += times.items[count];
    return sum / (double)count;
}

static struct numbers times_of_slots(const struct run *run) {
    struct numbers times = {0};
    for (size_t slot = 0; slot < run->rotation; slot++)
        if (time_of_slot(run, slot) > 0)
            APPEND(times, time_of_slot(run, slot));
    return times;
}

/* Rows whose calls were all preempted are taken again. So are rows that were slow in their only
 * call, since a row that is really slow will be slow again. */
static void retake_doubtful_slots(struct run *run) {
    for (int attempt = 0; attempt < MOST_RETAKES && !has_failed(run); attempt++) {
        double typical = quantile(times_of_slots(run), 0.5);
        for (size_t slot = 0; slot < run->rotation; slot++) {
            size_t count = run->times[slot].count;
            if (count == 0 ? run->least_preempted[slot] > 0
                           : count == 1 && time_of_slot(run, slot) > disturbed * typical)
                take_call(run, slot);
        }
    }
}

/* Every row counts alike, however often it was timed. */
static void end(void *subject) {
    struct run *run = subject;
    struct repetition *repetition = run->repetition;
    retake_doubtful_slots(run);
    struct numbers times = times_of_slots(run);
    FOR_EACH (time, times)
        repetition->time += *time / (double)times.count;
    if (repetition->cell->threads == 1) {
        double seconds = clock_seconds() - run->started;
        repetition->interference.seconds = seconds;
        repetition->interference.lost_seconds =
            fmax(seconds - (cpu_seconds() - run->cpu_at_start), 0);
    }
    close_run(run);
}

void take_repetitions(struct repetition *const *repetitions, size_t count) {
    struct timed_loop *loops = NEW(struct timed_loop, count);
    for (size_t i = 0; i < count; i++) {
        struct run *run = NEW(struct run, 1);
        run->repetition = repetitions[i];
        loops[i] = (struct timed_loop){run, repetitions[i]->calls};
    }
    run_loops(loops, count, (struct loop_steps){begin, iterate, end});
}
