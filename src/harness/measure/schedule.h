/* Measures a whole grid: rivals side by side, a group at a time. */
#ifndef HARNESS_SCHEDULE_H
#define HARNESS_SCHEDULE_H

#include "harness/measure/grid.h"

/* Puts cells on the same rows together, and among those the ones to be compared. */
void schedule_order(struct grid *grid);

/* A rough guess at the time that the pending cells of an ordered grid need. */
double schedule_seconds(const struct grid *grid, const struct machine *machine,
                        struct effort effort);

/* Called after each group; false ends the run. */
struct checkpoint {
    bool (*reached)(void *data, struct failure *failure);
    void *data;
};

/* Measures the pending cells of an ordered grid, showing progress. `checkpoint` may be NULL. */
bool schedule_run(struct bench *bench, struct effort effort, struct grid *grid,
                  const struct checkpoint *checkpoint, struct failure *failure);

/* Says on standard error which peers gave wrong answers, and fails if a kernel did. */
bool report_wrong_answers(const struct measurement *items, size_t count, struct failure *failure);

#endif
