/* How a row differs from the caller's logits, which are neither changed nor copied.
 *
 * The few tokens with a bias or a penalty are patches: their new logits are worked out once and
 * kept aside. Whoever reads a tile gets it with its patches and its part of the bitmask applied. */
#ifndef TKP_EDITS_H
#define TKP_EDITS_H

#include "kernels/tile.h"

/* The dtype of a row with edits. Its tiles read as float32. */
#define EDITED ((tkp_dtype)(TKP_BFLOAT16 + 1))

#define WORD_BITS ((size_t)32)
#define TILE_WORDS (TILE_SIZE / WORD_BITS)

/* Indexed by place in the tiles. Only `maxima` is set for every tile; the rest stay untouched where
 * there is no patch, so that a few patches cost a few cache lines. */
struct patches {
    float *maxima; /* for each tile: -inf without a patch, or else a logit that none exceeds */
    uint32_t *bits;
    float *logits;
    bool hold_nan;
};

struct row;

struct edits {
    tkp_dtype dtype; /* of the caller's logits */
    tkp_bitmask allowed;
    float allowed_share; /* a rough estimate */
    const tkp_params *params;
    struct patches patches;
    float
        patched_above; /* a token below this, both before and after its edits, may lack its patch */
    /* What these return is valid until the next call of either. */
    const float *(*read_tile)(const struct row *row, size_t tile);
    const float *(*read_line)(const struct row *row, size_t line);
    float *window; /* holds a tile */
};

static inline bool bit_is_set(const uint32_t *words, size_t bit) {
    return words[bit / WORD_BITS] >> bit % WORD_BITS & 1;
}

static inline bool is_allowed(tkp_bitmask allowed, size_t id) {
    return !allowed.words ||
           (id / WORD_BITS < allowed.count && bit_is_set((const uint32_t *)allowed.words, id));
}

static inline bool tile_has_patches(struct patches patches, size_t tile) {
    return patches.maxima[tile] > -INFINITY;
}

static inline bool is_patched(struct patches patches, size_t place) {
    return tile_has_patches(patches, place / TILE_SIZE) && bit_is_set(patches.bits, place);
}

/* Whether the tiles without a patch can be read where they lie. */
static inline bool has_only_patches(const struct edits *edits) {
    return edits->dtype == TKP_FLOAT32 && !edits->allowed.words;
}

/* The tokens that the penalties reach: none where those are off. */
static inline tkp_id_list penalised_prompt(const tkp_params *params) {
    return (float)params->repetition_penalty != immediate_float(1) ? params->prompt
                                                                   : (tkp_id_list){NULL, 0};
}

static inline bool counts_matter(const tkp_params *params) {
    return (float)params->frequency_penalty != 0 || (float)params->presence_penalty != 0;
}

static inline tkp_id_list penalised_history(const tkp_params *params) {
    bool is_on = (float)params->repetition_penalty != immediate_float(1) || counts_matter(params);
    return is_on ? params->history : (tkp_id_list){NULL, 0};
}

static inline size_t listed_for_patches(const tkp_params *params) {
    return params->logit_bias.count + penalised_prompt(params).count +
           penalised_history(params).count;
}

static inline bool penalties_only_lower(const tkp_params *params) {
    return params->repetition_penalty >= immediate_double(1) && params->frequency_penalty >= 0 &&
           params->presence_penalty >= 0;
}

/* `allowed` is the bitmask that counts, which need not be that of `params`. */
static inline bool has_edits(const tkp_params *params, tkp_bitmask allowed) {
    return allowed.words || listed_for_patches(params) > 0;
}

/* A quicker test, which does not work out whether the penalties are on. */
static inline bool may_have_edits(const tkp_params *params) {
    return (uintptr_t)params->allowed.words | params->logit_bias.count | params->prompt.count |
           params->history.count;
}

#endif
