/* Filters and draws from llama.cpp's {id, logit, p} records. */
#ifndef TOPKP_LLAMA_RECORDS_H
#define TOPKP_LLAMA_RECORDS_H

#include "topkp_llama.h"

/* Arrays of `capacity` items, in one allocation that `by_id` points to. Start from zeros. */
struct record_scratch {
    size_t capacity;
    uint64_t *by_id;      /* the kept tokens as id << 32 | rank */
    float *row;           /* the logits that the library sees */
    int32_t *shortlist;   /* the records' positions, where the row has only some of them */
    int32_t *ranked;      /* the kept tokens' places in the row, in rank order */
    float *probabilities; /* the kept tokens', in rank order */
};

/* On failure the records are as they were. */
tkp_status tkp_llama_sample_records(tkp_context *context, const tkp_params *params, double uniform,
                                    struct record_scratch *scratch, llama_token_data_array *records,
                                    tkp_error *error);

void tkp_llama_free_scratch(struct record_scratch *scratch);

/* Fills in `error`, unless it is NULL, and returns `status`. */
tkp_status tkp_llama_fail(tkp_error *error, tkp_status status, const char *message);

#endif
