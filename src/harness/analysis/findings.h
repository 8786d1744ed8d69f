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
    struct rival runner_up, automatic, heap, best_peer;
};

struct series_findings {
    struct series series;
    const struct measurement *limit; /* NULL unless it was timed */
    struct {
        LIST_OF(struct winner);
    } winners;
    struct division division;         /* what to use where; empty if "auto" had no competitor */
    struct crossings crossings;       /* between its stretches */
    struct crossings llama_crossings; /* of a heap and a bucket sort, unless among those */
    /* A sweep runs a few series along all of k or p, and many others at a few values. The former,
     * which have over half as many as the longest, carry the advice. */
    bool is_main;
};

struct findings {
    const struct results *results;
    struct {
        LIST_OF(struct series_findings);
    } series;
    const struct loss *auto_loss; /* over the main series, without `worst_at`; NULL if not timed */
    size_t races, inconclusive;   /* winners with a runner-up; those with that verdict */
    struct published_check published;
    struct best_settings best_settings;
    struct study study; /* of results that `topkp crossover --out` saved */
    struct steadiness steadiness;
};

/* Each series with only those that can win. */
struct series_list competing_series(const struct results *results);

struct findings find_findings(const struct results *results);

#endif
