/* Whether an answer is one that the reference allows. */
#include "reference/reference.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool ref_reject(struct ref_fault *fault, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->message, sizeof fault->message, format, arguments);
    va_end(arguments);
    return false;
}

static bool is_token(const struct ref_row *row, int32_t id) {
    return id >= 0 && (size_t)id < row->vocab;
}

static bool is_copy_of(const struct ref_row *row, size_t id, const void *out, size_t index) {
    const char *original = row->bytes;
    const char *copy = out;
    return row->dtype == TKP_FLOAT32 ? memcmp(original + 4 * id, copy + 4 * index, 4) == 0
                                     : memcmp(original + 2 * id, copy + 2 * index, 2) == 0;
}

/* Where ties may come in any order, the right logits and no repeat among equal ones are enough.
 * The search for a repeat looks back a bounded way, so that an all-equal row stays linear. */
static bool is_tied_choice(const struct ref_row *row, const int32_t *ids, size_t rank,
                           float logit) {
    enum { LOOK_BACK = 16 };
    if (!is_token(row, ids[rank]) || row->logits[ids[rank]] != logit)
        return false;
    for (size_t back = 1; back <= rank && back <= LOOK_BACK; back++)
        if (ids[rank - back] == ids[rank])
            return false;
    return true;
}

static bool check_order(const struct ref_row *row, const int32_t *order, bool any_tie_order,
                        const int32_t *ids, size_t count, struct ref_fault *fault) {
    for (size_t rank = 0; rank < count; rank++) {
        float logit = row->logits[order[rank]];
        if (any_tie_order ? !is_tied_choice(row, ids, rank, logit) : ids[rank] != order[rank])
            return ref_reject(fault, "rank %zu holds id %d, not %d (logit %.9g)", rank, ids[rank],
                              order[rank], logit);
    }
    return true;
}

bool ref_check_top_k(const struct ref_row *row, const struct ref_tolerance *tolerance, int64_t k,
                     size_t width, const int32_t *ids, const void *values,
                     struct ref_fault *fault) {
    size_t count = k < (int64_t)row->unmasked ? (size_t)k : row->unmasked;
    if (width < count)
        return ref_reject(fault, "%zu tokens, not %zu", width, count);
    if (!check_order(row, row->order[TKP_TIES_EXACT], tolerance->any_tie_order, ids, count, fault))
        return false;
    for (size_t rank = 0; values && rank < count; rank++)
        if (!is_copy_of(row, (size_t)ids[rank], values, rank))
            return ref_reject(fault, "the value at rank %zu is %.9g, not %.9g", rank,
                              ref_load(values, row->dtype, rank), row->logits[ids[rank]]);
    for (size_t rank = count; rank < width; rank++)
        if (ids[rank] != -1 || (values && ref_load(values, row->dtype, rank) != -INFINITY))
            return ref_reject(fault, "entry %zu (id %d) should be padding", rank, ids[rank]);
    return true;
}

bool ref_check_count(const struct ref_expectation *expected, size_t kept, struct ref_fault *fault) {
    if (kept < expected->fewest || kept > expected->most)
        return ref_reject(fault, "%zu tokens kept, not %zu to %zu", kept, expected->fewest,
                          expected->most);
    return true;
}

bool ref_check_apply(const struct ref_expectation *expected, const void *out,
                     struct ref_fault *fault) {
    const struct ref_row *row = expected->row;
    size_t kept = 0;
    float lowest = INFINITY;
    for (size_t id = 0; id < row->vocab; id++) {
        float logit = ref_load(out, row->dtype, id);
        if (logit == -INFINITY && row->status == TKP_OK)
            continue;
        if (!is_copy_of(row, id, out, id))
            return ref_reject(fault, "id %zu became %.9g from %.9g", id, logit, row->logits[id]);
        kept++;
        lowest = logit < lowest ? logit : lowest;
    }
    if (row->status != TKP_OK)
        return true;
    if (!ref_check_count(expected, kept, fault))
        return false;
    for (size_t rank = 0; rank < kept; rank++) {
        int32_t id = expected->order[rank];
        bool excused = expected->tolerance.any_tie_order && row->logits[id] == lowest;
        if (!excused && ref_load(out, row->dtype, (size_t)id) == -INFINITY)
            return ref_reject(fault, "id %d, of rank %zu among %zu kept, is masked", id, rank,
                              kept);
    }
    return true;
}

static bool is_same_value(float got, float wanted) {
    return isnan(wanted) ? isnan(got) : got == wanted && !signbit(got) == !signbit(wanted);
}

/* Rounding can take a kept logit to -inf, so this counts the tokens that are left after it. */
bool ref_check_rounded_apply(const struct ref_expectation *expected, const void *out,
                             tkp_dtype dtype, struct ref_fault *fault) {
    const struct ref_row *row = expected->row;
    bool is_filtered = row->status == TKP_OK;
    size_t unmasked = 0;
    for (size_t index = 0; index < (is_filtered ? expected->most : row->vocab); index++) {
        size_t id = is_filtered ? (size_t)expected->order[index] : index;
        float wanted = ref_round(row->logits[id], dtype);
        if (!is_same_value(ref_load(out, dtype, id), wanted))
            return ref_reject(fault, "id %zu became %.9g, not %.9g", id, ref_load(out, dtype, id),
                              wanted);
        unmasked += wanted != -INFINITY;
    }
    for (size_t id = 0; id < row->vocab; id++)
        unmasked -= ref_load(out, dtype, id) != -INFINITY;
    return unmasked == 0 || ref_reject(fault, "a dropped token is not masked");
}

/* The token must be float64's draw from one of the kept sets within the tolerance. */
bool ref_check_draw(const struct ref_expectation *expected, double uniform, int32_t token,
                    struct ref_fault *fault) {
    const struct ref_row *row = expected->row;
    if (row->status != TKP_OK)
        return token == -1 || ref_reject(fault, "a bad row drew %d, not -1", token);
    if (!is_token(row, token))
        return ref_reject(fault, "drew %d, which is no token", token);

    const struct ref_tolerance *tolerance = &expected->tolerance;
    double total = 0;
    double before = 0;
    double own = 0;
    for (size_t rank = 0; rank < expected->most; rank++) {
        int32_t id = expected->order[rank];
        total += expected->weights[rank];
        before += (id < token) * expected->weights[rank];
        if (id == token || (tolerance->any_tie_order && row->logits[id] == row->logits[token]))
            own = expected->weights[rank];
        if (rank + 1 >= expected->fewest && own > 0 &&
            before <= (uniform + tolerance->uniform) * total &&
            before + own > (uniform - tolerance->uniform) * total)
            return true;
    }
    if (own == 0)
        return ref_reject(fault, "drew %d, which is not kept or has probability 0", token);
    return ref_reject(fault, "drew %d for u = %.17g, but its share is [%.9g, %.9g)", token, uniform,
                      before / total, (before + own) / total);
}

static bool is_probability(double got, double wanted, const struct ref_tolerance *tolerance) {
    static const double smallest_checked = 1e-30;
    if (wanted <= smallest_checked)
        return got >= 0 && got <= 2 * smallest_checked;
    return fabs(got - wanted) <= tolerance->probability * wanted;
}

static bool check_sum(const float *probabilities, size_t count,
                      const struct ref_tolerance *tolerance, struct ref_fault *fault) {
    double sum = 0;
    for (size_t index = 0; index < count; index++)
        sum += probabilities[index];
    return fabs(sum - 1) <= tolerance->sum ||
           ref_reject(fault, "the probabilities sum to %.9f", sum);
}

bool ref_check_candidates(const struct ref_expectation *expected, size_t kept, size_t count,
                          const int32_t *ids, const float *probabilities, struct ref_fault *fault) {
    const struct ref_tolerance *tolerance = &expected->tolerance;
    if (count > kept)
        return ref_reject(fault, "%zu tokens listed of %zu kept", count, kept);
    if (!ref_check_count(expected, kept, fault) ||
        !check_order(expected->row, expected->order, tolerance->any_tie_order, ids, count, fault))
        return false;
    if (!probabilities || kept == 0)
        return true;
    double total = 0;
    for (size_t rank = 0; rank < kept; rank++)
        total += expected->weights[rank];
    for (size_t rank = 0; rank < count; rank++)
        if (!is_probability(probabilities[rank], expected->weights[rank] / total, tolerance))
            return ref_reject(fault, "rank %zu has probability %.9g, not %.9g", rank,
                              probabilities[rank], expected->weights[rank] / total);
    return count < kept || check_sum(probabilities, count, tolerance, fault);
}

/* The tokens that log-probabilities are of: the first `count` of a row in some order. */
struct softmax {
    const struct ref_row *row;
    const int32_t *order;
    size_t count;
    double temperature, log_total;
};

static double log_weight_of(const struct softmax *softmax, int32_t id) {
    const float *logits = softmax->row->logits;
    return ref_log_weight(logits[id], logits[softmax->order[0]], softmax->temperature);
}

static bool check_logprob(const struct softmax *softmax, int32_t id, float got,
                          struct ref_fault *fault) {
    double wanted = log_weight_of(softmax, id) - softmax->log_total;
    double allowed = softmax->count == 1 ? 0 : 2e-5 + 1e-6 * fabs(wanted);
    bool right = isinf(got) ? got < 0 && wanted < -0.999999 * FLT_MAX
                            : isfinite(wanted) && fabs(got - wanted) <= allowed;
    return right ||
           ref_reject(fault, "id %d has the log-probability %.9g, not %.9g", id, got, wanted);
}

bool ref_check_logprobs(const struct ref_expectation *expected, const struct ref_row *raw,
                        int32_t token, const tkp_logprobs *logprobs, struct ref_fault *fault) {
    struct softmax softmax = {expected->row, expected->order, expected->most, expected->temperature,
                              0};
    if (logprobs->of == TKP_LOGPROBS_RAW)
        softmax = (struct softmax){raw, raw->order[TKP_TIES_EXACT], raw->unmasked, 1, 0};
    int64_t wanted = logprobs->wanted ? *logprobs->wanted : (int64_t)logprobs->width;
    size_t listed = 0;
    if (token >= 0 && wanted >= 0) {
        double total = 0;
        for (size_t rank = 0; rank < softmax.count; rank++)
            total += exp(log_weight_of(&softmax, softmax.order[rank]));
        softmax.log_total = log(total);
        listed = (size_t)wanted < softmax.count ? (size_t)wanted : softmax.count;
        if (!check_logprob(&softmax, token, *logprobs->drawn, fault) ||
            !check_order(softmax.row, softmax.order, false, logprobs->top_ids, listed, fault))
            return false;
    } else if (!isnan(*logprobs->drawn)) {
        return ref_reject(fault, "the drawn token has the log-probability %.9g, not NaN",
                          *logprobs->drawn);
    }
    for (size_t rank = 0; rank < listed; rank++)
        if (!check_logprob(&softmax, logprobs->top_ids[rank], logprobs->top_logprobs[rank], fault))
            return false;
    for (size_t rank = listed; rank < logprobs->width; rank++)
        if (logprobs->top_ids[rank] != -1 || logprobs->top_logprobs[rank] != -INFINITY)
            return ref_reject(fault, "entry %zu (id %d) should be padding", rank,
                              logprobs->top_ids[rank]);
    return true;
}

bool ref_check_softmax(const struct ref_row *row, const struct ref_tolerance *tolerance,
                       const float *out, struct ref_fault *fault) {
    if (row->status != TKP_OK) {
        for (size_t id = 0; id < row->vocab; id++)
            if (!isnan(out[id]))
                return ref_reject(fault, "id %zu of a bad row is %.9g, not NaN", id, out[id]);
        return true;
    }
    float best = row->logits[row->order[TKP_TIES_EXACT][0]];
    double total = 0;
    for (size_t id = 0; id < row->vocab; id++)
        total += exp(ref_log_weight(row->logits[id], best, 1));
    for (size_t id = 0; id < row->vocab; id++) {
        double log_weight = ref_log_weight(row->logits[id], best, 1);
        double wanted = exp(log_weight) / total;
        if (isinf(log_weight) ? out[id] != 0 : !is_probability(out[id], wanted, tolerance))
            return ref_reject(fault, "id %zu has probability %.9g, not %.9g", id, out[id], wanted);
    }
    return check_sum(out, row->vocab, tolerance, fault);
}

/* The tolerance is on the finite magnitudes of the whole row. Once those so far add up to more than
 * a float32 holds, a sum may have overflowed, and nothing is promised. */
bool ref_check_cumsum(const struct ref_row *row, const struct ref_tolerance *tolerance,
                      const float *out, struct ref_fault *fault) {
    double allowed = 0;
    for (size_t id = 0; id < row->vocab; id++)
        if (isfinite(row->logits[id]))
            allowed += tolerance->sum * fabs((double)row->logits[id]);
    double sum = 0;
    double magnitude = 0;
    for (size_t id = 0; id < row->vocab; id++) {
        sum += row->logits[id];
        magnitude += isfinite(row->logits[id]) ? fabs((double)row->logits[id]) : 0;
        if (magnitude > FLT_MAX)
            break;
        bool right =
            isnan(sum) ? isnan(out[id]) : out[id] == (float)sum || fabs(out[id] - sum) <= allowed;
        if (!right)
            return ref_reject(fault, "running sum %zu is %.9g, not %.9g", id, out[id], sum);
    }
    return true;
}
