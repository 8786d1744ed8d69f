/* Two sweeps, or two builds of the library, cell by cell. */
#ifndef HARNESS_COMPARISON_H
#define HARNESS_COMPARISON_H

#include "harness/analysis/statistics.h"
#include "harness/analysis/steadiness.h"
#include "harness/util/failure.h"

/* How a time changed. Only the library's kernels can regress. */
struct change {
    struct estimate ratio; /* after over before */
    enum verdict verdict;  /* of after, against before */
    bool is_regression;    /* wrong now, or surely slower by more than the tolerance */
    bool is_unseen;        /* no sure regression, but the interval could hide a serious one */
};

struct cell_change {
    const struct measurement *before, *after;
    struct change change; /* if either is wrong, only `is_regression` counts */
};

static inline bool both_timed(const struct cell_change *cell) {
    return is_timed(cell->before) && is_timed(cell->after);
}

/* A change too small to show in any one cell shows in a contender's median cell. */
struct contender_change {
    const char *contender;
    size_t cells;
    struct change change;
};

struct comparison {
    const struct results *before, *after;
    bool is_interleaved; /* two builds that took turns in one run */
    /* How far code that is the same on both sides moved, as a fraction. It widens every interval.
     */
    double noise;
    struct {
        LIST_OF(struct cell_change);
    } cells;
    struct {
        LIST_OF(struct contender_change);
    } contenders;
    size_t verdicts[VERDICT_INCONCLUSIVE + 1]; /* how many cells got each */
    size_t regressions, unseen;                /* among cells and contenders */
    size_t unpaired;                           /* cells on only one side */
    size_t missing;            /* of those, the library's cells that only the first side has */
    struct names changed_rows; /* distributions left unpaired, since their files differ */
    struct steadiness steadiness[2];
};

/* `tolerance` is a fraction. */
struct comparison compare_sweeps(const struct results *before, const struct results *after,
                                 double tolerance);

/* For results in which each cell was timed under both of these values of the `library` axis. */
struct comparison compare_libraries(const struct results *results, const char *before,
                                    const char *after, double tolerance);

/* Adds the samples of another run of the same sweep. A cell that either got wrong is wrong. */
bool add_run(struct results *runs, const struct results *another, struct failure *failure);

#endif
