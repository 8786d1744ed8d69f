#include "records.h"

#include <stdio.h>
#include <stdlib.h>

tkp_status tkp_llama_fail(tkp_error *error, tkp_status status, const char *message) {
    if (error) {
        *error = (tkp_error){.status = status, .row = -1};
        (void)snprintf(error->message, sizeof error->message, "%s", message);
    }
    return status;
}

void tkp_llama_free_scratch(struct record_scratch *scratch) {
    free(scratch->by_id);
    *scratch = (struct record_scratch){0};
}

static bool reserve(struct record_scratch *scratch, size_t count) {
    if (count <= scratch->capacity)
        return true;
    tkp_llama_free_scratch(scratch);
    scratch->by_id = malloc(count * (sizeof(uint64_t) + 2 * sizeof(float) + 2 * sizeof(int32_t)));
    if (!scratch->by_id)
        return false;
    scratch->capacity = count;
    scratch->row = (float *)(scratch->by_id + count);
    scratch->probabilities = scratch->row + count;
    scratch->ranked = (int32_t *)(scratch->probabilities + count);
    scratch->shortlist = scratch->ranked + count;
    return true;
}

/* One draw. The library sees a row of logits: those of all the records, or of a shortlist. */
struct draw {
    tkp_context *context;
    const tkp_params *params;
    double uniform;
    tkp_batch row;
    bool is_shortlist;
    struct record_scratch *scratch;
    llama_token_data_array *records;
};

static void divide_logits(const struct draw *draw) {
    float temperature = (float)draw->params->temperature;
    if (temperature == 0 || temperature == 1)
        return;
    for (size_t i = 0; i < draw->records->size; i++)
        draw->records->data[i].logit /= temperature;
}

/* Moves the kept records to the front. Returns whether each had lain at the position of its id. */
static bool gather_kept(const struct draw *draw, size_t count, int32_t drawn) {
    struct record_scratch *scratch = draw->scratch;
    llama_token_data *data = draw->records->data;
    bool ids_are_positions = true;
    /* The ids move in a pass of their own, as they have no copy in the scratch row. */
    for (size_t rank = 0; rank < count; rank++) {
        int32_t index = scratch->ranked[rank];
        int32_t position = draw->is_shortlist ? scratch->shortlist[index] : index;
        if (index == drawn)
            draw->records->selected = (int64_t)rank;
        ids_are_positions &= data[position].id == position;
        scratch->ranked[rank] = data[position].id;
        data[rank].logit = scratch->row[index];
        data[rank].p = scratch->probabilities[rank];
    }
    for (size_t rank = 0; rank < count; rank++)
        data[rank].id = scratch->ranked[rank];
    draw->records->size = count;
    draw->records->sorted = true;
    return ids_are_positions;
}

static int compare_keys(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* A draw walks the kept tokens by id, so that the records' order does not change the token. */
static tkp_status redraw_in_id_order(const struct draw *draw, tkp_error *error) {
    struct record_scratch *scratch = draw->scratch;
    const llama_token_data *data = draw->records->data;
    tkp_batch kept = {.logits = scratch->row, .rows = 1, .vocab = draw->records->size};
    for (size_t rank = 0; rank < kept.vocab; rank++)
        scratch->by_id[rank] = (uint64_t)data[rank].id << 32 | rank;
    qsort(scratch->by_id, kept.vocab, sizeof *scratch->by_id, compare_keys);
    for (size_t i = 0; i < kept.vocab; i++)
        scratch->row[i] = data[(uint32_t)scratch->by_id[i]].logit;

    tkp_params unfiltered = TKP_PARAMS_INIT;
    unfiltered.temperature = draw->params->temperature;
    int32_t drawn = 0;
    tkp_status status =
        tkp_sample(draw->context, &kept, &unfiltered, 1, &draw->uniform, &drawn, error);
    if (status == TKP_OK)
        draw->records->selected = (uint32_t)scratch->by_id[drawn];
    return status;
}

static tkp_status filter_and_draw(const struct draw *draw, tkp_error *error) {
    int32_t count = 0;
    int32_t drawn = 0;
    tkp_candidate_list list = {.width = draw->row.vocab,
                               .ids = draw->scratch->ranked,
                               .probabilities = draw->scratch->probabilities,
                               .counts = &count,
                               .tokens = &drawn};
    tkp_status status =
        tkp_candidates(draw->context, &draw->row, draw->params, 1, &draw->uniform, &list, error);
    if (status != TKP_OK)
        return status;
    if (!gather_kept(draw, (size_t)count, drawn))
        status = redraw_in_id_order(draw, error);
    divide_logits(draw);
    return status;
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
    tkp_status status =
        tkp_sample(draw->context, &draw->row, draw->params, 1, &draw->uniform, &drawn, error);
    if (status != TKP_OK)
        return status;
    float temperature = (float)draw->params->temperature;
    for (size_t i = 0; i < draw->row.vocab; i++)
        scratch->row[i] /= temperature;
    status = tkp_softmax(draw->context, &draw->row, scratch->probabilities, 0, error);
    if (status != TKP_OK)
        return status;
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

/* Fills the row. With top-k on, reading the records once is enough to leave most of them out. */
static tkp_status make_row(struct draw *draw, tkp_error *error) {
    struct record_scratch *scratch = draw->scratch;
    const llama_token_data *data = draw->records->data;
    int64_t k = draw->params->temperature == 0 ? 1 : draw->params->top_k;
    size_t found = 0;
    if (k > 0) {
        tkp_status status =
            tkp_shortlist_records(draw->context, &data->logit, sizeof *data, draw->records->size,
                                  (size_t)k, scratch->shortlist, &found, error);
        if (status != TKP_OK)
            return status;
    }
    draw->is_shortlist = found > 0;
    draw->row = (tkp_batch){
        .logits = scratch->row, .rows = 1, .vocab = found > 0 ? found : draw->records->size};
    for (size_t i = 0; i < found; i++)
        scratch->row[i] = data[scratch->shortlist[i]].logit;
    return found > 0 ? TKP_OK : unpack(draw->context, draw->records, scratch->row, error);
}

tkp_status tkp_llama_sample_records(tkp_context *context, const tkp_params *params, double uniform,
                                    struct record_scratch *scratch, llama_token_data_array *records,
                                    tkp_error *error) {
    if (records->size < 1 || records->size > TKP_MAX_VOCAB)
        return tkp_llama_fail(error, TKP_ERROR_ARGUMENT,
                              "there are no candidates, or more than TKP_MAX_VOCAB");
    if (!reserve(scratch, records->size))
        return tkp_llama_fail(error, TKP_ERROR_MEMORY, tkp_status_string(TKP_ERROR_MEMORY));
    struct draw draw = {context, params, uniform, .scratch = scratch, .records = records};
    tkp_status status = make_row(&draw, error);
    if (status != TKP_OK)
        return status;
    return needs_no_ranking(&draw) ? draw_from_all(&draw, error) : filter_and_draw(&draw, error);
}
