/* Every operation of topkp.h on one row, in one shape, with the judge of its answer. */
#ifndef REFERENCE_OPERATIONS_H
#define REFERENCE_OPERATIONS_H

#include "reference/check/guard.h"
#include "reference/check/settings.h"
#include "reference/reference.h"

struct question {
    tkp_batch batch;
    struct settings settings;
    const struct ref_row *raw;
    struct ref_expectation expected; /* of the row after its edits */
    int32_t token;                   /* what an earlier operation drew, or -1 */
};

/* `facts` and `exact` must be the same for every kernel; `rough` need only satisfy the judge. */
struct answer {
    struct {
        tkp_status status;
        int32_t token, count, kept;
    } facts;
    struct guarded exact, rough;
};

struct answer_sizes {
    size_t exact, rough;
};

enum kernel_use { USES_TOP_K_SLOT, USES_SLOT_OF_PARAMS, USES_NO_KERNEL };

struct operation {
    const char *name;
    enum kernel_use use;
    struct answer_sizes (*sizes)(const struct question *question);
    tkp_status (*run)(tkp_context *context, const struct question *question, struct answer *answer);
    bool (*judge)(const struct question *question, const struct answer *answer,
                  struct ref_fault *fault);
    tkp_status (*status)(const struct question *question); /* the right one */
};

/* Candidates comes first: it tells the kept count and the token that the others must match. */
extern const struct operation *const plain_operations[];

/* Those that take edits, and the one that gives log-probabilities. Both lists end with NULL. */
extern const struct operation *const request_operations[];

#endif
