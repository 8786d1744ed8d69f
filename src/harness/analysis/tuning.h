/* From the tuner's timings to a profile's rules, and how well those do on other rows. */
#ifndef HARNESS_TUNING_H
#define HARNESS_TUNING_H

#include "harness/analysis/steadiness.h"
#include "harness/analysis/thresholds.h"
#include "harness/util/failure.h"

/* A rule sees only the dtype, the vocabulary and k or p. So tasks that differ in these are pooled.
 */
#define UNSEEN_BY_RULES                                                                            \
    (AXIS_BIT(job) | AXIS_BIT(dist) | AXIS_BIT(p) | AXIS_BIT(temperature) | AXIS_BIT(history))

/* What a profile is tuned for. */
struct deployment {
    const char *model; /* a preset's name, or NULL */
    bool is_quick;
    struct values vocabs, dtypes;
    struct names rows; /* the distributions asked for; none for the usual ones */
    enum cache_state cache;
    /* What the rules cover: */
    struct range vocab_range;
    struct range ranges[2]; /* of k and of p, by tkp_slot */
    bool any_dtype;         /* the first dtype's rules also serve those that were not measured */
};

struct rules {
    LIST_OF(tkp_rule);
};

/* The profile at one value of k or p, on rows that it was not tuned on. */
struct rule_check {
    struct cell task; /* its vocabulary and dtype count */
    const struct axis *axis;
    double value;
    const struct line *chosen, *fastest; /* `own_isa` of each has the instruction set */
    double time, loss;
    enum verdict verdict;    /* of the chosen, against the fastest; a tie if it is the fastest */
    double loss_on_one_kind; /* on the job and kind of row that suit it least */
    /* These are NAN where that kernel was not timed. */
    double defaults_loss, gain_over_defaults, gain_over_llama;
};

/* All that `topkp tune` says. */
struct tuning {
    const struct results *results; /* has the wrong answers, whose kernels the rules leave out */
    struct deployment deployment;
    struct rules rules;
    struct crossings
        crossings; /* the thresholds, with their intervals; `below->cell` has the task */
    struct {
        LIST_OF(struct rule_check);
    } checks;
    /* Over the checks. A gain is a geometric mean, or NAN if no check has one. */
    double mean_loss, worst_loss, worst_loss_on_one_kind;
    double defaults_mean_loss, gain_over_defaults, gain_over_llama;
    size_t inconclusive; /* checks with that verdict */
    struct steadiness steadiness;
};

/* Fills in the rules and their crossings. A series gets rules of its own only if its neighbour's
 * would lose time. */
bool derive_rules(struct tuning *tuning, struct series_list all, struct failure *failure);

#endif
