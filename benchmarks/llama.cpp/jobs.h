/* The requests that the decode loop serves. */
#ifndef BENCHMARK_JOBS_H
#define BENCHMARK_JOBS_H

#include "engine.h"

#include <topkp_llama.h>

struct job {
    const char *name;  /* for --job */
    const char *title; /* for the table */
    int32_t top_k;
    double top_p, min_p, temperature;
    size_t biases;
    int32_t penalty_last_n;
    double allowed_share; /* of the vocabulary, by a bitmask; 0 for no bitmask */
    int32_t n_probs;
    bool post_sampling_probs;
};

/* Ends with a job that has no name. */
extern const struct job jobs[];

/* The job's parameters, with lists that fit the engine's vocabulary and text. */
tkp_params job_params(const struct job *job, const struct engine *engine);

void free_job_params(const tkp_params *params);

/* Whether the job draws from the logits as they came. */
bool job_has_no_edits(const struct job *job);

#endif
