/* radix: radix select on order-preserving keys, by count or by mass. Each round takes a histogram
 * of the next digit and keeps the bucket that holds the cut. A histogram cannot be vectorised, so
 * a vector pass first drops the tokens that cannot matter: for top-k that is the `sampled` kernel,
 * which it therefore trails. Linear on any row. Its top-p pays for an exact exp of the whole row.
 */
#include "kernels/keys.h"
#include "kernels/sampled.h"

#define DIGIT_BITS 8
#define DIGITS (1U << DIGIT_BITS)

/* The tokens that share every digit so far. Without weights, each token's amount is 1. */
struct bucket {
    uint32_t *keys; /* less the list's lowest, so that no round is spent on shared digits */
    const float *weights;
    size_t count;
};

static uint64_t amount_of(const struct bucket *bucket, size_t i) {
    return bucket->weights ? mass_of(bucket->weights[i]) : 1;
}

/* Finds the digit at which `*goal` is reached, and takes the amount above it off the goal. */
static uint32_t find_digit(const struct bucket *bucket, unsigned shift, uint64_t *goal) {
    uint64_t amounts[DIGITS] = {0};
    for (size_t i = 0; i < bucket->count; i++)
        amounts[(bucket->keys[i] >> shift) % DIGITS] += amount_of(bucket, i);
    uint32_t digit = DIGITS - 1;
    for (; amounts[digit] < *goal; digit--)
        *goal -= amounts[digit];
    return digit;
}

/* Returns how many tokens had a higher digit. */
static size_t keep_digit(struct bucket *bucket, unsigned shift, uint32_t digit, float *weights) {
    size_t count = 0;
    size_t above = 0;
    for (size_t i = 0; i < bucket->count; i++) {
        uint32_t own = (bucket->keys[i] >> shift) % DIGITS;
        bucket->keys[count] = bucket->keys[i];
        if (bucket->weights)
            weights[count] = bucket->weights[i];
        count += own == digit;
        above += own > digit;
    }
    bucket->weights = bucket->weights ? weights : NULL;
    bucket->count = count;
    return above;
}

/* A cut is applied by comparing floats, which takes denormals for zero if the caller flushes them.
 */
static uint32_t key_as_compared(float logit) { return key_of(logit == 0 ? 0 : logit); }

static struct cut cut_by_amount(struct job *job, const float *weights, uint64_t amount) {
    struct tokens *tokens = &job->tokens;
    struct bucket bucket = {job->scratch[0], weights, tokens->count};
    struct extent extent = job->ops->extent(tokens);
    uint32_t lowest = key_as_compared(extent.lowest);
    for (size_t i = 0; i < bucket.count; i++)
        bucket.keys[i] = key_as_compared(tokens->logits[i]) - lowest;
    uint64_t goal = amount;
    size_t above = 0;
    unsigned shift = bit_length(key_as_compared(extent.highest) - lowest);
    while (shift > 0) {
        shift = shift > DIGIT_BITS ? shift - DIGIT_BITS : 0;
        above += keep_digit(&bucket, shift, find_digit(&bucket, shift, &goal), job->scratch[1]);
    }
    struct cut cut = cut_among_equals(logit_of_key(bucket.keys[0] + lowest), bucket.count,
                                      amount_of(&bucket, 0), above, amount - goal, amount);
    cut.mass = weights ? cut.mass : 0;
    return cut;
}

static tkp_status top_k(struct job *job, size_t k) {
    tkp_status status = PER_ISA(tkp_sampled_top_k)(job, k);
    if (status == TKP_OK && job->tokens.count > k)
        job->ops->trim(&job->tokens, cut_by_amount(job, NULL, k), TKP_TIES_EXACT);
    return status;
}

static tkp_status top_p(struct job *job, double p, float inverse_temperature, struct cut *nucleus) {
    struct weighing weighing = {best_of_row(job), inverse_temperature};
    if (!(weighing.best > -INFINITY))
        return status_of_unusable(weighing.best);
    uint64_t total = row_mass(job, weighing);
    size_t vocab = job->row.vocab;
    job->ops->collect(job, job->maxima, nucleus_floor(weighing, p, total, vocab), vocab);
    job->ops->weigh(&job->tokens, weighing);
    *nucleus = cut_by_amount(job, job->tokens.weights, nucleus_mass(p, total));
    return TKP_OK;
}

KERNEL(radix) = {
    .summary = "finds the cut a few bits at a time, from histograms of the logits' bits",
    .top_k = top_k,
    .top_p = top_p,
};
