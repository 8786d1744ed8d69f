/* Checks a contender's answer against the float64 reference. */
#ifndef HARNESS_ANSWER_H
#define HARNESS_ANSWER_H

#include "harness/measure/stage.h"

/* Keeps what the reference expects of each row, for the next contender at the same task.
 * Start it zeroed. */
struct checker {
    struct cell task;
    enum contender_kind kind;
    struct ref_expectation expected[MAX_ROWS];
};

enum answer { ANSWER_RIGHT, ANSWER_WRONG, ANSWER_OUT_OF_MEMORY };

/* Overwrites the room for the answer, so that no contender passes on another's. */
void spoil_answer(const struct trial *trial);

/* Judges the trial's last step. */
enum answer check_answer(struct checker *checker, struct trial *trial, struct ref_fault *fault);

void checker_clear(struct checker *checker);

#endif
