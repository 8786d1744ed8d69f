/* The edits, step by step as docs/semantics.md gives them, on a whole copy of the row. */
#include "reference/reference.h"

#include <math.h>
#include <stdlib.h>

struct sightings {
    uint32_t in_prompt, in_history;
};

static void add_biases(tkp_bias_list biases, float *logits) {
    for (size_t index = 0; index < biases.count; index++) {
        int32_t id = biases.ids[index];
        float value = biases.values[index];
        if (id != -1)
            logits[id] = value == -INFINITY ? -INFINITY : logits[id] + value;
    }
}

static float penalise(const tkp_params *params, struct sightings seen, float logit) {
    float repetition = (float)params->repetition_penalty;
    float frequency = (float)params->frequency_penalty;
    float presence = (float)params->presence_penalty;
    if (repetition != 1 && (seen.in_prompt || seen.in_history))
        logit = logit > 0 ? logit / repetition : logit * repetition;
    if ((frequency != 0 || presence != 0) && seen.in_history)
        logit -= (float)seen.in_history * frequency + presence;
    return logit;
}

static bool allows(tkp_bitmask mask, size_t id) {
    return !mask.words || (id / 32 < mask.count && ((uint32_t)mask.words[id / 32] >> id % 32 & 1));
}

bool ref_edit(const void *logits, tkp_dtype dtype, size_t vocab, const tkp_params *params,
              float *edited) {
    struct sightings *seen = calloc(vocab, sizeof *seen);
    if (!seen)
        return false;
    for (size_t index = 0; index < params->prompt.count; index++)
        if (params->prompt.ids[index] != -1)
            seen[params->prompt.ids[index]].in_prompt++;
    for (size_t index = 0; index < params->history.count; index++)
        if (params->history.ids[index] != -1)
            seen[params->history.ids[index]].in_history++;
    for (size_t id = 0; id < vocab; id++)
        edited[id] = ref_load(logits, dtype, id);
    add_biases(params->logit_bias, edited);
    for (size_t id = 0; id < vocab; id++)
        edited[id] =
            allows(params->allowed, id) ? penalise(params, seen[id], edited[id]) : -INFINITY;
    free(seen);
    return true;
}

bool ref_rank_edited(struct ref_row *row, const struct ref_row *raw, const tkp_params *params) {
    *row = (struct ref_row){0};
    float *edited = malloc(raw->vocab * sizeof *edited);
    bool ok = edited && ref_edit(raw->bytes, raw->dtype, raw->vocab, params, edited) &&
              ref_rank(row, edited, TKP_FLOAT32, raw->vocab);
    free(edited);
    return ok;
}

float ref_round(float logit, tkp_dtype dtype) {
    if (dtype == TKP_FLOAT32 || !isfinite(logit))
        return logit;
    bool is_half = dtype == TKP_FLOAT16;
    int exponent;
    frexpf(logit, &exponent);
    int least_step = is_half ? -24 : -133;
    int step = exponent - (is_half ? 11 : 8);
    step = step > least_step ? step : least_step;
    double rounded = ldexp(nearbyint(ldexp(logit, -step)), step);
    return fabs(rounded) < (is_half ? 0x1p16 : 0x1p128) ? (float)rounded
                                                        : copysignf(INFINITY, logit);
}
