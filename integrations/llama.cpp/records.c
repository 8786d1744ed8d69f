#include "records.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64, WORD_BITS = 32 };

static bool reserve(struct record_scratch *scratch, size_t count) {
    if (count <= scratch->capacity)
        return true;
    free(scratch->by_id);
    scratch->capacity = 0;
    scratch->by_id = malloc(count * (sizeof(uint64_t) + 4 * sizeof(float) + 4 * sizeof(int32_t)));
    if (!scratch->by_id)
        return false;
    scratch->capacity = count;
    scratch->logits_by_id = (float *)(scratch->by_id + count);
    scratch->row = scratch->logits_by_id + count;
    scratch->probabilities = scratch->row + count;
    scratch->raw_row = scratch->probabilities + count;
    scratch->shortlist = (int32_t *)(scratch->raw_row + count);
    scratch->indices = scratch->shortlist + count;
    scratch->ids = scratch->indices + count;
    scratch->words = scratch->ids + count;
    return true;
}

/* One draw. The library sees a row of logits: those of all the records, or of a shortlist. */
struct draw {
    tkp_context *context;
    const tkp_params *params; /* without the edits, which the records already hold */
    double uniform;
    const tkp_logprobs *raw_logprobs, *sampled_logprobs; /* NULL unless they are asked for */
    tkp_batch row;
    bool is_shortlist;
    struct record_scratch *scratch;
    llama_token_data_array *records;
};

static int32_t position_of(const struct draw *draw, int32_t index) {
    return draw->is_shortlist ? draw->scratch->shortlist[index] : index;
}

static llama_token id_at(const struct draw *draw, int32_t position) {
    return draw->records->data[position].id;
}

/* Whether there is a token at this rank, and not padding. */
static bool is_listed(const tkp_logprobs *logprobs, size_t rank) {
    return logprobs && rank < logprobs->width && logprobs->top_ids[rank] >= 0;
}

/* Draws an index, and gives the sampled log-probabilities. */
static tkp_status draw_from_row(const struct draw *draw, int32_t *drawn, tkp_error *error) {
    const tkp_logprobs *logprobs = draw->sampled_logprobs;
    TRY(tkp_sample_logprobs(draw->context, &draw->row, draw->params, 1, &draw->uniform, drawn,
                            logprobs, error));
    for (size_t rank = 0; is_listed(logprobs, rank); rank++)
        logprobs->top_ids[rank] = id_at(draw, position_of(draw, logprobs->top_ids[rank]));
    return TKP_OK;
}

static int compare_keys(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* The same for records that have moved. A draw walks the kept tokens by id, so that the records'
 * order does not change the token. */
static tkp_status draw_in_id_order(const struct draw *draw, size_t count, int32_t *drawn,
                                   tkp_error *error) {
    struct record_scratch *scratch = draw->scratch;
    for (size_t rank = 0; rank < count; rank++)
        scratch->by_id[rank] = (uint64_t)scratch->ids[rank] << 32 | scratch->indices[rank];
    qsort(scratch->by_id, count, sizeof *scratch->by_id, compare_keys);
    for (size_t i = 0; i < count; i++)
        scratch->logits_by_id[i] = scratch->row[(uint32_t)scratch->by_id[i]];

    tkp_batch kept = {.logits = scratch->logits_by_id, .rows = 1, .vocab = count};
    tkp_params unfiltered = TKP_PARAMS_INIT;
    unfiltered.temperature = draw->params->temperature;
    const tkp_logprobs *logprobs = draw->sampled_logprobs;
    TRY(tkp_sample_logprobs(draw->context, &kept, &unfiltered, 1, &draw->uniform, drawn, logprobs,
                            error));
    *drawn = (int32_t)(uint32_t)scratch->by_id[*drawn];
    for (size_t rank = 0; is_listed(logprobs, rank); rank++)
        logprobs->top_ids[rank] = (llama_token)(scratch->by_id[logprobs->top_ids[rank]] >> 32);
    return TKP_OK;
}

/* They ignore a bitmask, so one that allows only the drawn token gives that token's. */
static tkp_status write_raw_logprobs(const struct draw *draw, int32_t drawn, tkp_error *error) {
    const tkp_logprobs *logprobs = draw->raw_logprobs;
    if (!logprobs)
        return TKP_OK;
    int32_t position = position_of(draw, drawn);
    int32_t *words = draw->scratch->words;
    size_t word_count = (draw->records->size + WORD_BITS - 1) / WORD_BITS;
    memset(words, 0, word_count * sizeof *words);
    words[position / WORD_BITS] = (int32_t)(1U << position % WORD_BITS);
    tkp_params params = TKP_PARAMS_INIT;
    params.temperature = 0;
    params.allowed = (tkp_bitmask){words, word_count};
    tkp_batch raw = {.logits = draw->scratch->raw_row, .rows = 1, .vocab = draw->records->size};
    TRY(tkp_sample_logprobs(draw->context, &raw, &params, 1, &draw->uniform, &position, logprobs,
                            error));
    for (size_t rank = 0; is_listed(logprobs, rank); rank++)
        logprobs->top_ids[rank] = id_at(draw, logprobs->top_ids[rank]);
    return TKP_OK;
}

/* Notes the kept tokens' ids. Returns whether each lies at the position of its id. */
static bool find_ids(const struct draw *draw, size_t count) {
    bool ids_are_positions = true;
    for (size_t rank = 0; rank < count; rank++) {
        int32_t position = position_of(draw, draw->scratch->indices[rank]);
        draw->scratch->ids[rank] = id_at(draw, position);
        ids_are_positions &= id_at(draw, position) == position;
    }
    return ids_are_positions;
}

static void leave_kept(const struct draw *draw, size_t count, int32_t drawn) {
    const struct record_scratch *scratch = draw->scratch;
    llama_token_data_array *records = draw->records;
    float temperature = draw->params->temperature == 0 ? 1 : (float)draw->params->temperature;
    for (size_t rank = 0; rank < count; rank++) {
        int32_t index = scratch->indices[rank];
        records->data[rank] = (llama_token_data){
            scratch->ids[rank], scratch->row[index] / temperature, scratch->probabilities[rank]};
        if (index == drawn)
            records->selected = (int64_t)rank;
    }
    records->size = count;
    records->sorted = true;
}

static tkp_status filter_and_draw(const struct draw *draw, tkp_error *error) {
    int32_t count = 0;
    int32_t drawn = 0;
    tkp_candidate_list list = {.width = draw->row.vocab,
                               .ids = draw->scratch->indices,
                               .probabilities = draw->scratch->probabilities,
                               .counts = &count,
                               .tokens = &drawn};
    TRY(tkp_candidates(draw->context, &draw->row, draw->params, 1, &draw->uniform, &list, error));
    if (!find_ids(draw, count))
        TRY(draw_in_id_order(draw, count, &drawn, error));
    else if (draw->sampled_logprobs)
        TRY(draw_from_row(draw, &drawn, error));
    TRY(write_raw_logprobs(draw, drawn, error));
    leave_kept(draw, count, drawn);
    return TKP_OK;
}

/* Whether the records can stay where they are: ranking a whole vocabulary would cost more than
 * llama.cpp's own draw. Smaller temperatures could overflow or blur the logits that they divide. */
static bool needs_no_ranking(const struct draw *draw) {
    const tkp_params *params = draw->params;
    bool top_k_is_off = params->top_k <= 0 || (size_t)params->top_k >= draw->records->size;
    if (draw->is_shortlist || !top_k_is_off || params->top_p < 1 || params->min_p > 0 ||
        params->temperature < 1e-3)
        return false;
    for (size_t i = 1; i < draw->row.vocab; i++) {
        if (draw->records->data[i - 1].id > draw->records->data[i].id)
            return false;
    }
    return true;
}

static tkp_status draw_from_all(const struct draw *draw, tkp_error *error) {
    struct record_scratch *scratch = draw->scratch;
    int32_t drawn = 0;
    TRY(draw_from_row(draw, &drawn, error));
    TRY(write_raw_logprobs(draw, drawn, error));
    float temperature = (float)draw->params->temperature;
    for (size_t i = 0; i < draw->row.vocab; i++)
        scratch->row[i] /= temperature;
    TRY(tkp_softmax(draw->context, &draw->row, scratch->probabilities, 0, error));
    for (size_t i = 0; i < draw->row.vocab; i++) {
        draw->records->data[i].logit = scratch->row[i];
        draw->records->data[i].p = scratch->probabilities[i];
    }
    draw->records->selected = drawn;
    return TKP_OK;
}

/* Goes back to front. The records outgrow the L2 cache and have just been written front to back,
 * so their end is what it still holds; and the row is then read from the front. */
static tkp_status unpack(const tkp_context *context, const llama_token_data_array *records,
                         float *row, tkp_error *error) {
    enum { BLOCK = 8192 };
    tkp_status status = TKP_OK;
    for (size_t end = records->size; end > 0 && status == TKP_OK;) {
        size_t start = (end - 1) / BLOCK * BLOCK;
        status = tkp_unpack_records(context, &records->data[start].logit, sizeof *records->data,
                                    end - start, row + start, error);
        end = start;
    }
    return status;
}

/* Lists records that include the best k, or none. The scan is a fifth quicker from the start of a
 * cache line, so the few records before the first such logit are listed without it. */
static tkp_status make_shortlist(const struct draw *draw, size_t k, size_t *found,
                                 tkp_error *error) {
    const llama_token_data *data = draw->records->data;
    int32_t *shortlist = draw->scratch->shortlist;
    size_t skipped = 0;
    for (; skipped < draw->records->size && (uintptr_t)&data[skipped].logit % CACHE_LINE; skipped++)
        shortlist[skipped] = (int32_t)skipped;
    if (skipped == draw->records->size)
        return TKP_OK;
    TRY(tkp_shortlist_records(draw->context, &data[skipped].logit, sizeof *data,
                              draw->records->size - skipped, k, shortlist + skipped, found, error));
    for (size_t i = 0; i < *found; i++)
        shortlist[skipped + i] += (int32_t)skipped;
    *found += *found > 0 ? skipped : 0;
    return TKP_OK;
}

/* Fills the row. With top-k on, reading the records once is enough to leave most of them out. */
static tkp_status make_row(struct draw *draw, tkp_error *error) {
    struct record_scratch *scratch = draw->scratch;
    const llama_token_data *data = draw->records->data;
    int64_t k = draw->params->temperature == 0 ? 1 : draw->params->top_k;
    size_t found = 0;
    if (k > 0)
        TRY(make_shortlist(draw, (size_t)k, &found, error));
    draw->is_shortlist = found > 0;
    draw->row = (tkp_batch){
        .logits = scratch->row, .rows = 1, .vocab = found > 0 ? found : draw->records->size};
    for (size_t i = 0; i < found; i++)
        scratch->row[i] = data[scratch->shortlist[i]].logit;
    return found > 0 ? TKP_OK : unpack(draw->context, draw->records, scratch->row, error);
}

/* Makes the edits in the records, and takes them out of `params`. */
static tkp_status edit(const struct step *step, tkp_params *params, tkp_error *error) {
    if (params->logit_bias.count == 0 && params->history.count == 0)
        return TKP_OK;
    llama_token_data *data = step->records->data;
    step->records->sorted = false;
    params->logit_bias.count = params->history.count = 0;
    return tkp_edit_records(step->context, step->params, &data->id, &data->logit, sizeof *data,
                            step->records->size, error);
}

tkp_status tkp_llama_sample_records(const struct step *step, tkp_error *error) {
    llama_token_data_array *records = step->records;
    if (records->size < 1 || records->size > TKP_MAX_VOCAB)
        return tkp_llama_fail(error, TKP_ERROR_ARGUMENT,
                              "there are no candidates, or more than TKP_MAX_VOCAB");
    if (!reserve(step->scratch, records->size))
        return tkp_llama_out_of_memory(error);
    tkp_params params = *step->params;
    struct draw draw = {step->context, &params, step->uniform, .scratch = step->scratch,
                        .records = records};
    if (step->logprobs && step->logprobs->of == TKP_LOGPROBS_RAW) {
        draw.raw_logprobs = step->logprobs;
        TRY(unpack(step->context, records, step->scratch->raw_row, error));
    } else {
        draw.sampled_logprobs = step->logprobs;
    }
    TRY(edit(step, &params, error));
    TRY(make_row(&draw, error));
    return needs_no_ranking(&draw) ? draw_from_all(&draw, error) : filter_and_draw(&draw, error);
}

/* A grammar throws when it is made to accept a token that it masked, so even a NaN is a better
 * choice than a masked record. */
void tkp_llama_select_best(llama_token_data_array *records) {
    llama_token_data *best = records->data;
    llama_token_data *first_nan = NULL;
    for (size_t i = 0; i < records->size; i++) {
        llama_token_data *record = &records->data[i];
        if (isnan(record->logit)) {
            first_nan = first_nan ? first_nan : record;
            record->logit = -INFINITY;
            records->sorted = false;
        }
        best = record->logit > best->logit ? record : best;
    }
    if (first_nan && best->logit == -INFINITY) {
        best = first_nan;
        best->logit = 0;
    }
    records->selected = records->size > 0 ? best - records->data : -1;
}
