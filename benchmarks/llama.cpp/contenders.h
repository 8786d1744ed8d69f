/* What the decode loop times: a job, done by one of several routes. */
#ifndef BENCHMARK_CONTENDERS_H
#define BENCHMARK_CONTENDERS_H

#include "jobs.h"
#include "read.h"

#define THEIR_ROUTE "llama.cpp"
#define SAMPLER_ROUTE "sampler"
#define RAW_ROUTE "raw"

/* The function that a shared object given as a route may export in place of libtopkp's. */
typedef int32_t row_sampler(const float *logits, size_t vocab, const tkp_params *params,
                            double uniform);

struct contender {
    /* The timed call. Returns the token, or LLAMA_TOKEN_NULL on failure. */
    llama_token (*sample)(struct contender *self, const struct step *step);
    /* Each route sets only what its call needs. */
    struct llama_sampler *sampler;
    row_reader *read;
    row_sampler *sample_row;
    __typeof__(tkp_sample) *library_sample;
    __typeof__(tkp_context_destroy) *library_destroy;
    tkp_context *context;
    double uniform;
    tkp_params params;

    const struct job *job; /* NULL for the bare read */
    const char *route;
};

/* llama.cpp's library has no bitmask and no n_probs; its server adds them. */
bool route_can_do(const char *route, const struct job *job);

/* `isa` is a name from tkp_isa_name(). */
struct contender open_bare_read(const char *isa);

/* `route` is one of the three above, or the path of a shared object; `isa` may be NULL. Exits with
 * a message on failure. */
struct contender open_contender(const struct job *job, const char *route, const char *isa,
                                const struct engine *engine);

/* Does what an engine would have done just before the call, none of which is sampling. */
void prepare_contender(struct contender *contender, size_t index);

void close_contender(struct contender *contender);

#endif
