/* tiles: one pass keeps the largest logit of each tile, and of each of a few hundred groups. The
 * groups give a floor, and the tiles say where to read again. Little more than one read of the row;
 * the fastest for small k, and for top-p.
 *
 * This is top-k, where the k-th largest of the groups' maxima is a floor that k tokens reach. */
#include "kernels/tiles_top_p.h"
#include "kernels/vec/vec.h"

/* With six groups for each token wanted, about one token in twelve is collected in vain. */
#define GROUPS_A_TOKEN 6

/* The nearest number of groups that find_maxima() can fill. */
static size_t groups_for(const struct row *row, size_t wanted) {
    return smaller((wanted + LINE_SIZE - 1) / LINE_SIZE, row->tiles) * LINE_SIZE;
}

static float *room_for_groups(struct job *job, size_t count) {
    return count <= FEW_GROUPS ? job->near.groups : job->scratch[1];
}

/* Under a bitmask that allows less, the caller's best logits say too little. */
#define LEAST_ALLOWED_SHARE 0.2F

/* Top-k looks one token further down for so many ids that the edits list. */
#define LISTED_FOR_A_SPARE_TOKEN 32

/* How many of the caller's best logits very likely hold the best k edited ones. */
static size_t rank_before_edits(const struct job *job, size_t k) {
    size_t listed = listed_for_patches(job->edits.params);
    float share = job->edits.allowed_share;
    /* Penalties fall on likely tokens. A short list pushes about a quarter of the best out, and a
     * long one makes a generous floor cheap beside a second look at it. */
    size_t most_spare = job->row.tiles * LINE_SIZE / 2; /* half of all the groups */
    size_t wanted =
        k + smaller(listed, k) / 4 + smaller(listed / LISTED_FOR_A_SPARE_TOKEN, most_spare);
    return (size_t)(((float)wanted + 2 * sqrtf((float)wanted * (immediate_float(1) - share))) /
                    share) +
           1;
}

/* Beyond these, comparing each id with each of a short list's costs more than patches do. */
#define FEW_BIASES (8 * VEC_LANES)
#define FEW_PENALISED_IDS (32 * VEC_LANES)

static bool suit_a_short_list(const tkp_params *params) {
    return params->logit_bias.count <= FEW_BIASES &&
           params->prompt.count + params->history.count <= FEW_PENALISED_IDS &&
           penalties_only_lower(params);
}

/* Lists the tokens that reach `floor` after their edits, by patching only what may. False at a NaN.
 */
HOT_PATCHES static bool collect_patched(struct job *job, float floor, size_t k) {
    job->ops->patch_above(job, floor);
    if (job->edits.patches.hold_nan)
        return false;
    /* The maxima of the caller's logits must hold for the patches too, as upper bounds. */
    float *maxima = job->maxima;
    const float *of_patches = job->edits.patches.maxima;
    for (size_t first = 0; first < job->row.tiles; first += VEC_LANES)
        vf_store(maxima + first, vf_max(vf_load(maxima + first), vf_load(of_patches + first)));
    job->ops->collect(job, maxima, floor, k);
    return true;
}

/* Most edits leave most of the best tokens alone. So this takes a floor from the caller's logits,
 * a little lower than k needs, and edits only what may reach it. That is enough if k tokens do. */
HOT_EDITS static bool top_k_unpatched(struct job *job, size_t k) {
    if (job->edits.allowed_share < immediate_float(LEAST_ALLOWED_SHARE))
        return false;
    size_t rank = rank_before_edits(job, k);
    size_t group_count = groups_for(&job->row, GROUPS_A_TOKEN * rank);
    float *groups = room_for_groups(job, group_count);
    if (rank >= group_count || isnan(job->ops->stored_maxima(job, groups, group_count)))
        return false;
    while (rank < group_count) {
        float floor = job->ops->floor_of_best(job, groups, group_count, rank, rank / 8);
        bool are_few = USUALLY(rank <= job->ops->most_k_of_few) &&
                       USUALLY(suit_a_short_list(job->edits.params)) &&
                       USUALLY(job->ops->edit_few(job, floor));
        if (RARELY(!are_few)) {
            fetch_parts(job, PART_PATCHES | PART_CUTS);
            if (!collect_patched(job, floor, k))
                return false;
        }
        if (USUALLY(job->tokens.count >= k))
            return true;
        rank = rank * 2 * (k + 1) / (job->tokens.count + 1);
    }
    return false;
}

HOT static tkp_status top_k(struct job *job, size_t k) {
    if (RARELY(is_short(&job->row)))
        return job->ops->short_top_k(job, k);
    size_t group_count = groups_for(&job->row, GROUPS_A_TOKEN * k);
    float *groups = room_for_groups(job, group_count);
    float best = job->ops->find_maxima(job, groups, group_count);
    if (RARELY(status_of_best(best) != TKP_OK))
        return status_of_unusable(best);
    float floor =
        USUALLY(k > 1) ? job->ops->floor_of_best(job, groups, group_count, k, k / 8) : best;
    return collect_above(job, floor, k);
}

KERNEL(tiles) = {
    .summary = "notes the best logit of each block, and reads again only where a winner can be",
    .top_k = top_k,
    .top_p = PER_ISA(tkp_tiles_top_p),
    .top_k_unpatched = top_k_unpatched,
};
