#include "reference/check/settings.h"

#include <math.h>

static const double almost_one = 1 - 0x1p-53;

/* A count at or beside a size where some kernel may change its method. */
static int64_t any_count(struct rng *rng, size_t vocab, size_t unmasked) {
    size_t any = rng_size(rng, vocab);
    size_t power = 1;
    while (2 * power <= any)
        power *= 2;
    size_t fraction = vocab >> rng_below(rng, 10);
    size_t counts[] = {any, any, any, any, power, power, power, fraction, unmasked, 40, 1000};
    int64_t count = (int64_t)RNG_PICK(rng, counts);
    count += (int64_t)rng_below(rng, 3) - 1;
    if (rng_percent(rng, 2))
        return rng_percent(rng, 50) ? INT32_MAX : INT64_MAX;
    return count < 1 ? 1 : count;
}

static double any_top_p(struct rng *rng) {
    double any = rng_unit(rng);
    double tiny = ldexp(1, -(int)rng_size(rng, 40));
    double values[] = {any, any, any, 0.5, 0.9, 0.9, 0.95, 0.99, 1 - tiny, tiny, 0, almost_one};
    return RNG_PICK(rng, values);
}

static double any_min_p(struct rng *rng) {
    double any = rng_unit(rng);
    double tiny = ldexp(1, -(int)rng_size(rng, 1074));
    double values[] = {any, any, tiny, tiny, tiny, 0.05, 0.1, 1e-4, 1};
    return RNG_PICK(rng, values);
}

static double any_temperature(struct rng *rng) {
    double mild = 0.1 + 2 * rng_unit(rng);
    double extreme = ldexp(mild, (int)rng_below(rng, 190) - 95);
    double values[] = {0.6, 0.8, 0.8, mild, mild, mild, mild, 10, 0.01, extreme, 1e-30, 1e30, 0};
    return RNG_PICK(rng, values);
}

static double any_uniform(struct rng *rng) {
    double any = rng_unit(rng);
    double values[] = {any, any, any, any, any, 0.5, 0, almost_one};
    return RNG_PICK(rng, values);
}

struct settings make_settings(struct rng *rng, size_t vocab, size_t unmasked) {
    static const int64_t top_k_off[] = {0, 0, -1, INT64_MIN};
    struct settings settings = {.params = TKP_PARAMS_INIT};
    tkp_params *params = &settings.params;
    params->top_k =
        rng_percent(rng, 50) ? any_count(rng, vocab, unmasked) : RNG_PICK(rng, top_k_off);
    if (rng_percent(rng, 70))
        params->top_p = any_top_p(rng);
    if (rng_percent(rng, 25))
        params->min_p = any_min_p(rng);
    if (rng_percent(rng, 55))
        params->temperature = any_temperature(rng);
    if (rng_percent(rng, 20))
        params->min_keep = any_count(rng, vocab, unmasked);
    params->ties = rng_percent(rng, 30) ? TKP_TIES_KEEP : TKP_TIES_EXACT;
    params->temperature_last = rng_percent(rng, 25);
    settings.uniform = any_uniform(rng);
    settings.k = any_count(rng, vocab, unmasked);
    settings.list_width = rng_percent(rng, 30) ? vocab : rng_size(rng, vocab + 2);
    settings.in_place = rng_percent(rng, 40);
    settings.omit_optional = rng_percent(rng, 20);
    return settings;
}

void choose_logprobs(struct rng *rng, size_t vocab, struct settings *settings) {
    size_t any = rng_size(rng, vocab + 2);
    size_t widths[] = {0, 1, 5, 20, any};
    settings->logprobs_of = rng_percent(rng, 50) ? TKP_LOGPROBS_RAW : TKP_LOGPROBS_SAMPLED;
    settings->logprobs_width = RNG_PICK(rng, widths);
    size_t wanted = rng_percent(rng, 70) ? settings->logprobs_width + 1
                                         : rng_below(rng, settings->logprobs_width + 1);
    settings->logprobs_wanted = (int32_t)wanted - 1;
}

/* What moves in steps with the knob: the drawn token for the uniform, else the kept count. */
static int32_t observe(tkp_context *context, const tkp_batch *row, const struct settings *settings,
                       const double *knob) {
    int32_t result = -1;
    if (knob == &settings->uniform) {
        tkp_sample(context, row, &settings->params, 1, knob, &result, NULL);
        return result;
    }
    int32_t id;
    int32_t count;
    float probability;
    tkp_candidate_list list = {1, &id, &probability, &count, &result, NULL};
    tkp_candidates(context, row, &settings->params, 1, NULL, &list, NULL);
    return result;
}

/* Bisects between the knob's value and `far`. Leaves the knob alone if nothing changes there. */
static void find_edge(tkp_context *context, const tkp_batch *row, struct settings *settings,
                      double *knob, double far, bool stop_short) {
    double near = *knob;
    int32_t start = observe(context, row, settings, knob);
    *knob = far;
    if (observe(context, row, settings, knob) == start)
        far = near;
    for (int step = 0; step < 64; step++) {
        *knob = (near + far) / 2;
        if (*knob == near || *knob == far)
            break;
        *(observe(context, row, settings, knob) == start ? &near : &far) = *knob;
    }
    *knob = stop_short ? near : far;
}

void move_to_edge(struct rng *rng, tkp_context *context, const tkp_batch *row,
                  struct settings *settings) {
    tkp_params *params = &settings->params;
    if (params->top_p < 1 && rng_percent(rng, 35))
        find_edge(context, row, settings, &params->top_p, params->top_p < 0.5 ? almost_one : 0,
                  rng_percent(rng, 50));
    else if (params->min_p > 0 && rng_percent(rng, 25))
        find_edge(context, row, settings, &params->min_p, params->min_p / 256,
                  rng_percent(rng, 50));
    if (rng_percent(rng, 25))
        find_edge(context, row, settings, &settings->uniform,
                  settings->uniform < 0.5 ? almost_one : 0, rng_percent(rng, 50));
}
