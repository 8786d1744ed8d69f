/* Reads a row with edits, a tile or a line at a time, into a window that stays in the first-level
 * cache. */
#include "kernels/primitives/view.h"

/* Writes `count` lines of the tile to the window, from its line `first` on. Either set of bits may
 * be NULL. */
VEC_INLINE void edit_lines(tkp_dtype dtype, const struct row *row, size_t tile, size_t first,
                           size_t count, const uint32_t *patched, const uint32_t *allowed) {
    const void *logits = tile_at(tiling_of(row, dtype), tile);
    const float *patches = row->edits->patches.logits + tile * TILE_SIZE;
    float *window = row->edits->window;
    UNROLL(16)
    for (size_t done = 0; done < count * LINE_SIZE; done += VEC_LANES) {
        size_t place = first * LINE_SIZE + done;
        vf values = vf_load_logits(logits, dtype, place);
        if (patched) {
            /* Loads only from lines that hold a patch: the others are in no cache. */
            bool any = patched[place / WORD_BITS] >> place % WORD_BITS & ALL_LANES;
            values =
                vf_select_bits(patched, place, vf_load((any ? patches : window) + place), values);
        }
        if (allowed)
            values = vf_select_bits(allowed, place, values, vf_splat(-INFINITY));
        vf_store(window + place, values);
    }
}

VEC_INLINE const float *read_lines(tkp_dtype dtype, const struct row *row, size_t tile,
                                   size_t first, size_t count) {
    struct edits *edits = row->edits;
    uint32_t allowed[TILE_WORDS];
    const uint32_t *patched = edits->patches.bits + tile * TILE_WORDS;
    if (edits->allowed.words)
        allowed_in_tile(edits->allowed, row->lead, tile, allowed);
    if (tile_has_patches(edits->patches, tile) && edits->allowed.words)
        edit_lines(dtype, row, tile, first, count, patched, allowed);
    else if (tile_has_patches(edits->patches, tile))
        edit_lines(dtype, row, tile, first, count, patched, NULL);
    else if (edits->allowed.words)
        edit_lines(dtype, row, tile, first, count, NULL, allowed);
    else
        edit_lines(dtype, row, tile, first, count, NULL, NULL);
    return edits->window + first * LINE_SIZE;
}

static const float *read_tile(const struct row *row, size_t tile) {
    return WITH_STORED_DTYPE(row->edits->dtype, read_lines, row, tile, 0, TILE_LINES);
}

static const float *read_line(const struct row *row, size_t line) {
    return WITH_STORED_DTYPE(row->edits->dtype, read_lines, row, line / TILE_LINES,
                             line % TILE_LINES, 1);
}

/* Judged from words spread over the bitmask, as take_sample() spreads its lines. */
static float allowed_share(tkp_bitmask allowed, size_t vocab) {
    enum { SAMPLED_WORDS = 16 };
    size_t words = (vocab + WORD_BITS - 1) / WORD_BITS;
    int bits = 0;
    UNROLL(1)
    for (size_t i = 0; i < SAMPLED_WORDS; i++) {
        size_t word = (uint16_t)(i * GOLDEN_STEP) * words >> 16;
        bits += word < allowed.count ? __builtin_popcount((uint32_t)allowed.words[word]) : 0;
    }
    return (float)bits / (SAMPLED_WORDS * WORD_BITS);
}

void PER_ISA(tkp_edit_row)(struct job *job, const tkp_params *params) {
    struct edits *edits = &job->edits;
    edits->dtype = job->row.dtype;
    edits->allowed = params->allowed;
    edits->allowed_share =
        params->allowed.words ? allowed_share(params->allowed, job->row.vocab) : 1;
    edits->read_tile = read_tile;
    edits->read_line = read_line;
    edits->params = params;
    edits->patched_above = NAN; /* above nothing, not even +inf */
    job->row.dtype = EDITED;
    job->row.edits = edits;
}
