/* The filters, step by step as docs/semantics.md gives them. */
#include "reference/reference.h"

#include <math.h>
#include <stdlib.h>

/* A mass "reaches" a target that it misses by no more than this factor. */
static const double reach = 1 - 0x1p-21;

const struct ref_tolerance ref_promised = {
    .top_p = 4e-6, .min_p = 1e-5, .uniform = 4e-6, .probability = 2e-5, .sum = 1e-6};

/* What top-k left, as top-p and min-p see it. */
struct pool {
    const struct ref_expectation *expected;
    size_t count;
    double temperature;
    double total; /* of expected->weights */
};

double ref_log_weight(float logit, float best, double temperature) {
    if (isinf(best))
        return logit == best ? 0 : -INFINITY;
    return ((double)logit - (double)best) / temperature;
}

static float logit_at(const struct ref_expectation *expected, size_t rank) {
    return expected->row->logits[expected->order[rank]];
}

static double log_weight_at(const struct pool *pool, size_t rank) {
    return ref_log_weight(logit_at(pool->expected, rank), logit_at(pool->expected, 0),
                          pool->temperature);
}

static void weigh(struct pool *pool) {
    for (size_t rank = 0; rank < pool->count; rank++) {
        pool->expected->weights[rank] = exp(log_weight_at(pool, rank));
        pool->total += pool->expected->weights[rank];
    }
}

static size_t top_k_cut(const struct ref_expectation *expected, const tkp_params *params) {
    size_t unmasked = expected->row->unmasked;
    int64_t k = params->top_k > params->min_keep ? params->top_k : params->min_keep;
    if (params->top_k <= 0 || k >= (int64_t)unmasked)
        return unmasked;
    size_t count = (size_t)k;
    while (params->ties == TKP_TIES_KEEP && count < unmasked &&
           logit_at(expected, count) == logit_at(expected, count - 1))
        count++;
    return count;
}

static size_t top_p_cut(const struct pool *pool, double top_p) {
    if (top_p >= 1)
        return pool->count;
    size_t count = 0;
    double mass = 0;
    while (count < pool->count && mass < top_p * pool->total * reach)
        mass += pool->expected->weights[count++];
    return count;
}

/* In logarithms, so that no ratio underflows. The best token always reaches its own probability. */
static size_t min_p_cut(const struct pool *pool, double min_p, double error) {
    if (min_p == 0)
        return pool->count;
    double floor = fmin(log(min_p) + log((1 + error) * reach), 0);
    size_t count = 0;
    while (count < pool->count && log_weight_at(pool, count) >= floor)
        count++;
    return count;
}

/* `lean` is -1 for the smallest set within the tolerance, 1 for the largest, 0 for float64's. */
static size_t kept_count(const struct pool *pool, const tkp_params *params, double lean) {
    const struct ref_tolerance *tolerance = &pool->expected->tolerance;
    size_t by_mass = top_p_cut(pool, params->top_p + (params->top_p < 1) * lean * tolerance->top_p);
    size_t by_ratio = min_p_cut(pool, params->min_p, -lean * tolerance->min_p);
    size_t count = by_mass < by_ratio ? by_mass : by_ratio;
    if ((int64_t)count < params->min_keep)
        return params->min_keep < (int64_t)pool->count ? (size_t)params->min_keep : pool->count;
    return count;
}

bool ref_expect(struct ref_expectation *expected, const struct ref_row *row,
                const tkp_params *params, const struct ref_tolerance *tolerance) {
    tkp_params greedy = TKP_PARAMS_INIT;
    greedy.top_k = 1;
    if (params->temperature == 0)
        params = &greedy;
    *expected = (struct ref_expectation){.row = row,
                                         .tolerance = *tolerance,
                                         .order = row->order[params->ties],
                                         .temperature = params->temperature};
    if (row->status != TKP_OK)
        return true;

    struct pool pool = {expected, top_k_cut(expected, params),
                        params->temperature_last ? 1 : params->temperature, 0};
    expected->weights = malloc(pool.count * sizeof(double));
    if (!expected->weights)
        return false;
    weigh(&pool);
    expected->fewest = kept_count(&pool, params, -1);
    expected->kept = kept_count(&pool, params, 0);
    expected->most = kept_count(&pool, params, 1);
    if (params->temperature_last)
        weigh(&(struct pool){expected, expected->most, params->temperature, 0});
    return true;
}

void ref_expectation_free(struct ref_expectation *expected) {
    free(expected->weights);
    *expected = (struct ref_expectation){0};
}
