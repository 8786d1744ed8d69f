#include "core/workspace.h"

/* Arrays that start at the same place in a page make the processor take loads from one for reloads
 * of stores to another, so each starts a different part of a page further on. */
static size_t array_size(size_t vocab, size_t element_size) {
    size_t size = (vocab + LIST_PADDING) * element_size;
    return (size + LEAST_PAGE_SIZE - 1) / LEAST_PAGE_SIZE * LEAST_PAGE_SIZE +
           13 * WORKSPACE_ALIGNMENT;
}

static size_t maxima_size(size_t vocab) {
    return aligned_size((vocab / TILE_SIZE + LIST_PADDING) * sizeof(float));
}

static size_t bits_size(size_t vocab) { return aligned_size((vocab + LIST_PADDING) / 8); }

size_t tkp_job_size(size_t vocab) {
    return 2 * maxima_size(vocab) + bits_size(vocab) + 4 * array_size(vocab, 4) +
           2 * array_size(vocab, 8);
}

size_t tkp_job_capacity(size_t size) {
    size_t fits = 0;
    for (size_t step = TKP_MAX_VOCAB; step > 0; step /= 2) {
        if (fits + step <= TKP_MAX_VOCAB && tkp_job_size(fits + step) <= size)
            fits += step;
    }
    return fits;
}

static void *take(char **next, size_t size) {
    *next += size;
    return *next - size;
}

void tkp_lay_out_job(struct job *job, void *memory, size_t vocab) {
    char *next = memory;
    memset(job, 0, offsetof(struct job, row));
    float *maxima = take(&next, maxima_size(vocab));
    job->maxima = vocab <= LARGEST_MODEL ? job->near.maxima : maxima;
    job->edits.window = job->window;
    job->edits.patches.maxima = take(&next, maxima_size(vocab));
    job->edits.patches.bits = take(&next, bits_size(vocab));
    job->edits.patches.logits = take(&next, array_size(vocab, 4));
    job->long_list.logits = take(&next, array_size(vocab, 4));
    job->long_list.ids = take(&next, array_size(vocab, 4));
    job->tokens.weights = take(&next, array_size(vocab, 4));
    job->scratch[0] = take(&next, array_size(vocab, 8));
    job->scratch[1] = take(&next, array_size(vocab, 8));
    clear_tokens(job);
}
