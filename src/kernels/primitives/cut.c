/* Finds where a list ends, by count or by mass, without sorting it.
 *
 * Each pass splits the tokens at a pivot, and also finds the logits next to the pivot on either
 * side. The range that holds the cut therefore always ends on real logits, so ties and outliers
 * cost one pass each. Once few tokens are left in the range, they are copied out. */
#include "kernels/keys.h"
#include "kernels/primitives/counting.h"
#include "kernels/primitives/weights.h"

/* The tokens that reach some logit. Their amount is their mass, or else their count. */
struct prefix {
    size_t count;
    uint64_t amount;
};

struct search {
    float *logits, *weights;
    size_t length;
    struct prefix set_aside; /* above the range, and no longer in `logits` */
    float low, high;         /* the cut's logit is in this range */
    struct prefix above;     /* the tokens above `high`: too few */
    struct prefix through;   /* the tokens that reach `low`: enough */
};

/* Two vectors at a time, since each minimum waits for the one before it. */
VEC_INLINE struct extent find_extent(float *values, size_t count) {
    pad_list(values, count, -INFINITY);
    vf lowest[2] = {vf_splat(INFINITY), vf_splat(INFINITY)};
    vf highest[2] = {vf_splat(-INFINITY), vf_splat(-INFINITY)};
    vu unmasked[2] = {vu_zero(), vu_zero()};
    for (size_t first = 0; first < count; first += 2 * VEC_LANES) {
        UNROLL(2)
        for (size_t i = 0; i < 2; i++) {
            vf logits = vf_load(values + first + i * VEC_LANES);
            vm is_unmasked = vf_greater(logits, vf_splat(-INFINITY));
            lowest[i] = vf_min(lowest[i], vf_select(is_unmasked, logits, vf_splat(INFINITY)));
            highest[i] = vf_max(highest[i], logits);
            unmasked[i] = vu_increment(is_unmasked, unmasked[i]);
        }
    }
    return (struct extent){vf_smallest(vf_min(lowest[0], lowest[1])),
                           vf_largest(vf_max(highest[0], highest[1])),
                           vu_sum(unmasked[0] + unmasked[1])};
}

HOT_CUTS static struct extent extent_of(float *values, size_t count) {
    return find_extent(values, count);
}

HOT_CUTS struct extent PER_ISA(tkp_extent)(struct tokens *tokens) {
    return extent_of(tokens->logits, tokens->count);
}

/* Guesses that the amount is spread evenly over the range, and aims a little high, so that few
 * tokens are left: lists usually end near their lowest logit. Late passes halve the range of keys
 * instead, which bounds their number. */
static float choose_pivot(const struct search *search, uint64_t goal, unsigned pass) {
    if (pass >= 16) {
        uint32_t high = key_of(search->high);
        float middle = logit_of_key(high - (high - key_of(search->low)) / 2);
        return middle > search->low ? middle : search->high;
    }
    float excess = (float)(int64_t)(search->through.amount - goal) /
                   (float)(int64_t)(search->through.amount - search->above.amount);
    float step = excess < 0.3F ? 1.5F * excess + 0.05F : 0.5F;
    float pivot = search->low + step * (search->high - search->low);
    return pivot > search->low && pivot < search->high ? pivot : search->high;
}

VEC_INLINE void split(struct search *search, float pivot, uint64_t goal, bool by_mass) {
    vf least_above = vf_splat(INFINITY);
    vf most_below = vf_splat(-INFINITY);
    vu counts = vu_zero();
    uint64_t mass = 0;
    for (size_t i = 0; i < search->length;) {
        struct fixed_sum sum = {vu_zero(), vu_zero()};
        size_t first = i;
        size_t end = by_mass ? smaller(i + FIXED_SUM_SPAN, search->length) : search->length;
        for (; i < end; i += VEC_LANES) {
            vf logits = vf_load(search->logits + i);
            vm reaches = vf_not_less(logits, vf_splat(pivot));
            least_above = vf_min(least_above, vf_select(reaches, logits, vf_splat(INFINITY)));
            most_below = vf_max(most_below, vf_select(reaches, vf_splat(-INFINITY), logits));
            counts = vu_increment(reaches, counts);
            if (by_mass)
                sum = fixed_add(sum, vf_or_zero(reaches, vf_load(search->weights + i)), MASS_BITS);
        }
        if (by_mass)
            mass += fixed_total(sum, i - first, MASS_BITS);
    }
    size_t count = search->set_aside.count + vu_sum(counts);
    struct prefix prefix = {count, by_mass ? search->set_aside.amount + mass : count};
    if (prefix.amount >= goal) {
        search->low = vf_smallest(least_above);
        search->through = prefix;
    } else {
        search->high = vf_largest(most_below);
        search->above = prefix;
    }
}

VEC_INLINE void drop_settled(struct search *search, float *logits, float *weights, bool by_mass) {
    struct search from = *search;
    size_t count = 0;
    pad_vectors(from.logits, from.length, -INFINITY, BATCH_VECTORS);
    for (size_t first = 0; first < from.length; first += BATCH_SIZE) {
        vf values[BATCH_VECTORS];
        vf their_weights[BATCH_VECTORS];
        load_batch(from.logits + first, values);
        if (by_mass)
            load_batch(from.weights + first, their_weights);
        UNROLL(16)
        for (size_t i = 0; i < BATCH_VECTORS; i++) {
            unsigned in_range = vm_lanes(vf_not_less(values[i], vf_splat(from.low))) &
                                ~vm_lanes(vf_greater(values[i], vf_splat(from.high)));
            vf_compress(logits + count, in_range, values[i]);
            if (by_mass)
                vf_compress(weights + count, in_range, their_weights[i]);
            count += vec_count(in_range);
        }
    }
    pad_list(logits, count, -INFINITY);
    if (by_mass)
        pad_list(weights, count, 0);
    search->logits = logits;
    search->weights = weights;
    search->length = count;
    search->set_aside = search->above;
}

OUT_OF_LINE static void drop_settled_of_long(struct search *search, float *logits, float *weights,
                                             bool by_mass) {
    if (by_mass)
        drop_settled(search, logits, weights, true);
    else
        drop_settled(search, logits, weights, false);
}

/* Bets that a long list ends near its lowest logit: copies out the bottom of the range without
 * measuring first, which saves a pass over the rest. A lost bet changes nothing. */
OUT_OF_LINE static void try_bottom(struct search *search, uint64_t goal, float *logits,
                                   float *weights) {
    struct search bottom = *search;
    bottom.high = choose_pivot(search, goal, 0);
    drop_settled_of_long(&bottom, logits, weights, true);
    bottom.above = search->through;
    bottom.above.count -= bottom.length;
    for (size_t i = 0; i < bottom.length; i += FIXED_SUM_SPAN)
        bottom.above.amount -=
            sum_span(weights + i, smaller(FIXED_SUM_SPAN, bottom.length - i), MASS_BITS);
    bottom.set_aside = bottom.above;
    if (bottom.above.amount < goal)
        *search = bottom;
}

/* Ends when the range is one logit, or its low end exceeds the goal by less than `close_enough`. */
VEC_INLINE void narrow(struct job *job, struct search *search, uint64_t goal, uint64_t close_enough,
                       bool by_mass) {
    float *logits = job->scratch[0];
    float *weights = logits + job->row.vocab + LIST_PADDING;
    if (by_mass && search->length > FIXED_SUM_SPAN && search->low < search->high &&
        search->through.amount - goal < goal / 4)
        try_bottom(search, goal, logits, weights);
    for (unsigned pass = 0;
         search->low < search->high && search->through.amount - goal >= close_enough; pass++) {
        size_t unsettled = search->through.count - search->above.count;
        if (search->length > 32 * LINE_SIZE && unsettled < search->length / 3)
            drop_settled_of_long(search, logits, weights, by_mass);
        split(search, choose_pivot(search, goal, pass), goal, by_mass);
    }
}

HOT_CUTS static struct search search_by_count(struct job *job, float *values, size_t count,
                                              size_t k, size_t slack) {
    struct extent extent = extent_of(values, count);
    struct search search = {.logits = values,
                            .length = count,
                            .low = extent.lowest,
                            .high = extent.highest,
                            .through = {extent.unmasked, extent.unmasked}};
    if (extent.unmasked >= k)
        narrow(job, &search, k, slack + 1, false);
    return search;
}

HOT_CUTS static float floor_by_search(struct job *job, float *values, size_t count, size_t k,
                                      size_t slack) {
    struct search search = search_by_count(job, values, count, k, slack);
    return search.through.count >= k ? search.low : LOWEST_LOGIT;
}

/* A floor need not be a real logit, so among few values it is quicker just to count. Ties and
 * outliers defeat that. */
HOT float PER_ISA(tkp_floor_of_best)(struct job *job, float *values, size_t count, size_t k,
                                     size_t slack) {
    enum { FEW_VALUES = 1024, HALVINGS = 12 };
    if (USUALLY(count <= FEW_VALUES)) {
        const float half = immediate_float(0.5F);
        struct extent range = find_extent(values, count);
        for (int step = 0; step < HALVINGS && range.unmasked >= k; step++) {
            float floor = range.lowest * half + range.highest * half;
            size_t reaching = count_reaching(values, count, floor);
            if (reaching >= k && reaching <= k + slack)
                return floor;
            float ends[] = {range.lowest, floor, range.highest}; /* a branch would mispredict */
            range.lowest = ends[reaching >= k];
            range.highest = ends[1 + (reaching >= k)];
        }
    }
    return floor_by_search(job, values, count, k, slack);
}

HOT_CUTS struct cut PER_ISA(tkp_cut_by_count)(struct job *job, size_t k) {
    struct search search = search_by_count(job, job->tokens.logits, job->tokens.count, k, 0);
    return (struct cut){.logit = search.low,
                        .ties = k - search.above.count,
                        .surplus = search.through.count - k,
                        .count = k};
}

HOT_CUTS struct cut PER_ISA(tkp_cut_by_mass)(struct job *job, uint64_t mass) {
    struct tokens *tokens = &job->tokens;
    struct extent extent = extent_of(tokens->logits, tokens->count);
    pad_list(tokens->weights, tokens->count, 0);
    struct search search = {.logits = tokens->logits,
                            .weights = tokens->weights,
                            .length = tokens->count,
                            .low = extent.lowest,
                            .high = extent.highest,
                            .through = {tokens->count, tokens->mass}};
    narrow(job, &search, mass, 0, true);
    size_t equal = search.through.count - search.above.count;
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the range is never empty */
    uint64_t each = (search.through.amount - search.above.amount) / equal;
    return cut_among_equals(search.low, equal, each, search.above.count, search.above.amount, mass);
}

HOT_CUTS struct cut PER_ISA(tkp_cut_by_logit)(struct tokens *tokens, float floor) {
    return (struct cut){.logit = floor,
                        .count = count_reaching(tokens->logits, tokens->count, floor)};
}
