/* Puts every operation to every kernel and instruction set. The first answer must satisfy the
 * reference and all others must equal it. Rows, outputs and a workspace of exactly the stated size
 * lie against guard pages. `topkp check`, the tests and the fuzzer all run this. */
#ifndef REFERENCE_CHECKER_H
#define REFERENCE_CHECKER_H

#include "reference/check/operations.h"
#include "reference/check/requests.h"

struct entrant {
    const char *kernel, *isa;
    unsigned rarity[2]; /* by slot: on long rows, a slow entrant is asked once in this many times */
    size_t answers, faults;
    char first_fault[1280]; /* what was wrong, on which case, with which arguments */
};

struct checker {
    struct entrant *entrants;
    size_t entrant_count;
    bool ask_everyone; /* ignore `rarity` */
    size_t rows;
    bool keeps_digest;
    uint64_t digest;         /* of every argument, kept set and drawn token of checker_ask() */
    uint64_t request_digest; /* the same for checker_request(), with its log-probabilities */

    /* The case in hand. */
    char row_text[256], question_text[640];
    struct rng rng;
    tkp_options options;
    struct ref_row row;
    struct guarded input, workspace;
    struct edit_arrays edit_arrays;
    uint64_t *digest_in_use;
    struct answer answers[2];
    bool primitives_due; /* softmax and cumsum take no settings, so once a row is enough */
};

/* Enters every kernel on every instruction set, or only those named, and "auto" to compare with.
 * Here and below, false means that memory ran out: wrong answers are recorded in the entrants. */
bool checker_open(struct checker *checker, const char *kernel, const char *isa);
void checker_close(struct checker *checker);

/* Takes up a row that the caller made, and describes in `row_text`. */
bool checker_set_row(struct checker *checker, const void *logits, tkp_dtype dtype, size_t vocab,
                     uint64_t seed);

/* Asks about that row. With `seek_edge`, move_to_edge() may first change the settings. */
bool checker_ask(struct checker *checker, struct settings settings, bool seek_edge);

/* Asks about that row with these settings' edits and log-probabilities. The answers must also be
 * exactly the library's own for the edited float32 row. */
bool checker_request(struct checker *checker, struct settings settings, bool seek_edge);

/* Whether the kernel was built for this instruction set, in either slot. */
bool kernel_has_code(const char *kernel, const char *isa);

/* The first entrant that gave a wrong answer, or NULL. */
const struct entrant *checker_culprit(const struct checker *checker);

/* From now on, a crash inside the library names its case on standard error. */
void checker_report_crashes(void);

#endif
