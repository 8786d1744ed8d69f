/* An operation on a file, as the command line asked for it. Text is NULL where not given. */
#ifndef HARNESS_REQUEST_H
#define HARNESS_REQUEST_H

#include "harness/files/logits.h"

enum operation { OPERATION_TOP_K, OPERATION_APPLY, OPERATION_SAMPLE };

struct request {
    enum operation operation;
    const char *path;
    struct logits_hints hints;
    /* Each is one value, or one for each row with commas between. */
    char *top_k, *top_p, *min_p, *temperature, *min_keep, *ties, *uniform;
    int temperature_last;
    char *seed;
    char *kernel, *isa, *profile;
    int threads;
    char *out;
    bool json;
};

/* Bad rows are named on standard error; the other rows complete, and then the call fails. */
bool operate(const struct request *request, struct failure *failure);

#endif
