/* An operation on a file, as the command line asked for it. Text is NULL where not given. */
#ifndef HARNESS_OPERATION_H
#define HARNESS_OPERATION_H

#include "core/parameters.h"
#include "harness/data/logits.h"

enum operation_kind { OPERATION_TOP_K, OPERATION_APPLY, OPERATION_SAMPLE };

/* One of the library's parameters. Its type says which member is in use. */
struct given_parameter {
    const char *values; /* one, or one for each row with commas between */
    const char **lists; /* one for each time that the option was given, then NULL */
    int is_set;         /* a flag */
};

struct operation {
    enum operation_kind kind;
    const char *path;
    struct logits_hints hints;
    struct given_parameter parameters[TKP_PARAMETER_COUNT]; /* as in tkp_parameters */
    /* These four are like `values` above. */
    const char *listed; /* top-k's k, or how many tokens' log-probabilities sample gives */
    const char *uniform, *seed, *step;
    const char *logprobs_of;
    const char *kernel, *isa, *profile;
    int threads;
    const char *out;
    bool json;
};

/* Such as "--top-k". */
const char *parameter_option(const struct tkp_parameter *parameter);

/* Bad rows are named on standard error; the other rows complete, and then the call fails. */
bool operate(const struct operation *operation, struct failure *failure);

#endif
