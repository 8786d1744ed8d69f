/* Filters a short list and draws from it, by estimated weights.
 *
 * The exact steps take four times the code, and SLEEF's besides, all of which an engine's call
 * would have to fetch. An estimate decides only where the exact mass is sure to agree with it. */
#include "kernels/primitives/counting.h"
#include "kernels/primitives/estimates.h"
#include "kernels/primitives/weights.h"

/* As a share of the total. By fine_error()'s terms, the weights of 224 tokens are within 1.4e-6 of
 * it, and a running sum takes 25 additions at most, 1.5e-6. The goal has the same error again, and
 * two roundings, and lacks the factor REACH. */
#define DOUBT 0x1p-17F
_Static_assert(SHORT_LIST <= 224 && SHORT_LIST / VEC_LANES <= 24, "the bound above holds");

/* Both are included. */
struct place_range {
    size_t first, last;
};

/* Where the running weight may pass a goal: a share of the total, and from `least` to `most` more.
 * A place from `count` on says that it may not. Pads the logits, which `sums` may overwrite. */
HOT static struct place_range places_of_goal(float *logits, size_t count, float inverse_temperature,
                                             float share, float least, float most, float *sums) {
    pad_vectors(logits, count, -INFINITY, 1);
    struct estimator estimator =
        estimator_of((struct weighing){largest_of(logits, count), inverse_temperature});
    vf total = vf_splat(0);
    for (size_t i = 0; i < count; i += VEC_LANES) {
        vf weights = distance_below(vf_load(logits + i), estimator.best);
        polynomial_weights(&weights, 1, estimator, LEAST_POWER, false);
        total += vf_running_sums(weights);
        vf_store(sums + i, total);
        total = vf_splat_last(total);
    }
    vf low = total * (share - immediate_float(DOUBT)) + least;
    vf high = total * (share + immediate_float(DOUBT)) + most;
    struct place_range places = {0, 0};
    for (size_t i = 0; i < count; i += VEC_LANES) {
        places.first += vec_count(vm_lanes(vf_greater(low, vf_load(sums + i))));
        places.last += vec_count(vm_lanes(vf_greater(high, vf_load(sums + i))));
    }
    return places;
}

/* Which of some equal logits a cut keeps depends on the rule for ties, and ranks follow only one.
 */
static bool splits_ties(const float *ranked, size_t count, size_t cut, tkp_ties ties) {
    return RARELY(ties == TKP_TIES_KEEP) && cut < count && ranked[cut] == ranked[cut - 1];
}

/* More cuts than this would take longer to try than the exact steps do. */
#define MOST_CUTS_TRIED 24

#define NO_CUTS ((struct place_range){1, 0})

/* The ranks at which the filters may keep their last token. NO_CUTS if that is not known. */
VEC_INLINE struct place_range last_kept(float *ranked, size_t count, const struct filters *filters,
                                        float *sums) {
    size_t k = smaller(filters->k, count);
    if (splits_ties(ranked, count, k, filters->ties))
        return NO_CUTS;
    struct place_range ends = {k - 1, k - 1};
    if (USUALLY(filters->has_top_p)) {
        float p = (float)filters->p;
        ends = places_of_goal(ranked, k, filters->inverse_temperature, p, p * filters->unlisted_low,
                              p * filters->unlisted_high, sums);
        if (RARELY(ends.last >= k) && filters->unlisted_high > 0 && !filters->has_min_p)
            return NO_CUTS;
        ends.last = smaller(ends.last, k - 1);
    }
    if (filters->has_min_p) {
        float floor = floor_from_best(ranked[0], filters->min_p_offset);
        while (ends.last > 0 && ranked[ends.last] < floor)
            ends.last--;
    }
    ends.first = larger(smaller(ends.first, ends.last), filters->min_keep - 1);
    ends.last = larger(ends.last, filters->min_keep - 1);
    return ends;
}

HOT bool PER_ISA(tkp_draw_from_few)(struct job *job, const struct filters *filters,
                                    struct draw *draw) {
    float *logits = job->tokens.logits;
    size_t count = job->tokens.count;
    if (RARELY(count > FEW_LISTED) || RARELY(count < filters->min_keep) ||
        RARELY(job->tokens.ranked))
        return false;
    float *sums = job->near.groups;
    size_t room = (count / LINE_SIZE + 2) * LINE_SIZE;
    float *ranked = sums + room;
    uint32_t *ranks = (uint32_t *)(ranked + room);
    struct place_range ends = {count - 1, count - 1};
    if (USUALLY(filters->k < count) || filters->has_top_p || filters->has_min_p) {
        rank_by_counting(logits, count, ranks, ranked);
        ends = last_kept(ranked, count, filters, sums);
        if (RARELY(ends.last - ends.first >= MOST_CUTS_TRIED))
            return false;
    }
    /* Every cut that is possible must draw the same token. */
    size_t drawn = 0;
    for (size_t end = ends.first; end <= ends.last; end++) {
        if (splits_ties(ranked, smaller(filters->k, count), end + 1, filters->ties))
            return false;
        float *kept = logits;
        if (USUALLY(end + 1 < count)) {
            kept = sums;
            UNROLL(1)
            for (size_t i = 0; i < count; i += VEC_LANES) {
                vm goes =
                    vf_greater(vf_of_integers(vu_load(ranks + i)), vf_splat((float)(int32_t)end));
                vf_store(kept + i, vf_select(goes, vf_splat(-INFINITY), vf_load(logits + i)));
            }
        }
        struct place_range places = places_of_goal(kept, count, draw->inverse_temperature,
                                                   (float)draw->uniform, 0, 0, sums);
        if (RARELY(places.first != places.last) || (end > ends.first && places.first != drawn))
            return false;
        drawn = places.first;
    }
    draw->token = (int32_t)job->tokens.ids[drawn];
    return true;
}
