/* The sampling parameters of a request, parsed and checked. */
#ifndef HARNESS_PARAMETERS_H
#define HARNESS_PARAMETERS_H

#include "harness/files/operations/request.h"

struct parameters {
    size_t count; /* entries in each array: 1 for all rows, or one for each */
    tkp_params *params;
    int64_t *k;       /* each entry's top_k again, as tkp_top_k takes it */
    double *uniforms; /* used if the request gave them; otherwise they come from `seed` */
    uint64_t seed;
    const char *longest_option; /* the one that set `count` */
};

/* Checks every row's values, so that none is refused once output has begun. Call
 * parameters_free() whether or not this succeeds. */
bool parameters_parse(struct parameters *parameters, const struct request *request,
                      tkp_context *context, struct failure *failure);

void parameters_free(struct parameters *parameters);

/* The library's error as a failure: one of usage if an argument or parameter was at fault. */
bool fail_with_error(struct failure *failure, const tkp_error *error);

#endif
