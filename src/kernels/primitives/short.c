/* Lists the best tokens of a short row. */
#include "kernels/primitives/short.h"
#include "kernels/primitives/counting.h"

VEC_INLINE size_t first_to_reach(tkp_dtype dtype, const void *logits, size_t vocab, float floor) {
    vf least = vf_splat(TILE_SIZE);
    vf ids = vf_of_integers(vu_lane_numbers());
    for (size_t i = 0; i < vocab; i += VEC_LANES) {
        vm reaches = vf_not_less(vf_load_logits(logits, dtype, i), vf_splat(floor));
        least = vf_min(least, vf_select(reaches, ids, vf_splat(TILE_SIZE)));
        ids += VEC_LANES;
    }
    return (uint32_t)vf_smallest(least);
}

/* The k-th largest of the columns' maxima, which k tokens reach, or else LOWEST_LOGIT. */
VEC_INLINE float floor_from_columns(const float *columns, size_t k) {
    vf floor = vf_splat(INFINITY);
    UNROLL(4)
    for (size_t i = 0; i < LINE_SIZE; i += VEC_LANES) {
        vf own = vf_load(columns + i);
        vf above = vf_of_integers(count_above(columns, LINE_SIZE, own));
        vm is_among_best = vf_greater(vf_splat((float)(int32_t)k), above);
        floor = vf_min(floor, vf_select(is_among_best, own, floor));
    }
    float least = vf_smallest(floor);
    return least > LOWEST_LOGIT ? least : LOWEST_LOGIT;
}

VEC_INLINE tkp_status short_top_k(tkp_dtype dtype, struct job *job, size_t k) {
    struct tokens *tokens = &job->tokens;
    size_t vocab = job->row.vocab;
    const void *logits = tile_at(tiling_of(&job->row, dtype), 0);
    float columns[LINE_SIZE];
    float best = short_maxima(dtype, logits, vocab, columns);
    if (!(best > -INFINITY))
        return status_of_unusable(best);
    if (k == 1) {
        size_t id = first_to_reach(dtype, logits, vocab, best);
        tokens->ids[0] = (uint32_t)id;
        tokens->logits[0] = tkp_load_logit(logits, dtype == EDITED ? TKP_FLOAT32 : dtype, id);
        tokens->count = 1;
        return TKP_OK;
    }
    vf floor = vf_splat(k <= LINE_SIZE ? floor_from_columns(columns, k) : LOWEST_LOGIT);
    struct tokens to = *tokens;
    for (uint32_t i = 0; i < vocab; i += VEC_LANES)
        to.count = append_hits(vf_load_logits(logits, dtype, i), vu_lane_numbers() + i, floor, to);
    tokens->count = to.count;
    return TKP_OK;
}

tkp_status PER_ISA(tkp_short_top_k)(struct job *job, size_t k) {
    return WITH_DTYPE(job->row.dtype, short_top_k, job, k);
}
