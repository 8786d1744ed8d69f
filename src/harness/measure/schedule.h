/* The one measuring call. Cells are checked first. Then each round is a fresh process, in which
 * every cell takes one repetition, and those that will be compared take theirs one after another.
 */
#ifndef HARNESS_SCHEDULE_H
#define HARNESS_SCHEDULE_H

#include "harness/model/results.h"
#include "harness/util/failure.h"

struct effort {
    size_t repetitions;
    /* The time for one repetition. It goes through the rows a whole number of times; a cell too
     * slow for that takes the next few rows in each. */
    double seconds;
    bool all_rows; /* every repetition visits every row, however long that takes */
    bool new_rows; /* each round generates its own, so that intervals count their variation too */
};

/* The results that are being measured. */
struct bench {
    struct results *results;
    /* Optional: called whenever some cells have been finished. False ends the measuring. */
    bool (*checkpoint)(struct bench *bench, struct failure *failure);
    void *data;
    bool has_begun;
};

/* The cell's measurement, added as pending if it is new, with its contender and rows described. */
struct measurement *enter_cell(struct results *results, const struct cell *cell);

/* Adds the effort's repetitions to each of the cells, which are entered if need be. A wrong answer,
 * a crash or a hang becomes that cell's fault, and is no failure. */
bool measure_cells(struct bench *bench, struct cells cells, struct effort effort,
                   struct range progress, struct failure *failure);

/* How long that should take: a rough guess for cells that have no times yet. */
double expected_seconds(const struct results *results, struct cells cells, struct effort effort);

#endif
