/* Applies a cut to a list. */
#include "kernels/primitives/primitives.h"

/* Of the tokens at the cut's logit, those numbered from `first` up to `end` stay. */
struct tie_window {
    size_t seen, first, end;
};

VEC_INLINE unsigned ties_that_stay(struct tie_window *window, unsigned ties) {
    size_t number = window->seen;
    window->seen += vec_count(ties);
    if (number >= window->first && window->seen <= window->end)
        return ties;
    if (number >= window->end || window->seen <= window->first)
        return 0;
    unsigned stay = 0;
    for (; ties; ties &= ties - 1, number++) {
        if (number >= window->first && number < window->end)
            stay |= ties & (0U - ties);
    }
    return stay;
}

HOT_CUTS void PER_ISA(tkp_trim)(struct tokens *tokens, struct cut cut, tkp_ties ties) {
    if (cut.count == tokens->count)
        return;
    struct tokens list = *tokens;
    size_t first = ties == TKP_TIES_KEEP ? cut.surplus : 0;
    struct tie_window window = {0, first, first + cut.ties};
    bool keeps_weights = list.weighing.inverse_temperature != 0 && cut.mass != 0;
    pad_list(list.logits, list.count, -INFINITY);
    for (size_t i = 0, count = 0; count < cut.count && i < list.count; i += VEC_LANES) {
        vf logits = vf_load(list.logits + i);
        unsigned stay = vm_lanes(vf_not_less(logits, vf_splat(cut.logit)));
        if (cut.surplus) {
            unsigned above = vm_lanes(vf_greater(logits, vf_splat(cut.logit)));
            stay = above | ties_that_stay(&window, stay & ~above);
        }
        vf_compress(list.logits + count, stay, logits);
        vu_compress(list.ids + count, stay, vu_load(list.ids + i));
        if (keeps_weights)
            vf_compress(list.weights + count, stay, vf_load(list.weights + i));
        count += vec_count(stay);
    }
    tokens->count = cut.count;
    tokens->mass = cut.mass;
    tokens->weighing.inverse_temperature = keeps_weights ? list.weighing.inverse_temperature : 0;
}
