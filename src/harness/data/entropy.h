/* The entropy of a row's softmax, in nats: measuring it, and giving a row a chosen one. */
#ifndef HARNESS_ENTROPY_H
#define HARNESS_ENTROPY_H

#include "harness/model/cell.h"

/* The row holds no NaN, and not only -inf. */
double row_entropy(const float *logits, size_t vocab);

/* Rewrites a row so that its entropy falls as `amount` rises. */
typedef void reshape_row(float *logits, const void *context, double amount);

/* Reshapes the row by the amount, within `amounts`, that gives it this entropy to 0.001 nats. Where
 * there is none it returns false, and leaves the row as near as it came. */
bool seek_entropy(float *logits, size_t vocab, double entropy, reshape_row *reshape,
                  const void *context, struct range amounts);

/* Does so by scaling the gaps between the logits, as a temperature would. */
bool scale_to_entropy(float *logits, size_t vocab, double entropy);

#endif
