/* Filters and draws from llama.cpp's {id, logit, p} records. */
#ifndef TOPKP_LLAMA_RECORDS_H
#define TOPKP_LLAMA_RECORDS_H

#include "topkp_llama.h"

/* Arrays of `capacity` items, in one allocation that `by_id` points to. Start from zeros. */
struct record_scratch {
    size_t capacity;
    uint64_t *by_id;      /* the kept tokens as id << 32 | rank */
    float *row;           /* the records' logits */
    int32_t *positions;   /* of the kept records, in rank order */
    float *probabilities; /* likewise */
};

/* On failure the records are as they were. */
tkp_status tkp_llama_sample_records(tkp_context *context, const tkp_params *params, double uniform,
                                    struct record_scratch *scratch, llama_token_data_array *records,
                                    tkp_error *error);

void tkp_llama_free_scratch(struct record_scratch *scratch);

/* Fills in `error`, unless it is NULL, and returns `status`. */
tkp_status tkp_llama_fail(tkp_error *error, tkp_status status, const char *message);

#endif
