/* sampled: guesses from a sample a floor that a few more than k tokens reach, and collects those in
 * one pass. A floor that proves too high is lowered, twice at most. One read of the row, plus work
 * in proportion to k; the fastest for large k. */
#include "kernels/sampled.h"

tkp_status PER_ISA(tkp_sampled_top_k)(struct job *job, size_t k) {
    const struct primitives *ops = job->ops;
    size_t vocab = job->row.vocab;
    float *sample = job->scratch[1];
    fetch_parts(job, PART_CUTS);
    /* This many lines balance the sample's cost against that of the tokens collected in vain. */
    size_t size =
        ops->take_sample(&job->row, (size_t)(cbrtf((float)k * (float)vocab) / 3) + 16, sample);
    float expected = (float)k * (float)size / (float)vocab;
    float deviation = sqrtf(expected * (1 - (float)k / (float)vocab));
    /* A margin that chance rarely beats; then far more; then no floor at all. */
    const size_t ranks[] = {(size_t)(expected + 2.5F * deviation) + 3,
                            (size_t)(2 * expected + 6 * deviation) + 32};
    for (size_t attempt = 0;; attempt++) {
        float floor = LOWEST_LOGIT;
        if (attempt < 2)
            floor = ops->floor_of_best(job, sample, size, ranks[attempt], (size_t)(deviation / 3));
        tkp_status status = ops->collect(job, NULL, floor, k);
        if (status != TKP_OK || job->tokens.count >= k || floor == LOWEST_LOGIT)
            return status;
    }
}

KERNEL(sampled) = {
    .summary = "guesses the cut from a sample of the row, then collects what lies above it",
    .top_k = PER_ISA(tkp_sampled_top_k),
};
