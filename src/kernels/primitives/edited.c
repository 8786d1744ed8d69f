/* Reads a row with edits, a tile or a line at a time, into a window that stays in the first-level
 * cache. */
#include "kernels/primitives/view.h"

/* Writes `size` places of a tile to the window, all of which have their bits in one word. Either
 * set of bits may be NULL. */
VEC_INLINE void edit_word(tkp_dtype dtype, struct edits *edits, const void *logits,
                          const float *patches, size_t word, size_t first, size_t size,
                          const uint32_t *patched, const uint32_t *allowed) {
    UNROLL(8)
    for (size_t bit = first; bit < first + size; bit += VEC_LANES) {
        size_t place = word * WORD_BITS + bit;
        vf values = vf_load_logits(logits, dtype, place);
        if (patched) {
            /* Loads only from lines that hold a patch: the others are in no cache. */
            const float *from = patched[word] >> bit & ALL_LANES ? patches : edits->window;
            values = vf_select_bits(patched + word, bit, vf_load(from + place), values);
        }
        if (allowed)
            values = vf_select_bits(allowed + word, bit, values, vf_splat(-INFINITY));
        vf_store(edits->window + place, values);
    }
}

#define WHOLE_TILE SIZE_MAX

/* Writes one line of a tile to the window, or the WHOLE_TILE. */
VEC_INLINE void edit_tile(tkp_dtype dtype, const struct row *row, size_t tile, size_t line,
                          const uint32_t *patched, const uint32_t *allowed) {
    const void *logits = tile_at(tiling_of(row, dtype), tile);
    struct edits *edits = row->edits;
    const float *patches = edits->patches.logits + tile * TILE_SIZE;
    if (line != WHOLE_TILE) {
        size_t place = line * LINE_SIZE;
        edit_word(dtype, edits, logits, patches, place / WORD_BITS, place % WORD_BITS, LINE_SIZE,
                  patched, allowed);
        return;
    }
    UNROLL(1)
    for (size_t word = 0; word < TILE_WORDS; word++)
        edit_word(dtype, edits, logits, patches, word, 0, WORD_BITS, patched, allowed);
}

VEC_INLINE void edit_as_needed(tkp_dtype dtype, const struct row *row, size_t tile, size_t line) {
    struct edits *edits = row->edits;
    uint32_t allowed[TILE_WORDS];
    const uint32_t *patched = edits->patches.bits + tile * TILE_WORDS;
    if (edits->allowed.words)
        allowed_in_tile(edits->allowed, row->lead, tile, allowed);
    if (tile_has_patches(edits->patches, tile) && edits->allowed.words)
        edit_tile(dtype, row, tile, line, patched, allowed);
    else if (tile_has_patches(edits->patches, tile))
        edit_tile(dtype, row, tile, line, patched, NULL);
    else if (edits->allowed.words)
        edit_tile(dtype, row, tile, line, NULL, allowed);
    else
        edit_tile(dtype, row, tile, line, NULL, NULL);
}

static const float *read_tile(const struct row *row, size_t tile) {
    WITH_STORED_DTYPE(row->edits->dtype, edit_as_needed, row, tile, WHOLE_TILE);
    return row->edits->window;
}

/* For a float32 row without a bitmask, of which only the tiles with patches come here. */
HOT_PATCHES static const float *read_patched_tile(const struct row *row, size_t tile) {
    edit_tile(TKP_FLOAT32, row, tile, WHOLE_TILE, row->edits->patches.bits + tile * TILE_WORDS,
              NULL);
    return row->edits->window;
}

static const float *read_line(const struct row *row, size_t line) {
    WITH_STORED_DTYPE(row->edits->dtype, edit_as_needed, row, line / TILE_LINES, line % TILE_LINES);
    return row->edits->window + line % TILE_LINES * LINE_SIZE;
}

/* Judged from words spread over the bitmask, as take_sample() spreads its lines. */
OUT_OF_LINE static float allowed_share(tkp_bitmask allowed, size_t vocab) {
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

/* As xgrammar leaves the bitmask of a row that has no grammar. */
OUT_OF_LINE static bool allows_all(tkp_bitmask allowed, size_t vocab) {
    size_t whole_words = vocab / WORD_BITS;
    if (allowed.count < whole_words)
        return false;
    int32_t all = -1;
    for (size_t word = 0; word < whole_words; word++)
        all &= allowed.words[word];
    for (size_t id = whole_words * WORD_BITS; id < vocab; id++)
        all &= -(int32_t)is_allowed(allowed, id);
    return all == -1;
}

HOT_EDITS void PER_ISA(tkp_edit_row)(struct job *job, const tkp_params *params) {
    struct edits *edits = &job->edits;
    edits->dtype = job->row.dtype;
    edits->allowed = params->allowed;
    edits->allowed_share =
        params->allowed.words ? allowed_share(params->allowed, job->row.vocab) : immediate_float(1);
    if (params->allowed.words && edits->allowed_share == 1 &&
        allows_all(params->allowed, job->row.vocab))
        edits->allowed.words = NULL;
    if (!has_edits(params, edits->allowed))
        return;
    edits->read_tile = has_only_patches(edits) ? read_patched_tile : read_tile;
    edits->read_line = read_line;
    edits->params = params;
    edits->patched_above = immediate_float(NAN); /* above nothing, not even +inf */
    job->row.dtype = EDITED;
    job->row.edits = edits;
}
