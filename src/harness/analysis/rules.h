/* From the tuner's timings to a profile's rules. */
#ifndef HARNESS_RULES_H
#define HARNESS_RULES_H

#include "harness/analysis/leaders.h"
#include "harness/support/failure.h"

enum { MAX_CANDIDATES = 64, MAX_SHEET_POINTS = 96 };

/* A kernel under an instruction set. */
struct candidate {
    const char *kernel, *isa;
};

/* What a rule can tell about a row, besides its k or p. */
struct sheet_key {
    tkp_slot slot;
    tkp_dtype dtype;
    size_t vocab;
};

/* The candidates' times along k or p. */
struct sheet {
    struct sheet_key key;
    size_t count;
    double values[MAX_SHEET_POINTS];
    double times[MAX_SHEET_POINTS][MAX_CANDIDATES]; /* INFINITY where not timed */
};

struct timetable sheet_timetable(const struct sheet *sheet);

/* Keeps the values rising. The sheet has room, and lacks `value`. */
void sheet_insert(struct sheet *sheet, double value, const double times[MAX_CANDIDATES]);

/* What the rules are to cover. */
struct coverage {
    size_t vocab_min, vocab_max;
    double low[2], high[2]; /* of k and of p, by slot */
    bool any_dtype;         /* the first dtype's rules also serve those that were not measured */
};

struct rule_list {
    tkp_rule rules[TKP_MAX_RULES];
    size_t count;
};

/* `sheets` are in order of slot, dtype and vocabulary, and each dtype has the same vocabularies.
 * A sheet gets rules of its own only if its neighbour's would lose time. */
bool derive_rules(const struct sheet *sheets, size_t count, const struct candidate *candidates,
                  const struct coverage *coverage, struct rule_list *list, struct failure *failure);

#endif
