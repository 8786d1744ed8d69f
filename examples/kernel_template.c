/* kernel_template: bisects for a floor that a few more than k tokens reach. A dozen vector reads of
 * the row; a place to start, not a winner.
 *
 * docs/add-a-kernel.md says how to make this a kernel of your own. */
#include "kernels/kernel.h"
#include "kernels/vec/vec.h"

/* WITH_DTYPE compiles this once for each dtype. The tiles' padding is -inf, which never counts. */
VEC_INLINE size_t count_reaching(tkp_dtype dtype, const struct row *row, float floor) {
    struct tiling tiling = tiling_of(row, dtype);
    vu counts = vu_zero();
    for (size_t tile = 0; tile < row->tiles; tile++) {
        const void *logits = tile_at(tiling, tile);
        for (size_t i = 0; i < TILE_SIZE; i += VEC_LANES) {
            vf values = vf_load_logits(logits, dtype, i);
            counts = vu_increment(vf_not_less(values, vf_splat(floor)), counts);
        }
    }
    return vu_sum(counts);
}

static tkp_status top_k(struct job *job, size_t k) {
    float best = best_of_row(job);
    if (!(best > -INFINITY))
        return status_of_unusable(best);
    /* Any floor that k tokens reach gives the right answer; a higher one only saves work. */
    float floor = LOWEST_LOGIT;
    float drop = 32;
    float step = drop;
    for (int round = 0; round < 12; round++) {
        float guess = fmaxf(best - drop, LOWEST_LOGIT);
        bool enough = WITH_DTYPE(job->row.dtype, count_reaching, &job->row, guess) >= k;
        if (enough)
            floor = guess;
        step /= 2;
        drop += enough ? -step : step;
    }
    return job->ops->collect(job, job->maxima, floor, k);
}

KERNEL(kernel_template) = {
    .summary = "bisects for a floor, reading the row each time",
    .top_k = top_k,
};
