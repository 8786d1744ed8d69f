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

/* The place where the running weight passes a share of the total. Pads the logits. */
HOT static size_t place_of_share(float *logits, size_t count, float inverse_temperature,
                                 float share, float *sums) {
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
    size_t place = 0;
    unsigned doubtful = 0;
    for (size_t i = 0; i < count; i += VEC_LANES) {
        vf sum = vf_load(sums + i);
        unsigned short_of_it = vm_lanes(vf_greater(total * (share - immediate_float(DOUBT)), sum));
        doubtful |=
            short_of_it ^ vm_lanes(vf_greater(total * (share + immediate_float(DOUBT)), sum));
        place += vec_count(short_of_it);
    }
    return doubtful ? IN_DOUBT : place;
}

/* Which of some equal logits a cut keeps depends on the rule for ties, and ranks follow only one.
 */
static bool splits_ties(const float *ranked, size_t count, size_t cut, tkp_ties ties) {
    return RARELY(ties == TKP_TIES_KEEP) && cut < count && ranked[cut] == ranked[cut - 1];
}

/* How many of the ranked logits the filters keep. */
VEC_INLINE size_t count_kept(float *ranked, size_t count, const struct filters *filters,
                             float *sums) {
    size_t k = smaller(filters->k, count);
    if (splits_ties(ranked, count, k, filters->ties))
        return IN_DOUBT;
    size_t kept = k;
    if (USUALLY(filters->has_top_p)) {
        kept = place_of_share(ranked, k, filters->inverse_temperature, (float)filters->p, sums);
        if (RARELY(kept++ == IN_DOUBT))
            return IN_DOUBT;
    }
    if (filters->has_min_p) {
        float floor = floor_from_best(ranked[0], filters->min_p_offset);
        while (kept > 1 && ranked[kept - 1] < floor)
            kept--;
    }
    kept = larger(kept, filters->min_keep);
    return splits_ties(ranked, k, kept, filters->ties) ? IN_DOUBT : kept;
}

HOT size_t PER_ISA(tkp_draw_from_few)(struct job *job, const struct filters *filters,
                                      float inverse_temperature, double uniform) {
    float *logits = job->tokens.logits;
    size_t count = job->tokens.count;
    if (RARELY(count > FEW_LISTED) || RARELY(count < filters->min_keep) ||
        RARELY(job->tokens.ranked))
        return IN_DOUBT;
    size_t room = (count / LINE_SIZE + 2) * LINE_SIZE;
    float *sums = job->near.groups;
    if (USUALLY(filters->k < count) || filters->has_top_p || filters->has_min_p) {
        float *ranked = sums + room;
        uint32_t *ranks = (uint32_t *)(ranked + room);
        rank_by_counting(logits, count, ranks, ranked);
        size_t kept = count_kept(ranked, count, filters, sums);
        if (RARELY(kept == IN_DOUBT))
            return IN_DOUBT;
        UNROLL(1)
        for (size_t i = 0; i < count; i += VEC_LANES) {
            vm stays =
                vf_greater(vf_splat((float)(int32_t)kept), vf_of_integers(vu_load(ranks + i)));
            vf_store(ranked + i, vf_select(stays, vf_load(logits + i), vf_splat(-INFINITY)));
        }
        logits = ranked;
    }
    return place_of_share(logits, count, inverse_temperature, (float)uniform, sums);
}
