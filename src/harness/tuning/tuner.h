/* Finds the rules for a deployment, then checks them on rows and values that it did not use. */
#ifndef HARNESS_TUNER_H
#define HARNESS_TUNER_H

#include "harness/measure/progress.h"
#include "harness/support/dtypes.h"
#include "harness/tuning/race.h"

struct tuner {
    const struct deployment *deployment;
    struct track track;
    struct progress progress;
    double work, work_done; /* in logits of the sheets and checks */
    size_t sheet_count;
    struct sheet *sheets;
    struct mix mix;
    struct heat heats[MAX_SHEET_POINTS];
    struct rule_list rules;
    json_t *checks; /* see check_rules() */
};

/* NULL on failure. A kernel that gives a wrong answer is no failure: it is left out of the rules,
 * and listed in the track's faults. */
struct tuner *tune(struct bench *bench, const struct deployment *deployment,
                   struct failure *failure);
void tuner_free(struct tuner *tuner);

/* Adds an object to `checks` for each value tried: see describe_check(). */
bool check_rules(struct tuner *tuner, struct failure *failure);

/* The measured sheet most like `key`, or NULL if its slot has none. */
const struct sheet *nearest_sheet(const struct tuner *tuner, struct sheet_key key);

void tuner_advance(struct tuner *tuner, size_t vocab);

#endif
