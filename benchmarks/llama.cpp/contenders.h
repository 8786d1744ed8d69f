/* What the decode loop times: a job, done by one of several routes. */
#ifndef BENCHMARK_CONTENDERS_H
#define BENCHMARK_CONTENDERS_H

#include "read.h"

#include <topkp_llama.h>

struct job {
    const char *name;  /* for --job */
    const char *title; /* for the table */
    int32_t top_k;
    double top_p, min_p, temperature;
};

/* Ends with a job that has no name. */
extern const struct job jobs[];

/* What the model's last pass has left. */
struct step {
    struct llama_context *context;
    const float *logits;
    size_t vocab;
};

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
    tkp_params params;
    double uniform;

    const struct job *job; /* NULL for the bare read */
    const char *route;
};

/* `isa` is a name from tkp_isa_name(). Each of these exits with a message on failure. */
struct contender open_bare_read(const char *isa);

/* `route` is "llama.cpp", "sampler", "raw", or the path of a shared object. */
struct contender open_contender(const struct job *job, const char *route, const char *isa);

void close_contender(struct contender *contender);

#endif
