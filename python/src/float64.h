/* float64 logits, through a library that reads float32.
 *
 * Rounding alone would go wrong in two ways. Large logits would lose the differences that set their
 * mass, so the row's maximum is subtracted first. Close logits would tie, so wherever a tie decides
 * a cut or a place in a list, the float64 values settle it. */
#ifndef BINDING_FLOAT64_H
#define BINDING_FLOAT64_H

#include "call.h"

struct float64_row {
    tkp_context *context;
    size_t vocab;
    const double *logits;

    /* Set by narrow_row. */
    float *narrow;
    tkp_params params;    /* keep the same tokens of `narrow` as the caller's would of `logits` */
    bool ranks_as_narrow; /* so that `narrow` holds the values themselves */

    /* Each has room for the vocabulary. */
    float *values;
    int32_t *ids;
    struct tied_token *tied;
};

struct float64_row *new_float64_row(struct call *call);

/* Fills in `narrow` for sums, which need the values themselves and no order. */
void round_row(struct float64_row *row);

/* Fills in `narrow` and `params` for logits. The caller's `params` may be NULL. A row with edits is
 * just rounded, since edits are defined in float32. */
tkp_status narrow_row(struct float64_row *row, const tkp_params *params, tkp_error *error);

/* The order of equal logits in a kept set. */
static inline tkp_ties rank_ties(const tkp_params *params) {
    return params->temperature == 0 ? TKP_TIES_EXACT : params->ties;
}

/* Corrects a list of the best ids that the library made from `narrow`. The first -1 ends it. */
tkp_status rerank(struct float64_row *row, tkp_ties ties, int32_t *ids, size_t width,
                  tkp_error *error);

/* Writes the float64 values of the listed tokens, and -inf for the padding. */
void gather_logits(const struct float64_row *row, const int32_t *ids, size_t width, double *out);

/* Writes the float64 counterpart of what tkp_apply made of `narrow`. `out` may be the logits. */
void widen_kept(const struct float64_row *row, const float *kept, double *out);

#endif
