/* Makes a row's edits to a short list of its best tokens, and to the few that a bias may raise.
 * That needs none of the patches' tables, each line of which would be a wait for memory. */
#include "kernels/primitives/counting.h"
#include "kernels/primitives/penalties.h"

/* Counts how often each token of the list is among `ids`, two vectors at a time. */
HOT_EDITS static void count_matches(const struct tokens *tokens, tkp_id_list ids,
                                    uint32_t *counts) {
    for (size_t first = 0; first < tokens->count; first += 2 * VEC_LANES) {
        vu own[2] = {vu_load(tokens->ids + first), vu_load(tokens->ids + first + VEC_LANES)};
        vu matches[2] = {vu_zero(), vu_zero()};
        UNROLL(1)
        for (size_t i = 0; i < ids.count; i++) {
            vu id = vu_zero() + (uint32_t)ids.ids[i];
            matches[0] = vu_increment(vu_equal(own[0], id), matches[0]);
            matches[1] = vu_increment(vu_equal(own[1], id), matches[1]);
        }
        vu_store(counts + first, matches[0]);
        vu_store(counts + first + VEC_LANES, matches[1]);
    }
}

/* A vector's worth of tokens, with their biases added in the order given. */
VEC_INLINE vf add_biases(vf logits, vu ids, tkp_bias_list biases) {
    UNROLL(1)
    for (size_t i = 0; i < biases.count; i++)
        logits = vf_select(vu_equal(ids, vu_zero() + (uint32_t)biases.ids[i]),
                           WITH_BIAS(logits, biases.values[i], vf_splat(-INFINITY)), logits);
    return logits;
}

/* Keeps the list in id order. False if it is full. */
OUT_OF_LINE static bool insert(struct tokens *list, uint32_t id, float logit) {
    size_t place = 0;
    while (place < list->count && list->ids[place] < id)
        place++;
    if (place < list->count && list->ids[place] == id)
        return true;
    if (list->count == FEW_LISTED)
        return false;
    for (size_t i = list->count++; i > place; i--) {
        list->ids[i] = list->ids[i - 1];
        list->logits[i] = list->logits[i - 1];
    }
    list->ids[place] = id;
    list->logits[place] = logit;
    return true;
}

/* Biases the list, once it holds every token that its bias lifts to the floor. */
HOT_EDITS static bool bias_list(struct job *job, tkp_bias_list biases, float floor) {
    struct tokens *list = &job->tokens;
    for (size_t first = 0; first < biases.count; first += VEC_LANES) {
        float logits[VEC_LANES];
        uint32_t ids[VEC_LANES];
        unsigned real = 0;
        UNROLL(1)
        for (size_t i = 0; i < VEC_LANES; i++) {
            int32_t id = first + i < biases.count ? biases.ids[first + i] : -1;
            real |= (unsigned)(id >= 0) << i;
            ids[i] = id >= 0 ? (uint32_t)id : 0;
            logits[i] = tkp_load_logit(job->row.logits, job->edits.dtype, ids[i]);
        }
        vf own = vf_load(logits);
        unsigned lifted =
            real & ~vm_lanes(vf_not_less(own, vf_splat(floor))) &
            vm_lanes(vf_not_less(add_biases(own, vu_load(ids), biases), vf_splat(floor)));
        for (; RARELY(lifted); lifted &= lifted - 1) {
            int lane = __builtin_ctz(lifted);
            if (!insert(list, ids[lane], logits[lane]))
                return false;
        }
    }
    UNROLL(1)
    for (size_t i = 0; i < list->count; i += VEC_LANES)
        vf_store(list->logits + i,
                 add_biases(vf_load(list->logits + i), vu_load(list->ids + i), biases));
    return true;
}

HOT_EDITS bool PER_ISA(tkp_edit_few)(struct job *job, float floor) {
    if (RARELY(!PER_ISA(tkp_collect_few)(job, floor)))
        return false;
    const tkp_params *params = job->edits.params;
    if (RARELY(params->logit_bias.count) && !bias_list(job, params->logit_bias, floor))
        return false;
    struct tokens list = job->tokens;
    uint32_t tallies[FEW_TOKENS + 2 * LINE_SIZE];
    vu_store(list.ids + list.count, vu_zero());
    vu_store(list.ids + list.count + VEC_LANES, vu_zero());
    count_matches(&job->tokens, penalised_history(params), tallies);
    if (RARELY(penalised_prompt(params).count)) {
        uint32_t in_prompt[FEW_TOKENS + 2 * LINE_SIZE];
        count_matches(&job->tokens, params->prompt, in_prompt);
        UNROLL(1)
        for (size_t i = 0; i < list.count; i += VEC_LANES) {
            vu flags = (vu_zero() - vu_load(in_prompt + i)) & PENALISED;
            vu_store(tallies + i, vu_load(tallies + i) | flags);
        }
    }
    if (RARELY(take_penalties(list.logits, tallies, list.count, params)))
        return false;
    for (size_t i = 0; RARELY(job->edits.allowed.words) && i < list.count; i++)
        list.logits[i] = is_allowed(job->edits.allowed, list.ids[i]) ? list.logits[i]
                                                                     : immediate_float(-INFINITY);

    pad_vectors(list.logits, list.count, -INFINITY, 1);
    struct tokens to = {.logits = list.logits, .ids = list.ids};
    UNROLL(1)
    for (size_t i = 0; i < list.count; i += VEC_LANES)
        to.count =
            append_hits(vf_load(list.logits + i), vu_load(list.ids + i), vf_splat(floor), to);
    job->tokens.count = to.count;
    return true;
}
