/* Lists the tokens that reach a floor.
 *
 * A branch on each hit would mispredict, and compressing every line costs three times the read. So
 * the row is sifted without branches, a chunk at a time: tiles with a hit, then their lines with a
 * hit, then the tokens of those lines, which are still in the first-level cache. */
#include "kernels/keys.h"
#include "kernels/primitives/counting.h"
#include "kernels/primitives/view.h"

#define CHUNK_TILES ((size_t)16)

/* A list this short is collected by the least code, which is quicker to fetch than to run. */
#define SHORT_START ((size_t)256)

#define BATCH_LINES ((BATCH_VECTORS + LINE_VECTORS - 1) / LINE_VECTORS)

VEC_INLINE vm hits_in_line(tkp_dtype dtype, const struct view *view, size_t first, vf floor) {
    vf largest = view_load(dtype, view, first);
    vm hits = vf_not_less(largest, floor);
    UNROLL(16)
    for (size_t v = 1; v < LINE_VECTORS; v++) {
        vf values = view_load(dtype, view, first + v * VEC_LANES);
        largest = vf_max(largest, values);
        hits = vm_or(hits, vf_not_less(values, floor));
    }
    return VEC_MAX_KEEPS_NAN ? vf_not_less(largest, floor) : hits;
}

/* Bit i says whether line i of the 16 has a hit. The bits gather in vector lanes, which is far
 * cheaper than moving each comparison out to a general register. */
VEC_INLINE unsigned lines_with_hits(tkp_dtype dtype, const struct view *view, vf floor) {
    vu bits[4] = {vu_zero(), vu_zero(), vu_zero(), vu_zero()};
#if VEC_LANES > 1 /* a scalar line is long enough as it is */
    UNROLL(16)
#endif
    for (size_t line = 0; line < TILE_LINES; line++) {
        vm hits = hits_in_line(dtype, view, line * LINE_SIZE, floor);
        bits[line / 4] = vu_set_bits(hits, bits[line / 4], 1U << line % 4);
    }
    return vu_union((bits[0] | bits[1] << 4) | (bits[2] << 8 | bits[3] << 12));
}

/* Appends first + i for each bit i of the 16. */
VEC_INLINE size_t append_numbers(uint32_t *list, size_t count, uint32_t first, unsigned bits) {
    UNROLL(16)
    for (uint32_t i = 0; i < TILE_LINES; i += VEC_LANES) {
        unsigned lanes = bits >> i & ALL_LANES;
        vu_compress(list + count, lanes, vu_lane_numbers() + (first + i));
        count += vec_count(lanes);
    }
    return count;
}

/* Lists tiles from `*next` on, until it has `enough`, and moves that past them. */
VEC_INLINE size_t sift_tiles(size_t all, const float *maxima, vf floor, size_t enough, size_t *next,
                             uint32_t *tiles) {
    size_t count = 0;
    size_t tile = *next;
    for (; tile < all && count < enough; tile += VEC_LANES) {
        unsigned hits = maxima ? vm_lanes(vf_not_less(vf_load(maxima + tile), floor))
                               : (1U << smaller(all - tile, VEC_LANES)) - 1;
        vu_compress(tiles + count, hits, vu_lane_numbers() + (uint32_t)tile);
        count += vec_count(hits);
    }
    *next = tile;
    return count;
}

VEC_INLINE size_t sift_lines(tkp_dtype dtype, struct tiling tiling, const uint32_t *tiles,
                             size_t tile_count, vf floor, uint32_t *lines) {
    size_t count = 0;
    unsigned bits[2 * CHUNK_TILES];
    for (size_t i = 0; i < tile_count; i++)
        bits[i] =
            lines_with_hits(dtype, &(struct view){.logits = tile_at(tiling, tiles[i])}, floor);
    for (size_t i = 0; i < tile_count; i++)
        count = append_numbers(lines, count, tiles[i] * TILE_LINES, bits[i]);
    return count;
}

/* The same for a long run of tiles. Storing each line's hits takes more code than gathering them in
 * lanes, but no step waits for another, so it keeps up with the second-level cache. */
VEC_INLINE size_t sift_many_lines(tkp_dtype dtype, struct tiling tiling, const uint32_t *tiles,
                                  size_t tile_count, vf floor, uint32_t *lines) {
    _Alignas(64) uint32_t hits[2 * CHUNK_TILES][TILE_LINES];
    for (size_t i = 0; i < tile_count; i++) {
        struct view view = {.logits = tile_at(tiling, tiles[i])};
        volatile uint32_t *stored = hits[i]; /* or the compiler would gather them after all */
        UNROLL(16)
        for (size_t line = 0; line < TILE_LINES; line++)
            stored[line] = vm_lanes(hits_in_line(dtype, &view, line * LINE_SIZE, floor));
    }
    size_t count = 0;
    for (size_t i = 0; i < tile_count; i++) {
        UNROLL(16)
        for (uint32_t line = 0; line < TILE_LINES; line += VEC_LANES) {
            unsigned lanes =
                vm_lanes(vf_greater(vf_of_integers(vu_load(hits[i] + line)), vf_splat(0)));
            vu_compress(lines + count, lanes,
                        vu_lane_numbers() + (tiles[i] * (uint32_t)TILE_LINES + line));
            count += vec_count(lanes);
        }
    }
    return count;
}

VEC_INLINE vu ids_from(struct tiling tiling, size_t place) {
    return vu_lane_numbers() - (uint32_t)tiling.lead + (uint32_t)place;
}

/* Appends the hits of the `count` lines that are listed. */
VEC_INLINE size_t collect_listed(tkp_dtype dtype, struct tiling tiling, const uint32_t *listed,
                                 size_t count, vf floor, struct tokens to) {
    vf values[BATCH_LINES * LINE_VECTORS];
    uint32_t lines[BATCH_LINES];
    UNROLL(16)
    for (size_t i = 0; i < count; i++) {
        lines[i] = listed[i];
        const void *logits = line_at(tiling, lines[i]);
        UNROLL(16)
        for (size_t v = 0; v < LINE_VECTORS; v++)
            values[i * LINE_VECTORS + v] = vf_load_logits(logits, dtype, v * VEC_LANES);
    }
    UNROLL(16)
    for (size_t i = 0; i < count * LINE_VECTORS; i++) {
        size_t place = lines[i / LINE_VECTORS] * LINE_SIZE + i % LINE_VECTORS * VEC_LANES;
        to.count = append_hits(values[i], ids_from(tiling, place), floor, to);
    }
    return to.count;
}

/* Appends the hits of `count` lines in a row, from a tile's line `first` on. */
VEC_INLINE size_t collect_run(tkp_dtype dtype, const struct view *view, vu tile_ids, size_t first,
                              size_t count, vf floor, struct tokens to) {
    vf values[BATCH_LINES * LINE_VECTORS];
    UNROLL(16)
    for (size_t i = 0; i < count * LINE_VECTORS; i++)
        values[i] = view_load(dtype, view, first * LINE_SIZE + i * VEC_LANES);
    vu ids = tile_ids + (uint32_t)(first * LINE_SIZE);
    UNROLL(16)
    for (size_t i = 0; i < count * LINE_VECTORS; i++, ids += VEC_LANES)
        to.count = append_hits(values[i], ids, floor, to);
    return to.count;
}

VEC_INLINE size_t collect_tile(tkp_dtype dtype, struct viewer viewer, size_t tile, vf floor,
                               bool dense, struct tokens to) {
    struct view view;
    if (!view_tile(dtype, viewer, tile, &view))
        return to.count;
    vu ids = ids_from(viewer.tiling, tile * TILE_SIZE);
    if (dense) {
        UNROLL(1)
        for (size_t line = 0; line < TILE_LINES; line += BATCH_LINES)
            to.count = collect_run(dtype, &view, ids, line, BATCH_LINES, floor, to);
        return to.count;
    }
    for (unsigned lines = lines_with_hits(dtype, &view, floor); lines; lines &= lines - 1)
        to.count = collect_run(dtype, &view, ids, (size_t)__builtin_ctz(lines), 1, floor, to);
    return to.count;
}

VEC_INLINE size_t collect_chunk(tkp_dtype dtype, const struct row *row, const uint32_t *tiles,
                                size_t tile_count, vf floor, bool dense, bool many,
                                struct tokens to) {
    struct viewer viewer = viewer_of(row, dtype);
    /* An edited tile is gone once the next is read, so its lines cannot wait in a list. */
    if (dense || dtype == EDITED || dtype == MASKED) {
        for (size_t i = 0; i < tile_count; i++)
            to.count = collect_tile(dtype, viewer, tiles[i], floor, dense, to);
        return to.count;
    }
    uint32_t lines[2 * CHUNK_TILES * TILE_LINES];
    size_t line_count = many && VEC_LANES >= 8
                            ? sift_many_lines(dtype, viewer.tiling, tiles, tile_count, floor, lines)
                            : sift_lines(dtype, viewer.tiling, tiles, tile_count, floor, lines);
    size_t done = 0;
    for (; many && line_count - done >= BATCH_LINES; done += BATCH_LINES)
        to.count = collect_listed(dtype, viewer.tiling, lines + done, BATCH_LINES, floor, to);
    for (; done < line_count; done++)
        to.count = collect_listed(dtype, viewer.tiling, lines + done, 1, floor, to);
    return to.count;
}

OUT_OF_LINE static size_t collect_any_chunk(const struct row *row, const uint32_t *tiles,
                                            size_t tile_count, float floor, bool dense,
                                            const struct tokens *to) {
    return WITH_VIEW(row, collect_chunk, row, tiles, tile_count, vf_splat(floor), dense, true, *to);
}

HOT_PATCHES static size_t collect_edited_chunk(const struct row *row, const uint32_t *tiles,
                                               size_t tile_count, float floor,
                                               const struct tokens *to) {
    return needs_mask_in_view(row)
               ? collect_chunk(MASKED, row, tiles, tile_count, vf_splat(floor), false, false, *to)
               : collect_chunk(EDITED, row, tiles, tile_count, vf_splat(floor), false, false, *to);
}

OUT_OF_LINE static bool holds_nan(struct tokens *tokens, size_t from) {
    pad_list(tokens->logits, tokens->count, 0);
    vm numbers = vm_all();
    for (size_t i = from / VEC_LANES * VEC_LANES; i < tokens->count; i += VEC_LANES)
        numbers = vm_unless_nan(numbers, vf_load(tokens->logits + i), vf_splat(0));
    return vm_lanes(numbers) != ALL_LANES;
}

HOT_CUTS tkp_status PER_ISA(tkp_collect)(struct job *job, const float *maxima, float floor,
                                         size_t enough) {
    const struct row *row = &job->row;
    struct tokens *tokens = &job->tokens;
    size_t far_too_many = 2 * enough + TILE_SIZE;
    size_t checked = 0;
    bool dense = false;
    clear_tokens(job);
    for (size_t next = 0; next < row->tiles;) {
        uint32_t tiles[2 * CHUNK_TILES];
        size_t tile_count =
            sift_tiles(row->tiles, maxima, vf_splat(floor), CHUNK_TILES, &next, tiles);
        size_t before = tokens->count;
        if (row->dtype == TKP_FLOAT32 && !dense && maxima && before < SHORT_START)
            tokens->count = collect_chunk(TKP_FLOAT32, row, tiles, tile_count, vf_splat(floor),
                                          false, false, *tokens);
        else if (row->dtype == EDITED && !dense)
            tokens->count = collect_edited_chunk(row, tiles, tile_count, floor, tokens);
        else
            tokens->count = collect_any_chunk(row, tiles, tile_count, floor, dense, tokens);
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
        floor = cut.logit < INFINITY ? next_above(cut.logit) : INFINITY;
        dense = false;
    }
    return !maxima && holds_nan(tokens, checked) ? TKP_ERROR_ROW_NAN : TKP_OK;
}

/* The same three steps in one chunk. */
VEC_INLINE bool collect_few(tkp_dtype dtype, struct job *job, float floor) {
    struct tiling tiling = tiling_of(&job->row, dtype);
    const float *maxima = job->maxima;
    if (!maxima)
        __builtin_unreachable();
    uint32_t tiles[FEW_TOKENS + LINE_SIZE];
    uint32_t lines[FEW_TOKENS + TILE_LINES];
    size_t next = 0;
    size_t tile_count =
        sift_tiles(job->row.tiles, maxima, vf_splat(floor), FEW_LISTED + 1, &next, tiles);
    if (RARELY(tile_count > FEW_LISTED))
        return false;
    uint16_t bits[FEW_TOKENS];
    UNROLL(1)
    for (size_t i = 0; i < tile_count; i++) {
        struct view view = {.logits = tile_at(tiling, tiles[i])};
        bits[i] = (uint16_t)lines_with_hits(dtype, &view, vf_splat(floor));
    }
    size_t line_count = 0;
    for (size_t i = 0; i < tile_count && line_count <= FEW_LISTED; i++)
        line_count = append_numbers(lines, line_count, tiles[i] * TILE_LINES, bits[i]);
    struct tokens to = {.logits = job->near.logits, .ids = job->near.ids};
    for (size_t i = 0; i < line_count && to.count <= FEW_LISTED; i++)
        to.count = collect_listed(dtype, tiling, lines + i, 1, vf_splat(floor), to);
    if (RARELY(to.count > FEW_LISTED))
        return false;
    clear_tokens(job);
    job->tokens.logits = to.logits;
    job->tokens.ids = to.ids;
    job->tokens.count = to.count;
    return true;
}

OUT_OF_LINE static bool collect_few_of_narrow(struct job *job, float floor) {
    return stored_dtype(&job->row) == TKP_FLOAT16 ? collect_few(TKP_FLOAT16, job, floor)
                                                  : collect_few(TKP_BFLOAT16, job, floor);
}

HOT bool PER_ISA(tkp_collect_few)(struct job *job, float floor) {
    if (USUALLY(stored_dtype(&job->row) == TKP_FLOAT32))
        return collect_few(TKP_FLOAT32, job, floor);
    return VEC_LANES > 1 && collect_few_of_narrow(job, floor);
}
