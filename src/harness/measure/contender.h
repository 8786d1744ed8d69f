/* Whatever can be timed: a kernel of the library, a peer, or a bare pass over the row. */
#ifndef HARNESS_CONTENDER_H
#define HARNESS_CONTENDER_H

#include "harness/support/failure.h"
#include "harness/workload/cell.h"

/* One call's input, and the room for its answer. */
struct call {
    const struct cell *cell;
    tkp_batch batch; /* contiguous rows */
    tkp_params params;
    const double *uniforms; /* one a row */
    size_t width;           /* k clamped to the vocabulary, or the vocabulary if top-k is off */
    int32_t *ids;           /* top-k: [rows][width]; a draw: one token a row */
    void *out;              /* top-k: the logits of `ids`; else [rows][vocab], where a job has it */
    size_t kept;            /* a peer's draw: the size of the set that it drew from */
};

struct contender {
    const char *name;
    const char *summary;
    enum contender_kind kind;
    bool (*supports)(const struct contender *self, const struct cell *cell);
    /* The state for the calls below; NULL on failure. */
    void *(*open)(const struct contender *self, const struct cell *cell, struct failure *failure);
    void (*prepare)(void *state, const struct call *call); /* optional; before the clock starts */
    bool (*run)(void *state, struct call *call);           /* the timed part */
    void (*collect)(void *state, struct call *call); /* optional; copies the answer for checking */
    void (*close)(void *state);
    const tkp_rule *rules; /* see contender_with_rules() */
    size_t rule_count;
    const struct peer *peer; /* of a peer */
};

/* "auto", the kernels, the peers of this build, then the limits. False past the last. */
bool contender_at(size_t index, struct contender *contender);
bool contender_find(const char *name, struct contender *contender);

/* Like contender_find(), but wrong usage, with the reason, if there is none. */
bool contender_require(const char *name, struct contender *contender, struct failure *failure);

/* Whether the cell's contender exists and has code for it. An empty slot is never timed. */
bool cell_is_supported(const struct cell *cell);

/* The library's "auto" under these rules, to add to a bench's `extras`. The cell's instruction set
 * overrides the rules'; "auto" there leaves it to them. */
struct contender contender_with_rules(const char *name, const tkp_rule *rules, size_t rule_count);

#endif
