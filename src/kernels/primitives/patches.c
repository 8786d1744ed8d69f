/* Makes patches in three steps: list once each token that a bias or a penalty reaches, fetch
 * those tokens' logits from a row or from records, and work out the new ones. */
#include "kernels/primitives/penalties.h"

/* The distinct tokens with a patch, those with a bias first. */
struct patch_list {
    uint32_t *places, *tallies;
    float *logits;
    size_t biased, count;
};

/* A patch holds its token's tally until the new logit is known. */
VEC_INLINE uint32_t tally_at(struct patches patches, size_t place) {
    return tkp_float_bits(patches.logits[place]);
}

/* Adds to a token's tally, and returns 1 if the token is new. A branch on that would mispredict. */
VEC_INLINE uint32_t add_to_tally(struct patches patches, size_t place, uint32_t flag,
                                 uint32_t step) {
    size_t tile = place / TILE_SIZE;
    if (!tile_has_patches(patches, tile)) {
        patches.maxima[tile] = LOWEST_LOGIT;
        memset(patches.bits + tile * TILE_WORDS, 0, TILE_WORDS * sizeof *patches.bits);
    }
    uint32_t word = patches.bits[place / WORD_BITS];
    uint32_t seen = word >> place % WORD_BITS & 1;
    patches.bits[place / WORD_BITS] = word | 1U << place % WORD_BITS;
    uint32_t tally = ((tally_at(patches, place) & (0U - seen)) | flag) + step;
    memcpy(&patches.logits[place], &tally, sizeof tally);
    return 1 - seen;
}

/* Tells the tokens that need no patch: those whose logit is below `floor`, and can only fall. */
struct sieve {
    const void *logits; /* NULL lets all through */
    tkp_dtype dtype;
    float floor;
};

/* Ids are sifted in blocks of this many. */
#define SIFTED_IDS ((size_t)256)

/* Writes the places of the ids that are not padding and pass the sieve, as does any that has a
 * patch if `has_biases`: a bias may have raised it. Returns how many. */
VEC_INLINE size_t sift(const int32_t *ids, size_t count, size_t lead, struct sieve sieve,
                       struct patches patches, bool has_biases, uint32_t *places) {
    size_t kept = 0;
    UNROLL(1)
    for (size_t i = 0; i < count; i++) {
        if (ids[i] < 0)
            continue;
        size_t id = (size_t)ids[i];
        bool passes =
            !sieve.logits || !(tkp_load_logit(sieve.logits, sieve.dtype, id) < sieve.floor);
        if (sieve.logits && has_biases)
            passes |= is_patched(patches, id + lead);
        places[kept] = (uint32_t)(id + lead);
        kept += passes;
    }
    return kept;
}

VEC_INLINE struct patch_list list_patches(struct job *job, const tkp_params *params, size_t lead,
                                          size_t tiles, struct sieve sieve) {
    struct patches patches = job->edits.patches;
    struct patch_list list = {job->long_list.ids, job->scratch[0], job->long_list.logits, 0, 0};
    enum { BIASES, PROMPT, HISTORY, SOURCES };
    tkp_id_list sources[SOURCES] = {{params->logit_bias.ids, params->logit_bias.count},
                                    penalised_prompt(params),
                                    penalised_history(params)};
    for (size_t tile = 0; tile < tiles; tile += VEC_LANES)
        vf_store(patches.maxima + tile, vf_splat(-INFINITY));
    UNROLL(1)
    for (size_t source = 0; source < SOURCES; source++) {
        tkp_id_list ids = sources[source];
        struct sieve own = {source == BIASES ? NULL : sieve.logits, sieve.dtype, sieve.floor};
        for (size_t first = 0; first < ids.count; first += SIFTED_IDS) {
            uint32_t places[SIFTED_IDS];
            size_t count = sift(ids.ids + first, smaller(SIFTED_IDS, ids.count - first), lead, own,
                                patches, list.biased > 0, places);
            for (size_t i = 0; i < count; i++) {
                list.places[list.count] = places[i];
                list.count += add_to_tally(patches, places[i], source == BIASES ? 0 : PENALISED,
                                           source == HISTORY);
            }
        }
        list.biased = source == BIASES ? list.count : list.biased;
    }
    return list;
}

VEC_INLINE void start_patch(struct patches patches, struct patch_list list, size_t i, float logit) {
    list.tallies[i] = tally_at(patches, list.places[i]);
    list.logits[i] = logit;
}

/* An id may repeat, so these work where each token has one home: in its patch. */
VEC_INLINE void add_biases(struct patches patches, struct patch_list list, tkp_bias_list biases,
                           size_t lead) {
    UNROLL(1)
    for (size_t i = 0; i < list.biased; i++)
        patches.logits[list.places[i]] = list.logits[i];
    for (size_t i = 0; i < biases.count; i++) {
        if (biases.ids[i] < 0)
            continue;
        float *logit = &patches.logits[(size_t)biases.ids[i] + lead];
        *logit = WITH_BIAS(*logit, biases.values[i], -INFINITY);
    }
    UNROLL(1)
    for (size_t i = 0; i < list.biased; i++)
        list.logits[i] = patches.logits[list.places[i]];
}

/* Leaves the new logits in the list. */
HOT_PATCHES static void finish_patches(struct job *job, const tkp_params *params, size_t lead,
                                       struct patch_list list) {
    if (list.biased > 0)
        add_biases(job->edits.patches, list, params->logit_bias, lead);
    job->edits.patches.hold_nan = take_penalties(list.logits, list.tallies, list.count, params);
}

VEC_INLINE void store_patches(struct patches patches, struct patch_list list) {
    for (size_t i = 0; i < list.count; i++) {
        float logit = list.logits[i];
        size_t place = list.places[i];
        float *maximum = &patches.maxima[place / TILE_SIZE];
        *maximum = logit > *maximum ? logit : *maximum;
        patches.logits[place] = logit;
    }
}

VEC_INLINE struct patch_list list_from_row(tkp_dtype dtype, struct job *job, float floor) {
    const struct row *row = &job->row;
    struct sieve sieve = {floor > -INFINITY ? row->logits : NULL, dtype, floor};
    struct patch_list list = list_patches(job, job->edits.params, row->lead, row->tiles, sieve);
    UNROLL(1)
    for (size_t i = 0; i < list.count; i++)
        start_patch(job->edits.patches, list, i,
                    tkp_load_logit(row->logits, dtype, list.places[i] - row->lead));
    return list;
}

OUT_OF_LINE static struct patch_list list_from_any_row(struct job *job, float floor) {
    return WITH_STORED_DTYPE(job->edits.dtype, list_from_row, job, floor);
}

HOT_PATCHES void PER_ISA(tkp_patch_above)(struct job *job, float floor) {
    struct edits *edits = &job->edits;
    if (edits->patched_above <= floor)
        return;
    edits->patched_above = penalties_only_lower(edits->params) ? floor : -INFINITY;
    struct patch_list list = edits->dtype == TKP_FLOAT32 && edits->patched_above > -INFINITY
                                 ? list_from_row(TKP_FLOAT32, job, floor)
                                 : list_from_any_row(job, edits->patched_above);
    finish_patches(job, edits->params, job->row.lead, list);
    store_patches(edits->patches, list);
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
        index_of_id[list.places[i]] = (uint32_t)i;
        positions[i] = (uint32_t)records.count;
    }
    for (size_t position = 0; position < records.count; position++) {
        size_t id = (size_t)records.ids[position * records.stride];
        if (id < vocab && is_patched(patches, id))
            positions[index_of_id[id]] = (uint32_t)position;
    }
}

void PER_ISA(tkp_patch_records)(struct job *job, const tkp_params *params, struct records records,
                                size_t vocab) {
    struct patches patches = job->edits.patches;
    struct patch_list list =
        list_patches(job, params, 0, (vocab + TILE_SIZE - 1) / TILE_SIZE, (struct sieve){0});
    uint32_t *positions = list.places;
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
            records.logits[positions[i] * records.stride] = list.logits[i];
    }
}
