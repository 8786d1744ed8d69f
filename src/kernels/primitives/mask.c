/* Writes a row with only its kept logits. Filling and scattering costs less than a copy. */
#include "kernels/primitives/primitives.h"

VEC_INLINE void mask_row(tkp_dtype dtype, const struct job *job, char *out) {
    size_t size = tkp_dtype_size(dtype);
    const char *row = job->row.logits;
    const uint32_t *ids = job->tokens.ids;
    size_t count = job->tokens.count;
    char *kept = (char *)job->tokens.logits;
    if (dtype != TKP_FLOAT32) {
        kept = job->scratch[0];
        for (size_t i = 0; i < count; i++)
            memcpy(kept + i * size, row + ids[i] * size, size);
    }
    fill_masked(out, dtype, job->row.vocab);
    for (size_t i = 0; i < count; i++)
        memcpy(out + ids[i] * size, kept + i * size, size);
}

void PER_ISA(tkp_mask_row)(const struct job *job, void *out) {
    WITH_DTYPE(job->row.dtype, mask_row, job, out);
}
