/* The arguments of one round of operations on a row, chosen to sit on boundaries. */
#ifndef REFERENCE_SETTINGS_H
#define REFERENCE_SETTINGS_H

#include "reference/check/rng.h"

#include <topkp.h>

struct settings {
    tkp_params params;
    double uniform;
    int64_t k;          /* of the top_k operation */
    size_t list_width;  /* of the candidates operation */
    bool in_place;      /* apply, and float32 softmax and cumsum */
    bool omit_optional; /* top_k's values and candidates' draw */
    tkp_logprobs_of logprobs_of;
    size_t logprobs_width;
    int32_t logprobs_wanted; /* used unless omit_optional */
};

struct settings make_settings(struct rng *rng, size_t vocab, size_t unmasked);

/* Sets the members that make_settings() leaves at 0. */
void choose_logprobs(struct rng *rng, size_t vocab, struct settings *settings);

/* Often moves top_p, min_p or the uniform to one of the two neighbouring doubles between which the
 * library's answer for this row flips. An approximation anywhere shows there first. */
void move_to_edge(struct rng *rng, tkp_context *context, const tkp_batch *row,
                  struct settings *settings);

#endif
