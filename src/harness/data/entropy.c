#include "harness/data/entropy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double tolerance = 0.001;

static size_t best_token(const float *logits, size_t vocab) {
    size_t best = 0;
    for (size_t id = 1; id < vocab; id++)
        if (logits[id] > logits[best])
            best = id;
    return best;
}

/* A search takes many entropies of each row, so the library's vector softmax does the work. The
 * best token's probability then gives every other's logarithm. */
double row_entropy(const float *logits, size_t vocab) {
    static tkp_context *context;
    float *probabilities = allocate(vocab, sizeof *probabilities);
    const tkp_batch row = {.logits = logits, .dtype = TKP_FLOAT32, .rows = 1, .vocab = vocab};
    const int64_t one = 1;
    int32_t best = 0;
    if ((!context && tkp_context_create(NULL, &context, NULL) != TKP_OK) ||
        tkp_top_k(context, &row, &one, 1, 1, &best, NULL, NULL) != TKP_OK ||
        tkp_softmax(context, &row, probabilities, 0, NULL) != TKP_OK)
        out_of_memory();
    double entropy = -log((double)probabilities[best]);
    for (size_t id = 0; id < vocab; id++) {
        float term = probabilities[id] * (logits[best] - logits[id]);
        entropy += term > 0 ? term : 0; /* an infinite logit makes it NaN */
    }
    free(probabilities);
    return entropy;
}

bool seek_entropy(float *logits, size_t vocab, double entropy, reshape_row *reshape,
                  const void *context, struct range amounts) {
    enum { MOST_HALVINGS = 30 };
    for (int halving = 0; halving < MOST_HALVINGS; halving++) {
        double amount = (amounts.low + amounts.high) / 2;
        reshape(logits, context, amount);
        double excess = row_entropy(logits, vocab) - entropy;
        if (fabs(excess) < tolerance * 0.9) /* the rest is for the softmax's own error */
            return true;
        *(excess > 0 ? &amounts.low : &amounts.high) = amount;
    }
    return false;
}

struct unscaled_row {
    float *logits;
    size_t vocab;
    double best, mean; /* the mean leaves out the best, which may be an outlier */
};

/* Gaps widen downwards from the best logit, and narrow towards the mean. So no logit ever exceeds
 * the old best, and those that matter keep their precision in 16 bits too. */
static void scale(float *logits, const void *context, double log_factor) {
    const struct unscaled_row *row = context;
    double fixed = log_factor > 0 ? row->best : row->mean;
    double factor = exp(log_factor);
    for (size_t id = 0; id < row->vocab; id++)
        logits[id] = (float)(fixed + factor * (row->logits[id] - fixed));
}

bool scale_to_entropy(float *logits, size_t vocab, double entropy) {
    if (fabs(row_entropy(logits, vocab) - entropy) < tolerance * 0.9)
        return true;
    size_t best = best_token(logits, vocab);
    struct unscaled_row row = {allocate(vocab, sizeof *logits), vocab, 0, 0};
    memcpy(row.logits, logits, vocab * sizeof *logits);
    /* No scale could part two best logits that happen to be equal. */
    row.best = row.logits[best] = nextafterf(logits[best], INFINITY);
    double sum = 0;
    size_t count = 0;
    for (size_t id = 0; id < vocab; id++) {
        if (id != best && isfinite(logits[id])) {
            sum += logits[id];
            count++;
        }
    }
    row.mean = count ? sum / (double)count : row.best;
    bool ok = seek_entropy(logits, vocab, entropy, scale, &row, (struct range){-28, 28});
    free(row.logits);
    return ok;
}
