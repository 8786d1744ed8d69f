/* A row of logits, seen as whole tiles on cache-line boundaries.
 *
 * The first and last tiles may reach outside the row, and are then padded copies. That is the only
 * care that edges get: no scanning loop has a remainder, and no load straddles two cache lines. */
#ifndef TKP_ROW_H
#define TKP_ROW_H

#include "kernels/edits.h"

union edge {
    float wide[TILE_SIZE];
    uint16_t narrow[TILE_SIZE];
};

struct row {
    const void *logits;
    tkp_dtype dtype;     /* or EDITED */
    struct edits *edits; /* if it is */
    size_t vocab;
    size_t lead; /* padding before id 0: place p in the tiles holds id p - lead */
    size_t tiles;
    const void *next;                /* the batch's next row, or NULL */
    size_t first_inner, inner_tiles; /* those that lie wholly inside the row */
    _Alignas(64) union edge edges[2];
};

/* The padding is -inf, which every filter ignores. With a job at hand, its open_row() is quicker.
 */
void tkp_row_open(struct row *row, const void *logits, tkp_dtype dtype, size_t vocab);

static inline bool is_short(const struct row *row) { return row->tiles == 1; }

/* The dtype of the caller's logits. */
static inline tkp_dtype stored_dtype(const struct row *row) {
    return RARELY(row->dtype == EDITED) ? row->edits->dtype : row->dtype;
}

/* One token's logit. `dtype` is the row's own, passed apart so that it can be a constant. */
static inline float logit_at(const struct row *row, tkp_dtype dtype, size_t id) {
    if (dtype != EDITED)
        return tkp_load_logit(row->logits, dtype, id);
    const struct edits *edits = row->edits;
    if (!is_allowed(edits->allowed, id))
        return -INFINITY;
    return is_patched(edits->patches, id + row->lead)
               ? edits->patches.logits[id + row->lead]
               : tkp_load_logit(row->logits, edits->dtype, id);
}

/* The part of a tile that lies inside the row. */
struct tile_span {
    size_t padding, first_id, count;
};

static inline struct tile_span row_span(const struct row *row, size_t tile) {
    size_t padding = tile == 0 ? row->lead : 0;
    size_t first_id = tile * TILE_SIZE + padding - row->lead;
    size_t left = row->vocab - first_id;
    return (struct tile_span){padding, first_id,
                              left < TILE_SIZE - padding ? left : TILE_SIZE - padding};
}

static inline void fill_masked(void *logits, tkp_dtype dtype, size_t count) {
    if (dtype == TKP_FLOAT32) {
        for (size_t i = 0; i < count; i++)
            ((float *)logits)[i] = -INFINITY;
        return;
    }
    uint16_t masked = dtype == TKP_FLOAT16 ? F16_MASKED : BF16_MASKED;
    for (size_t i = 0; i < count; i++)
        ((uint16_t *)logits)[i] = masked;
}

/* Where the tiles are. Loops hold this by value: a scan slows by half if the address of each tile
 * waits for a load that is queued behind the last tile's. */
struct tiling {
    const char *logits, *edges;
    size_t size; /* of a logit */
    size_t lead, first_inner_line, inner_lines;
    const struct row *edited; /* NULL without edits */
    const float *patch_maxima;
    bool only_patches; /* a tile without one can be read where it lies */
};

/* `dtype` is the row's own, passed apart so that it can be a constant. */
static inline struct tiling tiling_of(const struct row *row, tkp_dtype dtype) {
    struct tiling tiling = {.logits = row->logits,
                            .edges = (const char *)row->edges,
                            .size = tkp_dtype_size(dtype),
                            .lead = row->lead,
                            .first_inner_line = row->first_inner * TILE_LINES,
                            .inner_lines = row->inner_tiles * TILE_LINES};
    if (dtype == EDITED) {
        tiling.edited = row;
        tiling.patch_maxima = row->edits->patches.maxima;
        tiling.only_patches = has_only_patches(row->edits);
    }
    return tiling;
}

static inline const void *stored_line(struct tiling tiling, size_t line) {
    if (USUALLY(line - tiling.first_inner_line < tiling.inner_lines))
        return tiling.logits + (line * LINE_SIZE - tiling.lead) * tiling.size;
    const char *edge = tiling.edges + (line < TILE_LINES ? 0 : sizeof(union edge));
    return edge + line % TILE_LINES * LINE_SIZE * tiling.size;
}

/* For a row with edits. */
static inline bool needs_window(struct tiling tiling, size_t tile) {
    return RARELY(!tiling.only_patches || tiling.patch_maxima[tile] > -INFINITY);
}

/* In a row with edits, what line_at() or tile_at() gives is valid only until the next call. */
static inline const void *line_at(struct tiling tiling, size_t line) {
    return tiling.edited && needs_window(tiling, line / TILE_LINES)
               ? tiling.edited->edits->read_line(tiling.edited, line)
               : stored_line(tiling, line);
}

static inline const void *tile_at(struct tiling tiling, size_t tile) {
    return tiling.edited && needs_window(tiling, tile)
               ? tiling.edited->edits->read_tile(tiling.edited, tile)
               : stored_line(tiling, tile * TILE_LINES);
}

/* Calls an inline function with a constant dtype as its first argument, so that its loops are
 * compiled once for each and never test it. */
#define WITH_DTYPE(dtype, function, ...)                                                           \
    ((dtype) == EDITED ? function(EDITED, __VA_ARGS__)                                             \
                       : WITH_STORED_DTYPE(dtype, function, __VA_ARGS__))

/* The same for a dtype that is not EDITED. */
#define WITH_STORED_DTYPE(dtype, function, ...)                                                    \
    ((dtype) == TKP_FLOAT32   ? function(TKP_FLOAT32, __VA_ARGS__)                                 \
     : (dtype) == TKP_FLOAT16 ? function(TKP_FLOAT16, __VA_ARGS__)                                 \
                              : function(TKP_BFLOAT16, __VA_ARGS__))

#endif
