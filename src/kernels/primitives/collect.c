/* Lists the tokens that reach a floor.
 *
 * A branch on each hit would mispredict, and compressing every line costs three times the read. So
 * the row is sifted without branches, a chunk at a time: tiles with a hit, then their lines with a
 * hit, then the tokens of those lines, which are still in the first-level cache. */
#include "kernels/keys.h"
#include "kernels/primitives/primitives.h"

#define CHUNK_TILES ((size_t)16)

VEC_INLINE bool line_reaches(tkp_dtype dtype, const void *logits, size_t first, vf floor) {
    vm hits = vf_not_less(vf_load_logits(logits, dtype, first), floor);
    UNROLL(16)
    for (size_t place = VEC_LANES; place < LINE_SIZE; place += VEC_LANES)
        hits = vm_or(hits, vf_not_less(vf_load_logits(logits, dtype, first + place), floor));
    return vm_any(hits);
}

/* Fills a chunk with tiles from `*next` on, and moves that past them. */
static size_t sift_tiles(const struct row *row, const float *maxima, vf floor, size_t *next,
                         uint32_t *tiles) {
    size_t count = 0;
    size_t tile = *next;
    for (; tile < row->tiles && count < CHUNK_TILES; tile++) {
        tiles[count] = (uint32_t)tile;
        count += !maxima || line_reaches(TKP_FLOAT32, maxima, tile * LINE_SIZE, floor);
    }
    *next = tile;
    return count;
}

VEC_INLINE size_t sift_lines(tkp_dtype dtype, const struct row *row, const uint32_t *tiles,
                             size_t tile_count, vf floor, uint32_t *lines) {
    struct tiling tiling = tiling_of(row, dtype);
    size_t count = 0;
    for (size_t i = 0; i < tile_count; i++) {
        const void *logits = tile_at(tiling, tiles[i]);
        uint32_t first_line = tiles[i] * TILE_LINES;
        UNROLL(16)
        for (uint32_t line = 0; line < TILE_LINES; line++) {
            lines[count] = first_line + line;
            count += line_reaches(dtype, logits, line * LINE_SIZE, floor);
        }
    }
    return count;
}

/* Appends the hits of `count` lines that follow one another. NaN counts as a hit. */
VEC_INLINE size_t append_hits(tkp_dtype dtype, const void *logits, size_t count, vu ids, vf floor,
                              struct tokens to) {
    UNROLL(16)
    for (size_t place = 0; place < count * LINE_SIZE; place += VEC_LANES) {
        vf values = vf_load_logits(logits, dtype, place);
        unsigned hits = vm_lanes(vf_not_less(values, floor));
        vf_compress(to.logits + to.count, hits, values);
        vu_compress(to.ids + to.count, hits, ids);
        to.count += vec_count(hits);
        ids += VEC_LANES;
    }
    return to.count;
}

VEC_INLINE size_t collect_chunk(tkp_dtype dtype, const struct row *row, const uint32_t *tiles,
                                size_t tile_count, vf floor, bool dense, struct tokens to) {
    struct tiling tiling = tiling_of(row, dtype);
    vu first_ids = vu_lane_numbers() - (uint32_t)row->lead;
    if (dense) {
        for (size_t i = 0; i < tile_count; i++)
            to.count = append_hits(dtype, tile_at(tiling, tiles[i]), TILE_LINES,
                                   first_ids + tiles[i] * (uint32_t)TILE_SIZE, floor, to);
        return to.count;
    }
    uint32_t lines[CHUNK_TILES * TILE_LINES];
    size_t line_count = sift_lines(dtype, row, tiles, tile_count, floor, lines);
    for (size_t i = 0; i < line_count; i++)
        to.count = append_hits(dtype, line_at(tiling, lines[i]), 1,
                               first_ids + lines[i] * (uint32_t)LINE_SIZE, floor, to);
    return to.count;
}

static bool holds_nan(struct tokens *tokens, size_t from) {
    pad_list(tokens->logits, tokens->count, 0);
    vm nans = vm_none();
    for (size_t i = from / VEC_LANES * VEC_LANES; i < tokens->count; i += VEC_LANES)
        nans = vm_or(nans, vf_either_nan(vf_load(tokens->logits + i), vf_splat(0)));
    return vm_any(nans);
}

tkp_status PER_ISA(tkp_collect)(struct job *job, const float *maxima, float floor, size_t enough) {
    const struct row *row = &job->row;
    struct tokens *tokens = &job->tokens;
    size_t far_too_many = 2 * enough + TILE_SIZE;
    size_t checked = 0;
    bool dense = false;
    clear_tokens(tokens);
    for (size_t next = 0; next < row->tiles;) {
        uint32_t tiles[CHUNK_TILES];
        size_t tile_count = sift_tiles(row, maxima, vf_splat(floor), &next, tiles);
        size_t before = tokens->count;
        tokens->count = WITH_DTYPE(row->dtype, collect_chunk, row, tiles, tile_count,
                                   vf_splat(floor), dense, *tokens);
        /* Where most lines have a hit, sifting them first saves nothing. */
        dense = tokens->count - before > CHUNK_TILES * TILE_LINES;
        if (tokens->count <= far_too_many)
            continue;
        if (!maxima && holds_nan(tokens, checked))
            return TKP_ERROR_ROW_NAN;
        struct cut cut = PER_ISA(tkp_cut_by_count)(job, enough);
        PER_ISA(tkp_trim)(tokens, cut, TKP_TIES_EXACT);
        checked = tokens->count;
        /* Later tokens lose a tie, so from here on they must be above the cut. */
        floor = cut.logit < INFINITY ? logit_of_key(key_of(cut.logit) + 1) : INFINITY;
        dense = false;
    }
    return !maxima && holds_nan(tokens, checked) ? TKP_ERROR_ROW_NAN : TKP_OK;
}
