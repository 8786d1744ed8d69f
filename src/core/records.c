/* The calls for engines that hold their logits inside records. */
#include "core/arguments.h"
#include "core/context.h"
#include "core/error.h"

static tkp_status check_records(const tkp_context *context, const float *first_logit,
                                size_t record_size, size_t count, const void *out,
                                tkp_error *error) {
    TRY(need(context, "context", error));
    if (record_size == 0 || record_size % sizeof(float) != 0)
        return BAD_ARGUMENT(error, "record_size must be a multiple of 4, not %zu", record_size);
    if (count > 0 && (!first_logit || !out))
        return BAD_ARGUMENT(error, "first_logit or the output is NULL");
    return TKP_OK;
}

tkp_status tkp_unpack_records(const tkp_context *context, const float *first_logit,
                              size_t record_size, size_t count, float *row, tkp_error *error) {
    TRY(check_records(context, first_logit, record_size, count, row, error));
    context->isa->ops->unpack_records(first_logit, record_size / sizeof(float), count, row);
    return TKP_OK;
}

static size_t past_highest_id(const int32_t *ids, size_t count, size_t least) {
    int32_t highest = -1;
    for (size_t i = 0; i < count; i++)
        highest = ids[i] > highest ? ids[i] : highest;
    return highest < 0 ? least : larger((size_t)highest + 1, least);
}

static tkp_status patch_records(tkp_context *context, const tkp_params *params,
                                struct records records, tkp_error *error) {
    size_t vocab = past_highest_id(params->logit_bias.ids, params->logit_bias.count, records.count);
    vocab = past_highest_id(params->prompt.ids, penalised_prompt(params).count, vocab);
    vocab = past_highest_id(params->history.ids, penalised_history(params).count, vocab);
    TRY(reserve(context, vocab, error));
    context->isa->ops->patch_records(job_of_thread(context, 0), params, records, vocab);
    return TKP_OK;
}

tkp_status tkp_edit_records(tkp_context *context, const tkp_params *params, const int32_t *first_id,
                            float *first_logit, size_t record_size, size_t count,
                            tkp_error *error) {
    struct params_array array;
    TRY(check_records(context, first_logit, record_size, count, first_logit, error));
    if (count > TKP_MAX_VOCAB)
        return BAD_ARGUMENT(error, "count must be at most %d", TKP_MAX_VOCAB);
    TRY(tkp_check_params(1, TKP_MAX_VOCAB, params, 1, &array, error));
    if (count == 0)
        return TKP_OK;
    TRY(need(first_id, "first_id", error));
    tkp_params spare;
    params = params_of_row(array, 0, &spare);
    struct records records = {first_id, first_logit, record_size / sizeof(float), count};
    if (listed_for_patches(params) > 0)
        TRY(patch_records(context, params, records, error));
    for (size_t i = 0; params->allowed.words && i < count; i++) {
        if (!is_allowed(params->allowed, (size_t)first_id[i * records.stride]))
            first_logit[i * records.stride] = -INFINITY;
    }
    return TKP_OK;
}

/* Lists the columns that may hold one of the best k logits, and returns the floor that those reach.
 */
static float list_columns(struct job *job, float *maxima, size_t columns, size_t k) {
    job->ops->open_row(&job->row, maxima, TKP_FLOAT32, columns);
    float floor = job->ops->floor_of_best(job, maxima, columns, k, k / 8);
    job->ops->collect(job, NULL, floor, columns);
    return floor;
}

/* Walks each tile's listed columns a line at a time, so that the positions rise. */
static size_t search_columns(const struct tokens *columns, const float *logits, size_t stride,
                             float floor, int32_t *positions) {
    size_t found = 0;
    for (size_t first = 0, end = 0; first < columns->count; first = end) {
        size_t tile = columns->ids[first] / LINE_SIZE;
        while (end < columns->count && columns->ids[end] / LINE_SIZE == tile)
            end++;
        for (size_t line = tile * TILE_LINES; line < (tile + 1) * TILE_LINES; line++) {
            for (size_t i = first; i < end; i++) {
                size_t position = line * LINE_SIZE + columns->ids[i] % LINE_SIZE;
                positions[found] = (int32_t)position;
                found += logits[position * stride] >= floor;
            }
        }
    }
    return found;
}

tkp_status tkp_shortlist_records(tkp_context *context, const float *first_logit, size_t record_size,
                                 size_t count, size_t k, int32_t *positions, size_t *found,
                                 tkp_error *error) {
    TRY(check_records(context, first_logit, record_size, count, positions, error));
    TRY(need(found, "found", error));
    if (count > TKP_MAX_VOCAB || k < 1)
        return BAD_ARGUMENT(error, "count must be at most %d, and k at least 1", TKP_MAX_VOCAB);
    *found = 0;
    /* The last record stays out of the tiles, since the scan reads on past a tile's last logit. */
    size_t tiles = count > 0 ? (count - 1) / TILE_SIZE : 0;
    size_t columns = tiles * LINE_SIZE;
    size_t stride = record_size / sizeof(float);
    if (k > tiles || stride < 2 || stride > MOST_RECORD_FLOATS)
        return TKP_OK;
    TRY(reserve(context, columns, error));
    struct job *job = job_of_thread(context, 0);
    job->ops = context->isa->ops;
    if (!job->ops->record_maxima(first_logit, stride, tiles, job->tokens.weights))
        return TKP_OK;
    float floor = list_columns(job, job->tokens.weights, columns, k);
    if (job->tokens.count > columns / 4)
        return TKP_OK;
    size_t listed = search_columns(&job->tokens, first_logit, stride, floor, positions);
    for (size_t position = tiles * TILE_SIZE; position < count; position++) {
        float logit = first_logit[position * stride];
        if (isnan(logit))
            return TKP_OK;
        positions[listed] = (int32_t)position;
        listed += logit >= floor;
    }
    *found = listed;
    return TKP_OK;
}
