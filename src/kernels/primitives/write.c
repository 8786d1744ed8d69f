/* Writes a row out in the caller's dtype: whole, or with only its kept logits. */
#include "kernels/primitives/primitives.h"

/* Filling and scattering costs less than a copy. */
VEC_INLINE void mask_row(tkp_dtype dtype, const struct job *job, char *out) {
    size_t size = tkp_dtype_size(dtype);
    const char *row = job->row.logits;
    const uint32_t *ids = job->tokens.ids;
    size_t count = job->tokens.count;
    char *kept = dtype == TKP_FLOAT32 ? (char *)job->tokens.logits : job->scratch[0];
    if (dtype != TKP_FLOAT32 && job->row.dtype == EDITED) {
        for (size_t i = 0; i < count; i++)
            tkp_store_logit(kept, dtype, i, job->tokens.logits[i]);
    } else if (dtype != TKP_FLOAT32) {
        for (size_t i = 0; i < count; i++)
            memcpy(kept + i * size, row + ids[i] * size, size);
    }
    fill_masked(out, dtype, job->row.vocab);
    for (size_t i = 0; i < count; i++)
        memcpy(out + ids[i] * size, kept + i * size, size);
}

void PER_ISA(tkp_mask_row)(const struct job *job, void *out) {
    WITH_STORED_DTYPE(stored_dtype(&job->row), mask_row, job, out);
}

VEC_INLINE void write_edited(tkp_dtype dtype, const struct row *row, void *out) {
    for (size_t tile = 0; tile < row->tiles; tile++) {
        struct tile_span span = row_span(row, tile);
        const float *logits = (const float *)tile_at(tiling_of(row, EDITED), tile) + span.padding;
        for (size_t i = 0; i < span.count; i++)
            tkp_store_logit(out, dtype, span.first_id + i, logits[i]);
    }
}

void PER_ISA(tkp_write_row)(const struct row *row, void *out) {
    if (row->dtype == EDITED)
        WITH_STORED_DTYPE(stored_dtype(row), write_edited, row, out);
    else if (out != row->logits)
        memmove(out, row->logits, row->vocab * tkp_dtype_size(row->dtype));
}
