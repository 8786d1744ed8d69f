/* A row of logits, seen as whole tiles on cache-line boundaries.
 *
 * The first and last tiles would reach outside the row, so they are padded copies. That is the only
 * care that edges get: no scanning loop has a remainder, and no load straddles two cache lines. */
#ifndef TKP_ROW_H
#define TKP_ROW_H

#include "kernels/half.h"

#include <math.h>

#define LINE_SIZE ((size_t)16)  /* logits: a cache line of float32 */
#define TILE_LINES ((size_t)16) /* lines in a tile */
#define TILE_SIZE (LINE_SIZE * TILE_LINES)

struct row {
    const void *logits;
    tkp_dtype dtype;
    size_t vocab;
    size_t lead; /* padding before id 0: place p in the tiles holds id p - lead */
    size_t tiles;
    size_t inner_lines; /* those between the two edges */
    _Alignas(64) union {
        float wide[TILE_SIZE];
        uint16_t narrow[TILE_SIZE];
    } edges[2];
};

/* The padding is -inf, which every filter ignores. */
void tkp_row_open(struct row *row, const void *logits, tkp_dtype dtype, size_t vocab);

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
    uint16_t masked = dtype == TKP_FLOAT16 ? 0xFC00 : 0xFF80;
    for (size_t i = 0; i < count; i++)
        ((uint16_t *)logits)[i] = masked;
}

/* `dtype` is the row's own, passed apart so that it can be a constant. */
static inline const void *row_line(const struct row *row, tkp_dtype dtype, size_t line) {
    size_t size = tkp_dtype_size(dtype);
    if (__builtin_expect(line - TILE_LINES >= row->inner_lines, 0))
        return (const char *)&row->edges[line >= TILE_LINES] + line % TILE_LINES * LINE_SIZE * size;
    return (const char *)row->logits + (line * LINE_SIZE - row->lead) * size;
}

static inline const void *row_tile(const struct row *row, tkp_dtype dtype, size_t tile) {
    return row_line(row, dtype, tile * TILE_LINES);
}

/* Calls an inline function with a constant dtype as its first argument, so that its loops are
 * compiled once for each and never test it. */
#define WITH_DTYPE(dtype, function, ...)                                                           \
    ((dtype) == TKP_FLOAT32   ? function(TKP_FLOAT32, __VA_ARGS__)                                 \
     : (dtype) == TKP_FLOAT16 ? function(TKP_FLOAT16, __VA_ARGS__)                                 \
                              : function(TKP_BFLOAT16, __VA_ARGS__))

#endif
