/* Seeded edits for a row, aimed at its best tokens and at the ends of tiles and words. */
#ifndef REFERENCE_REQUESTS_H
#define REFERENCE_REQUESTS_H

#include "reference/check/guard.h"
#include "reference/check/rng.h"
#include "reference/reference.h"

/* What the edits point to. Start from all zeros. */
struct edit_arrays {
    struct guarded bias_ids, bias_values, prompt, history, allowed;
};

/* Sets the edits of `params`; now and then there are none. False if memory runs out. */
bool make_edits_for(struct rng *rng, const struct ref_row *row, struct edit_arrays *arrays,
                    tkp_params *params);

void edit_arrays_free(struct edit_arrays *arrays);

#endif
