/* A plain float64 statement of what each operation means, and checkers that say whether an answer
 * lies within the documented tolerances. It shares no code with the library.
 *
 * Rank a row once (ref_rank), work out what one set of parameters allows (ref_expect), then check
 * any number of answers. A check allocates nothing and reads at most the row. */
#ifndef REFERENCE_H
#define REFERENCE_H

#include <topkp.h>

#ifdef __cplusplus
extern "C" {
#endif

struct ref_row {
    tkp_status status; /* TKP_OK, TKP_ERROR_ROW_NAN or TKP_ERROR_ROW_MASKED */
    tkp_dtype dtype;
    size_t vocab;
    size_t unmasked;   /* 0 for a bad row */
    void *bytes;       /* a copy of the row as it came */
    float *logits;     /* in id order */
    int32_t *order[2]; /* the unmasked ids in rank order, for each tkp_ties */
};

/* False if memory runs out. Free the row either way. */
bool ref_rank(struct ref_row *row, const void *logits, tkp_dtype dtype, size_t vocab);
void ref_row_free(struct ref_row *row);

/* Writes the float32 row that the edits of `params` give. False if memory runs out. */
bool ref_edit(const void *logits, tkp_dtype dtype, size_t vocab, const tkp_params *params,
              float *edited);

/* Ranks that row. Expect of it what `params` does without edits, which ref_expect ignores. */
bool ref_rank_edited(struct ref_row *row, const struct ref_row *raw, const tkp_params *params);

/* The nearest value of the dtype. */
float ref_round(float logit, tkp_dtype dtype);

size_t ref_dtype_size(tkp_dtype dtype);
float ref_load(const void *logits, tkp_dtype dtype, size_t index);

struct ref_tolerance {
    double top_p;       /* the cut lies between those for p - this and p + this */
    double min_p;       /* likewise, but relative */
    double uniform;     /* the draw is float64's for a uniform this near; 1 allows any kept token */
    double probability; /* relative, for each probability above 1e-30 */
    double sum;         /* of the probabilities, from 1; and of a running sum, relative to sum|x| */
    bool any_tie_order; /* for peers, which rank equal logits as they please */
};

/* What topkp promises. For a peer, copy it and loosen it. */
extern const struct ref_tolerance ref_promised;

/* The answers that one row and one set of valid parameters allow. It points into the row. */
struct ref_expectation {
    const struct ref_row *row;
    struct ref_tolerance tolerance;
    const int32_t *order; /* every kept set is a prefix of this */
    size_t kept;          /* float64's own answer */
    size_t fewest, most;  /* the sizes within the tolerance; narrow them once the size is known */
    double temperature;   /* of the draw */
    double *weights;      /* by rank, for `most` tokens: what the draw sees, the best being 1 */
};

/* False if memory runs out. Free the expectation either way. */
bool ref_expect(struct ref_expectation *expected, const struct ref_row *row,
                const tkp_params *params, const struct ref_tolerance *tolerance);
void ref_expectation_free(struct ref_expectation *expected);

/* Each check returns true for a right answer, and otherwise says here what is wrong. For a bad row
 * the right answer is the one that topkp.h describes. */
struct ref_fault {
    char message[240];
};

/* `ids` and `values` (the row's dtype; may be NULL) hold `width` entries, padding included. */
bool ref_check_top_k(const struct ref_row *row, const struct ref_tolerance *tolerance, int64_t k,
                     size_t width, const int32_t *ids, const void *values, struct ref_fault *fault);

/* The size of the kept set. */
bool ref_check_count(const struct ref_expectation *expected, size_t kept, struct ref_fault *fault);

bool ref_check_apply(const struct ref_expectation *expected, const void *out,
                     struct ref_fault *fault);

/* For an edited row whose kept set has `most` tokens, written out in the caller's dtype. */
bool ref_check_rounded_apply(const struct ref_expectation *expected, const void *out,
                             tkp_dtype dtype, struct ref_fault *fault);

bool ref_check_draw(const struct ref_expectation *expected, double uniform, int32_t token,
                    struct ref_fault *fault);

/* The best `count` of `kept` tokens in rank order. `probabilities` may be NULL. */
bool ref_check_candidates(const struct ref_expectation *expected, size_t kept, size_t count,
                          const int32_t *ids, const float *probabilities, struct ref_fault *fault);

/* The first row of `logprobs`, where `token` was drawn from `most` kept tokens, or is -1 for a bad
 * row. `raw` is the row before any edits. */
bool ref_check_logprobs(const struct ref_expectation *expected, const struct ref_row *raw,
                        int32_t token, const tkp_logprobs *logprobs, struct ref_fault *fault);

bool ref_check_softmax(const struct ref_row *row, const struct ref_tolerance *tolerance,
                       const float *out, struct ref_fault *fault);

bool ref_check_cumsum(const struct ref_row *row, const struct ref_tolerance *tolerance,
                      const float *out, struct ref_fault *fault);

/* Records the message and returns false. */
bool ref_reject(struct ref_fault *fault, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The log of a token's probability over the best token's. Tokens at +inf share all the mass. */
double ref_log_weight(float logit, float best, double temperature);

#ifdef __cplusplus
}
#endif

#endif
