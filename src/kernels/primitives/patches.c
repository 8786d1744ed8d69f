/* The arithmetic of biases and penalties, in three steps: list each token that they reach once,
 * fetch those tokens' logits from a row or from records, and work out the new ones. */
#include "kernels/primitives/primitives.h"

/* The distinct tokens with a patch: first those with a penalty, then those with only a bias. */
struct patch_list {
    uint32_t *places;
    uint32_t *counts; /* in the history, for those with a penalty */
    size_t penalised, count;
};

static void clear_bits(uint32_t *bits, tkp_id_list list, size_t lead) {
    for (size_t i = 0; i < list.count; i++) {
        size_t tile = ((size_t)(list.ids[i] < 0 ? 0 : list.ids[i]) + lead) / TILE_SIZE;
        memset(bits + tile * TILE_WORDS, 0, TILE_WORDS * sizeof *bits);
    }
}

/* Appends the tokens that are new, without a branch on that. Until its logit is fetched, each
 * token's patch holds its count, which goes up by `step`. */
VEC_INLINE size_t append_new(struct patches patches, tkp_id_list list, size_t lead, uint32_t step,
                             uint32_t *places, size_t count) {
    for (size_t i = 0; i < list.count; i++) {
        if (list.ids[i] < 0)
            continue;
        size_t place = (size_t)list.ids[i] + lead;
        uint32_t word = patches.bits[place / WORD_BITS];
        uint32_t seen = word >> place % WORD_BITS & 1;
        patches.bits[place / WORD_BITS] = word | 1U << place % WORD_BITS;
        uint32_t times;
        memcpy(&times, &patches.logits[place], sizeof times);
        times = (times & (0U - seen)) + step;
        memcpy(&patches.logits[place], &times, sizeof times);
        places[count] = (uint32_t)place;
        count += 1 - seen;
    }
    return count;
}

static struct patch_list list_patches(struct job *job, const tkp_params *params, size_t lead,
                                      size_t tiles) {
    struct patches patches = job->edits.patches;
    tkp_id_list lists[] = {penalised_history(params),
                           penalised_prompt(params),
                           {params->logit_bias.ids, params->logit_bias.count}};
    if (listed_for_patches(params) >= tiles) {
        memset(patches.bits, 0, tiles * TILE_WORDS * sizeof *patches.bits);
    } else {
        UNROLL(1)
        for (size_t i = 0; i < 3; i++)
            clear_bits(patches.bits, lists[i], lead);
    }
    for (size_t tile = 0; tile < tiles; tile += VEC_LANES)
        vf_store(patches.maxima + tile, vf_splat(-INFINITY));
    struct patch_list list = {job->tokens.ids, job->scratch[0], 0, 0};
    UNROLL(1)
    for (size_t i = 0; i < 3; i++) {
        list.penalised = list.count;
        list.count = append_new(patches, lists[i], lead, i == 0, list.places, list.count);
    }
    return list;
}

/* Moves a token's count to the list, and puts its logit in its place. */
VEC_INLINE void start_patch(struct patches patches, struct patch_list list, size_t i, float logit) {
    memcpy(&list.counts[i], &patches.logits[list.places[i]], sizeof *list.counts);
    patches.logits[list.places[i]] = logit;
}

VEC_INLINE float penalised(float logit, uint32_t count, float repetition, float frequency,
                           float presence) {
    float scaled = logit > 0 ? logit / repetition : logit * repetition;
    return scaled - (count > 0 ? (float)(int32_t)count * frequency + presence : 0);
}

static void finish_patches(struct job *job, const tkp_params *params, size_t lead,
                           struct patch_list list) {
    struct patches patches = job->edits.patches;
    tkp_bias_list biases = params->logit_bias;
    for (size_t i = 0; i < biases.count; i++) {
        if (biases.ids[i] < 0)
            continue;
        float *logit = &patches.logits[(size_t)biases.ids[i] + lead];
        *logit = biases.values[i] == -INFINITY ? -INFINITY : *logit + biases.values[i];
    }
    /* Side by side, the logits take their penalties a vector at a time. */
    float *logits = job->tokens.logits;
    for (size_t i = 0; i < list.count; i++)
        logits[i] = patches.logits[list.places[i]];
    float repetition = (float)params->repetition_penalty;
    float frequency = counts_matter(params) ? (float)params->frequency_penalty : 0;
    float presence = counts_matter(params) ? (float)params->presence_penalty : 0;
    for (size_t i = 0; i < list.penalised; i++)
        logits[i] = penalised(logits[i], list.counts[i], repetition, frequency, presence);
    bool hold_nan = false;
    for (size_t i = 0; i < list.count; i++) {
        float logit = logits[i];
        float *maximum = &patches.maxima[list.places[i] / TILE_SIZE];
        float bound = logit > LOWEST_LOGIT ? logit : LOWEST_LOGIT;
        patches.logits[list.places[i]] = logit;
        *maximum = bound > *maximum ? bound : *maximum;
        hold_nan |= isnan(logit);
    }
    job->edits.patches.hold_nan = hold_nan;
}

VEC_INLINE void start_from_row(tkp_dtype dtype, const struct job *job, struct patch_list list) {
    struct patches patches = job->edits.patches;
    const void *logits = job->row.logits;
    size_t lead = job->row.lead;
    for (size_t i = 0; i < list.count; i++)
        start_patch(patches, list, i, tkp_load_logit(logits, dtype, list.places[i] - lead));
}

void PER_ISA(tkp_patch_row)(struct job *job, const tkp_params *params) {
    struct patch_list list = list_patches(job, params, job->row.lead, job->row.tiles);
    WITH_STORED_DTYPE(job->row.dtype, start_from_row, job, list);
    finish_patches(job, params, job->row.lead, list);
}

static bool lie_at_their_ids(struct records records, struct patch_list list) {
    bool all_do = true;
    for (size_t i = 0; i < list.count; i++) {
        size_t id = list.places[i];
        all_do &= id < records.count && (size_t)records.ids[id * records.stride] == id;
    }
    return all_do;
}

/* Finds each listed token's record by reading them all. One without a record gets `records.count`.
 */
static void find_records(struct job *job, struct records records, struct patch_list list,
                         size_t vocab, uint32_t *positions) {
    struct patches patches = job->edits.patches;
    uint32_t *index_of_id = job->scratch[1];
    for (size_t i = 0; i < list.count; i++) {
        patches.maxima[list.places[i] / TILE_SIZE] = LOWEST_LOGIT;
        index_of_id[list.places[i]] = (uint32_t)i;
        positions[i] = (uint32_t)records.count;
    }
    for (size_t position = 0; position < records.count; position++) {
        size_t id = (size_t)records.ids[position * records.stride];
        if (id < vocab && is_patched(&job->edits, id))
            positions[index_of_id[id]] = (uint32_t)position;
    }
}

void PER_ISA(tkp_patch_records)(struct job *job, const tkp_params *params, struct records records,
                                size_t vocab) {
    struct patches patches = job->edits.patches;
    struct patch_list list = list_patches(job, params, 0, (vocab + TILE_SIZE - 1) / TILE_SIZE);
    uint32_t *positions = list.places;
    job->edits.has_patches = true;
    if (!lie_at_their_ids(records, list)) {
        positions = (uint32_t *)job->tokens.weights;
        find_records(job, records, list, vocab, positions);
    }
    for (size_t i = 0; i < list.count; i++)
        start_patch(patches, list, i,
                    positions[i] < records.count ? records.logits[positions[i] * records.stride]
                                                 : 0);
    finish_patches(job, params, 0, list);
    for (size_t i = 0; i < list.count; i++) {
        if (positions[i] < records.count)
            records.logits[positions[i] * records.stride] = patches.logits[list.places[i]];
    }
}
