#include "reference/check/requests.h"

#include <float.h>
#include <math.h>

static bool place_words(struct rng *rng, struct guarded *buffer, size_t count) {
    return guard_place(buffer, count * sizeof(int32_t), rng_percent(rng, 70), 0);
}

static int32_t any_id(struct rng *rng, const struct ref_row *row, size_t likely_percent) {
    if (row->unmasked > 0 && rng_percent(rng, likely_percent))
        return row->order[TKP_TIES_EXACT][rng_size(rng, row->unmasked) - 1];
    int32_t any = (int32_t)rng_below(rng, row->vocab);
    int32_t low = (int32_t)rng_size(rng, row->vocab) - 1;
    int32_t ids[] = {any, any, any, any, any, low, low, (int32_t)row->vocab - 1 - low, -1};
    return RNG_PICK(rng, ids);
}

static bool make_ids(struct rng *rng, const struct ref_row *row, struct guarded *buffer,
                     tkp_id_list *list) {
    size_t count = rng_size(rng, rng_percent(rng, 30) ? 2 * row->vocab : 80);
    size_t likely_percent = rng_below(rng, 100);
    if (!place_words(rng, buffer, count))
        return false;
    int32_t *ids = (int32_t *)buffer->data;
    for (size_t index = 0; index < count; index++)
        ids[index] = any_id(rng, row, likely_percent);
    *list = (tkp_id_list){ids, count};
    return true;
}

/* Mostly of the size that requests use. The largest overflow, to infinities and NaN. */
static double any_amount(struct rng *rng, bool is_wild) {
    double mild = rng_bell(rng);
    double any = ldexp(mild, (int)rng_below(rng, 265) - 140);
    double amounts[] = {mild,
                        mild,
                        10 * mild,
                        0.25,
                        -0.0,
                        is_wild ? any : 100,
                        is_wild ? FLT_MAX : 0,
                        is_wild ? -FLT_MAX : -100};
    return RNG_PICK(rng, amounts);
}

static bool make_biases(struct rng *rng, const struct ref_row *row, bool is_wild,
                        struct edit_arrays *arrays, tkp_bias_list *biases) {
    tkp_id_list list;
    if (!make_ids(rng, row, &arrays->bias_ids, &list) ||
        !place_words(rng, &arrays->bias_values, list.count))
        return false;
    float *values = (float *)arrays->bias_values.data;
    size_t ban_percent = rng_size(rng, 100);
    for (size_t index = 0; index < list.count; index++)
        values[index] = rng_percent(rng, ban_percent) ? -INFINITY : (float)any_amount(rng, is_wild);
    *biases = (tkp_bias_list){list.ids, values, list.count};
    return true;
}

static void make_penalties(struct rng *rng, bool is_wild, tkp_params *params) {
    double mild = 0.5 + 1.5 * rng_unit(rng);
    double any = ldexp(mild, (int)rng_below(rng, 250) - 125);
    double repetitions[] = {1, 1.1, mild, is_wild ? any : mild};
    params->repetition_penalty = RNG_PICK(rng, repetitions);
    params->frequency_penalty = rng_percent(rng, 50) ? any_amount(rng, is_wild) : 0;
    params->presence_penalty = rng_percent(rng, 50) ? any_amount(rng, is_wild) : 0;
}

/* Runs of words that are all alike: full, empty, or with a share of their bits set. */
static void fill_bitmask(struct rng *rng, uint32_t *words, size_t count) {
    size_t longest_run = rng_size(rng, 4 * count + 1);
    for (size_t index = 0; index < count;) {
        size_t rare = rng_size(rng, 1024);
        size_t shares[] = {0, 1024, rare, 1024 - rare, 1024 - rare}; /* of 1,024 */
        size_t share = RNG_PICK(rng, shares);
        for (size_t left = rng_size(rng, longest_run); left > 0 && index < count; left--, index++) {
            words[index] = 0;
            for (unsigned bit = 0; bit < 32; bit++)
                words[index] |= (uint32_t)(rng_below(rng, 1024) < share) << bit;
        }
    }
}

static bool make_bitmask(struct rng *rng, const struct ref_row *row, struct guarded *buffer,
                         tkp_bitmask *mask) {
    size_t whole = (row->vocab + 31) / 32;
    size_t count = rng_percent(rng, 70) ? whole : rng_below(rng, whole + 20);
    if (!place_words(rng, buffer, count))
        return false;
    uint32_t *words = (uint32_t *)buffer->data;
    fill_bitmask(rng, words, count);
    /* Often masks what would spoil the row, or what it would otherwise draw. */
    bool masks_nan = rng_percent(rng, 80);
    for (size_t id = 0; masks_nan && id < row->vocab && id / 32 < count; id++)
        words[id / 32] &= ~((uint32_t)(isnan(row->logits[id]) != 0) << id % 32);
    size_t best = row->unmasked > 0 && rng_percent(rng, 30) ? rng_size(rng, row->unmasked) : 0;
    for (size_t rank = 0; rank < best; rank++) {
        size_t id = (size_t)row->order[TKP_TIES_EXACT][rank];
        if (id / 32 < count)
            words[id / 32] &= ~(1U << id % 32);
    }
    *mask = (tkp_bitmask){(const int32_t *)words, count};
    return true;
}

bool make_edits_for(struct rng *rng, const struct ref_row *row, struct edit_arrays *arrays,
                    tkp_params *params) {
    bool is_wild = rng_percent(rng, 15);
    make_penalties(rng, is_wild, params);
    return (rng_percent(rng, 60) || make_biases(rng, row, is_wild, arrays, &params->logit_bias)) &&
           (rng_percent(rng, 70) || make_ids(rng, row, &arrays->prompt, &params->prompt)) &&
           (rng_percent(rng, 45) || make_ids(rng, row, &arrays->history, &params->history)) &&
           (rng_percent(rng, 50) || make_bitmask(rng, row, &arrays->allowed, &params->allowed));
}

void edit_arrays_free(struct edit_arrays *arrays) {
    guard_free(&arrays->bias_ids);
    guard_free(&arrays->bias_values);
    guard_free(&arrays->prompt);
    guard_free(&arrays->history);
    guard_free(&arrays->allowed);
}
