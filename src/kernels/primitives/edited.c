/* Reads a row with edits, a tile or a line at a time, into a window that stays in the first-level
 * cache. */
#include "kernels/primitives/primitives.h"

/* The tile's part of the bitmask, shifted so that bit i belongs to its place i. */
VEC_INLINE void allowed_in_tile(const struct row *row, size_t tile, uint32_t *restrict bits) {
    tkp_bitmask allowed = row->edits->allowed;
    const uint32_t *words = (const uint32_t *)allowed.words;
    size_t first = tile * TILE_WORDS;
    /* The lead is less than a word, and comes from the word before. */
    uint32_t padded[TILE_WORDS + 1];
    const uint32_t *from = padded;
    if (tile > 0 && first + TILE_WORDS <= allowed.count) {
        from = words + first - 1;
    } else {
        for (size_t i = 0; i <= TILE_WORDS; i++)
            padded[i] = first + i - 1 < allowed.count ? words[first + i - 1] : 0;
    }
    uint32_t lead = (uint32_t)row->lead;
    UNROLL(1)
    for (size_t i = 0; i < TILE_WORDS; i++)
        bits[i] = from[i + 1] << lead | from[i] >> 1 >> (31 - lead);
}

/* Writes `count` lines of the tile to the window, from its line `first` on. Either set of bits may
 * be NULL. */
VEC_INLINE void edit_lines(tkp_dtype dtype, const struct row *row, size_t tile, size_t first,
                           size_t count, const uint32_t *patched, const uint32_t *allowed) {
    const void *logits = tile_at(tiling_of(row, dtype), tile);
    const float *patches = row->edits->patches.logits + tile * TILE_SIZE;
    float *window = row->edits->window;
    UNROLL(TILE_UNROLL)
    for (size_t done = 0; done < count * LINE_SIZE; done += VEC_LANES) {
        size_t place = first * LINE_SIZE + done;
        vf values = vf_load_logits(logits, dtype, place);
        if (patched) {
            uint32_t word = patched[place / WORD_BITS];
            /* Loads only from lines that hold a patch: the others are in no cache. */
            const float *from = word >> place % WORD_BITS & ALL_LANES ? patches : window;
            values = vf_select(vm_of_bits(word, place % WORD_BITS), vf_load(from + place), values);
        }
        if (allowed)
            values = vf_select(vm_of_bits(allowed[place / WORD_BITS], place % WORD_BITS), values,
                               vf_splat(-INFINITY));
        vf_store(window + place, values);
    }
}

VEC_INLINE const float *read_lines(tkp_dtype dtype, const struct row *row, size_t tile,
                                   size_t first, size_t count) {
    struct edits *edits = row->edits;
    uint32_t allowed[TILE_WORDS];
    uint32_t any = UINT32_MAX;
    uint32_t all = UINT32_MAX;
    if (edits->allowed.words) {
        allowed_in_tile(row, tile, allowed);
        any = 0;
        for (size_t i = 0; i < TILE_WORDS; i++) {
            any |= allowed[i];
            all &= allowed[i];
        }
    }
    const uint32_t *patched = edits->patches.bits + tile * TILE_WORDS;
    if (!any)
        fill_masked(edits->window + first * LINE_SIZE, TKP_FLOAT32, count * LINE_SIZE);
    else if (tile_has_patches(edits, tile) && all != UINT32_MAX)
        edit_lines(dtype, row, tile, first, count, patched, allowed);
    else if (tile_has_patches(edits, tile))
        edit_lines(dtype, row, tile, first, count, patched, NULL);
    else if (all != UINT32_MAX)
        edit_lines(dtype, row, tile, first, count, NULL, allowed);
    else if (dtype != TKP_FLOAT32)
        edit_lines(dtype, row, tile, first, count, NULL, NULL);
    else
        return line_at(tiling_of(row, dtype), tile * TILE_LINES + first);
    return edits->window + first * LINE_SIZE;
}

static const float *read_tile(const struct row *row, size_t tile) {
    return WITH_STORED_DTYPE(row->edits->dtype, read_lines, row, tile, 0, TILE_LINES);
}

static const float *read_line(const struct row *row, size_t line) {
    return WITH_STORED_DTYPE(row->edits->dtype, read_lines, row, line / TILE_LINES,
                             line % TILE_LINES, 1);
}

void PER_ISA(tkp_edit_row)(struct job *job, const tkp_params *params) {
    struct edits *edits = &job->edits;
    edits->dtype = job->row.dtype;
    edits->allowed = params->allowed;
    edits->has_patches = listed_for_patches(params) > 0;
    edits->read_tile = read_tile;
    edits->read_line = read_line;
    if (edits->has_patches)
        PER_ISA(tkp_patch_row)(job, params);
    job->row.dtype = EDITED;
    job->row.edits = edits;
}
