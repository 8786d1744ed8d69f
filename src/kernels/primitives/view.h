/* How the longest loops read a tile. Like tile_at(), except that a float32 row's bitmask is applied
 * in registers, which takes half the time of a copy in the window. */
#ifndef TKP_VIEW_H
#define TKP_VIEW_H

#include "kernels/primitives/primitives.h"

/* Stands for EDITED where the row is such a one. */
#define MASKED ((tkp_dtype)(EDITED + 1))

#define WITH_VIEW(row, function, ...)                                                              \
    (needs_mask_in_view(row) ? function(MASKED, __VA_ARGS__)                                       \
                             : WITH_DTYPE((row)->dtype, function, __VA_ARGS__))

static inline bool needs_mask_in_view(const struct row *row) {
    return row->dtype == EDITED && row->edits->dtype == TKP_FLOAT32 && row->edits->allowed.words;
}

/* The tile's part of a row's bitmask, shifted so that bit i belongs to its place i. */
VEC_INLINE void allowed_in_tile(tkp_bitmask allowed, size_t lead, size_t tile,
                                uint32_t *restrict bits) {
    const uint32_t *words = (const uint32_t *)allowed.words;
    size_t first = tile * TILE_WORDS;
    /* The lead is less than a word, and comes from the word before. */
    uint32_t padded[TILE_WORDS + 1];
    const uint32_t *from = padded;
    if (USUALLY(tile > 0 && first + TILE_WORDS <= allowed.count)) {
        from = words + first - 1;
    } else if (first > allowed.count) {
        memset(padded, 0, sizeof padded);
    } else {
        /* Volatile, or this may become a masked load, which is very slow beside an absent page. */
        const volatile uint32_t *near_the_end = words;
        UNROLL(1)
        for (size_t i = 0; i <= TILE_WORDS; i++)
            padded[i] = first + i - 1 < allowed.count ? near_the_end[first + i - 1] : 0;
    }
    typedef uint32_t tile_bits __attribute__((vector_size(TILE_SIZE / 8), aligned(4)));
    *(tile_bits *)bits = *(const tile_bits *)(from + 1) << (uint32_t)lead |
                         *(const tile_bits *)from >> 1 >> (uint32_t)(31 - lead);
}

VEC_INLINE bool allows_none(const uint32_t *bits) {
    uint64_t pairs[TILE_WORDS / 2];
    memcpy(pairs, bits, sizeof pairs);
    return (pairs[0] | pairs[1] | pairs[2] | pairs[3]) == 0;
}

struct viewer {
    struct tiling tiling;
    tkp_bitmask allowed;
};

VEC_INLINE struct viewer viewer_of(const struct row *row, tkp_dtype dtype) {
    if (dtype != MASKED)
        return (struct viewer){tiling_of(row, dtype), {NULL, 0}};
    struct viewer viewer = {tiling_of(row, EDITED), row->edits->allowed};
    viewer.tiling.only_patches = true;
    return viewer;
}

/* For a pass whose arithmetic leaves memory idle: fetches this tile of the batch's next row. */
VEC_INLINE void fetch_next_row(const struct row *row, tkp_dtype dtype, size_t tile) {
    if (!row->next || dtype == EDITED)
        return;
    size_t tile_bytes = TILE_SIZE * tkp_dtype_size(dtype);
    UNROLL(16)
    for (size_t byte = 0; byte < tile_bytes; byte += CACHE_LINE)
        PREFETCH((uintptr_t)row->next + tile * tile_bytes + byte, TO_SECOND_LEVEL);
}

struct view {
    const char *logits;
    uint32_t allowed[TILE_WORDS]; /* only if MASKED */
};

/* False if the bitmask leaves nothing to see. */
VEC_INLINE bool view_tile(tkp_dtype dtype, struct viewer viewer, size_t tile, struct view *view) {
    if (dtype == MASKED) {
        allowed_in_tile(viewer.allowed, viewer.tiling.lead, tile, view->allowed);
        if (allows_none(view->allowed))
            return false;
    }
    view->logits = tile_at(viewer.tiling, tile);
    return true;
}

/* `value` in the lanes from `place` on that the bitmask allows, and `otherwise` in the rest. */
VEC_INLINE vf where_allowed(tkp_dtype dtype, const struct view *view, size_t place, vf value,
                            vf otherwise) {
    return dtype == MASKED ? vf_select_bits(view->allowed, place, value, otherwise) : value;
}

VEC_INLINE vf view_load(tkp_dtype dtype, const struct view *view, size_t place) {
    return where_allowed(dtype, view, place, vf_load_logits(view->logits, dtype, place),
                         vf_splat(-INFINITY));
}

#endif
