/* Makes a row's edits to a short list of its best tokens, where no edit can raise another token.
 * That needs none of the patches' tables, each line of which would be a wait for memory. */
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

HOT_EDITS bool PER_ISA(tkp_edit_few)(struct job *job, float floor) {
    if (RARELY(!PER_ISA(tkp_collect_few)(job, floor)))
        return false;
    const tkp_params *params = job->edits.params;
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
