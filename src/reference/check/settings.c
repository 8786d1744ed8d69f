#include "reference/check/settings.h"

#include <math.h>

static const double almost_one = 1 - 0x1p-53;

/* A count at or beside a size where some kernel may change its method. */
static int64_t any_count(struct dice *dice, size_t vocab, size_t unmasked) {
    size_t any = dice_size(dice, vocab);
    size_t power = 1;
    while (2 * power <= any)
        power *= 2;
    size_t fraction = vocab >> dice_below(dice, 10);
    size_t counts[] = {any, any, any, any, power, power, power, fraction, unmasked, 40, 1000};
    int64_t count = (int64_t)DICE_PICK(dice, counts);
    count += (int64_t)dice_below(dice, 3) - 1;
    if (dice_percent(dice, 2))
        return dice_percent(dice, 50) ? INT32_MAX : INT64_MAX;
    return count < 1 ? 1 : count;
}

static double any_top_p(struct dice *dice) {
    double any = dice_unit(dice);
    double tiny = ldexp(1, -(int)dice_size(dice, 40));
    double values[] = {any, any, any, 0.5, 0.9, 0.9, 0.95, 0.99, 1 - tiny, tiny, 0, almost_one};
    return DICE_PICK(dice, values);
}

static double any_min_p(struct dice *dice) {
    double any = dice_unit(dice);
    double tiny = ldexp(1, -(int)dice_size(dice, 1074));
    double values[] = {any, any, tiny, tiny, tiny, 0.05, 0.1, 1e-4, 1};
    return DICE_PICK(dice, values);
}

static double any_temperature(struct dice *dice) {
    double mild = 0.1 + 2 * dice_unit(dice);
    double extreme = ldexp(mild, (int)dice_below(dice, 190) - 95);
    double values[] = {0.6, 0.8, 0.8, mild, mild, mild, mild, 10, 0.01, extreme, 1e-30, 1e30, 0};
    return DICE_PICK(dice, values);
}

static double any_uniform(struct dice *dice) {
    double any = dice_unit(dice);
    double values[] = {any, any, any, any, any, 0.5, 0, almost_one};
    return DICE_PICK(dice, values);
}

struct settings make_settings(struct dice *dice, size_t vocab, size_t unmasked) {
    static const int64_t top_k_off[] = {0, 0, -1, INT64_MIN};
    struct settings settings = {.params = TKP_PARAMS_INIT};
    tkp_params *params = &settings.params;
    params->top_k =
        dice_percent(dice, 50) ? any_count(dice, vocab, unmasked) : DICE_PICK(dice, top_k_off);
    if (dice_percent(dice, 70))
        params->top_p = any_top_p(dice);
    if (dice_percent(dice, 25))
        params->min_p = any_min_p(dice);
    if (dice_percent(dice, 55))
        params->temperature = any_temperature(dice);
    if (dice_percent(dice, 20))
        params->min_keep = any_count(dice, vocab, unmasked);
    params->ties = dice_percent(dice, 30) ? TKP_TIES_KEEP : TKP_TIES_EXACT;
    params->temperature_last = dice_percent(dice, 25);
    settings.uniform = any_uniform(dice);
    settings.k = any_count(dice, vocab, unmasked);
    settings.list_width = dice_percent(dice, 30) ? vocab : dice_size(dice, vocab + 2);
    settings.in_place = dice_percent(dice, 40);
    settings.omit_optional = dice_percent(dice, 20);
    return settings;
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

void move_to_edge(struct dice *dice, tkp_context *context, const tkp_batch *row,
                  struct settings *settings) {
    tkp_params *params = &settings->params;
    if (params->top_p < 1 && dice_percent(dice, 35))
        find_edge(context, row, settings, &params->top_p, params->top_p < 0.5 ? almost_one : 0,
                  dice_percent(dice, 50));
    else if (params->min_p > 0 && dice_percent(dice, 25))
        find_edge(context, row, settings, &params->min_p, params->min_p / 256,
                  dice_percent(dice, 50));
    if (dice_percent(dice, 25))
        find_edge(context, row, settings, &settings->uniform,
                  settings->uniform < 0.5 ? almost_one : 0, dice_percent(dice, 50));
}
