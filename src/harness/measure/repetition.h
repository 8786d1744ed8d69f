/* What a worker does with one cell: it checks the answer, or takes one repetition. */
#ifndef HARNESS_REPETITION_H
#define HARNESS_REPETITION_H

#include "harness/data/workload.h"
#include "harness/measure/contender.h"

enum { KEPT_CALLS = 128 };

/* It lies in memory that the worker shares with the main process. */
struct repetition {
    const struct cell *cell;
    const struct contender *contender;
    struct rows *rows;
    double seconds; /* about how long it may take */
    size_t calls;
    size_t first_call; /* so that a slow cell's repetitions take different rows */

    /* The worker fills in the rest. */
    bool has_begun, has_ended;
    char fault[300];     /* empty if there is none */
    double step_seconds; /* of a check: one warm call, with writing its rows */
    double time;         /* of a repetition, in microseconds a row */
    double call_times[KEPT_CALLS];
    size_t call_count; /* past KEPT_CALLS, the newest have replaced the oldest */
    struct interference interference;
};

/* The calls that go through all the rows once. */
size_t calls_per_rotation(const struct cell *cell, const struct rows *rows);

/* Checks every row, or as many as a slow cell has time for, but never fewer than two calls. */
void check_cell(struct repetition *repetition);

/* Takes the repetitions in random order. */
void take_repetitions(struct repetition *const *repetitions, size_t count);

#endif
