/* Decodes and ranks a row with float comparisons alone, none of the library's bit tricks. */
#include "reference/reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct token {
    float logit;
    int32_t id;
};

size_t ref_dtype_size(tkp_dtype dtype) { return dtype == TKP_FLOAT32 ? 4 : 2; }

static float decode_float16(uint16_t bits) {
    unsigned exponent = (bits >> 10U) & 31U;
    float fraction = (float)(bits & 1023U);
    float magnitude = fraction * 0x1p-24F;
    if (exponent == 31)
        magnitude = fraction == 0 ? INFINITY : NAN;
    else if (exponent > 0)
        magnitude = (1024 + fraction) * 0x1p-25F * (float)(1U << exponent);
    return copysignf(magnitude, (float)(int16_t)bits);
}

float ref_load(const void *logits, tkp_dtype dtype, size_t index) {
    if (dtype == TKP_FLOAT32)
        return ((const float *)logits)[index];
    uint16_t half = ((const uint16_t *)logits)[index];
    if (dtype == TKP_FLOAT16)
        return decode_float16(half);
    union {
        uint32_t bits;
        float value;
    } wide = {(uint32_t)half << 16U};
    return wide.value;
}

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

static void merge(const struct token *from, struct token *to, size_t middle, size_t end) {
    size_t left = 0;
    size_t right = middle;
    while (left < middle && right < end) {
        size_t take_right = from[right].logit > from[left].logit;
        *to++ = from[left + take_right * (right - left)];
        right += take_right;
        left += 1 - take_right;
    }
    while (left < middle)
        *to++ = from[left++];
    while (right < end)
        *to++ = from[right++];
}

/* Stable, so equal logits stay in id order. Not qsort, which would be most of a short sweep.
 * Returns whichever buffer ends up sorted. */
static struct token *sort_descending(struct token *tokens, struct token *spare, size_t count) {
    for (size_t run = 1; run < count; run *= 2) {
        for (size_t start = 0; start < count; start += 2 * run)
            merge(tokens + start, spare + start, smaller(run, count - start),
                  smaller(2 * run, count - start));
        struct token *merged = spare;
        spare = tokens;
        tokens = merged;
    }
    return tokens;
}

static void record_orders(struct ref_row *row, const struct token *sorted) {
    size_t end = 0;
    for (size_t start = 0; start < row->unmasked; start = end) {
        while (end < row->unmasked && sorted[end].logit == sorted[start].logit)
            end++;
        for (size_t rank = start; rank < end; rank++) {
            row->order[TKP_TIES_EXACT][rank] = sorted[rank].id;
            row->order[TKP_TIES_KEEP][rank] = sorted[end - 1 - (rank - start)].id;
        }
    }
}

static void rank_tokens(struct ref_row *row, struct token *tokens) {
    size_t unmasked = 0;
    for (size_t id = 0; id < row->vocab; id++) {
        float logit = ref_load(row->bytes, row->dtype, id);
        row->logits[id] = logit;
        if (isnan(logit))
            row->status = TKP_ERROR_ROW_NAN;
        else if (logit > -INFINITY)
            tokens[unmasked++] = (struct token){logit, (int32_t)id};
    }
    if (row->status == TKP_OK && unmasked == 0)
        row->status = TKP_ERROR_ROW_MASKED;
    if (row->status != TKP_OK)
        return;
    row->unmasked = unmasked;
    record_orders(row, sort_descending(tokens, tokens + row->vocab, unmasked));
}

bool ref_rank(struct ref_row *row, const void *logits, tkp_dtype dtype, size_t vocab) {
    *row = (struct ref_row){
        .dtype = dtype,
        .vocab = vocab,
        .bytes = malloc(vocab * ref_dtype_size(dtype)),
        .logits = malloc(vocab * sizeof(float)),
        .order = {malloc(vocab * sizeof(int32_t)), malloc(vocab * sizeof(int32_t))},
    };
    struct token *tokens = calloc(2 * vocab, sizeof *tokens);
    bool allocated = tokens && row->bytes && row->logits && row->order[0] && row->order[1];
    if (allocated) {
        memcpy(row->bytes, logits, vocab * ref_dtype_size(dtype));
        rank_tokens(row, tokens);
    }
    free(tokens);
    return allocated;
}

void ref_row_free(struct ref_row *row) {
    free(row->bytes);
    free(row->logits);
    free(row->order[0]);
    free(row->order[1]);
    *row = (struct ref_row){0};
}
