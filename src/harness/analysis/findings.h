/* All that a report says about one sweep. */
#ifndef HARNESS_FINDINGS_H
#define HARNESS_FINDINGS_H

#include "harness/analysis/reproduction.h"

/* A contender set beside the winner. */
struct rival {
    const struct line *line; /* NULL if there is none */
    struct estimate ratio;   /* its time over the winner's */
    enum verdict verdict;    /* of it, against the winner */
};

/* Kernels and plug-ins can win. So can "auto", where no other kernel was timed. */
struct winner {
    double value; /* k or p */
    const struct line *line;
    struct estimate time;
    double over_limit; /* NAN if it is not known */
    double auto_loss;  /* to the fastest kernel, since no rule can choose a plug-in; NAN likewise */
    struct rival runner_up, automatic, heap, best_peer;
};

struct series_findings {
    struct series series;
    const struct measurement *limit; /* NULL unless it was timed */
    struct {
        LIST_OF(struct winner);
    } winners;
    const struct winner *everyday;    /* the nearest to the job's usual k or p; NULL of none */
    struct division division;         /* what to use where; empty if "auto" had no competitor */
    struct crossings crossings;       /* between its stretches */
    struct crossings llama_crossings; /* of a heap and a bucket sort, unless among those */
    /* A sweep runs a few series along all of k or p, and many others at a few values. The former,
     * which have over half as many as the longest, carry the advice. */
    bool is_main;
};

/* The main series that differ only in their vocabulary. */
struct winner_grid {
    LIST_OF(const struct series_findings *);
};

struct findings {
    const struct results *results;
    struct {
        LIST_OF(struct series_findings);
    } series;
    struct {
        LIST_OF(struct winner_grid *);
    } grids;
    const struct loss *auto_loss; /* over the main series, without `worst_at`; NULL if not timed */
    size_t races, inconclusive;   /* winners with a runner-up; those with that verdict */
    struct published_check published;
    struct best_settings best_settings;
    struct study study; /* of results that `topkp crossover --out` saved */
    struct steadiness steadiness;
    GHashTable *by_task; /* private */
};

/* Each series with only those that can win. */
struct series_list competing_series(const struct results *results);

struct findings find_findings(const struct results *results);

/* The same task as a series from another machine; NULL if there is none. Each machine's best
 * instruction set counts as the same. */
const struct series_findings *find_counterpart(const struct findings *findings,
                                               const struct series *series,
                                               const struct machine *machine);

/* NULL if there is none, or if `found` is NULL. */
const struct winner *winner_at(const struct series_findings *found, double value);

#endif
