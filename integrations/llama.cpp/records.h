/* Edits, filters and draws from llama.cpp's {id, logit, p} records. */
#ifndef TOPKP_LLAMA_RECORDS_H
#define TOPKP_LLAMA_RECORDS_H

#include "errors.h"
#include "topkp_llama.h"

/* Arrays of `capacity` items, in one allocation that `by_id` points to. Start from zeros. A step
 * touches only what it needs. An index is a place in `row`, and a position one in the records. */
struct record_scratch {
    size_t capacity;
    uint64_t *by_id;      /* the kept tokens as id << 32 | index, sorted */
    float *logits_by_id;  /* their logits */
    float *row;           /* the edited logits that the library sees */
    int32_t *shortlist;   /* their positions, where the row has only some of the records */
    int32_t *indices;     /* the kept tokens' indices, in rank order, ... */
    int32_t *ids;         /* ... their ids ... */
    float *probabilities; /* ... and their probabilities */
    float *raw_row;       /* every record's logit as it came, for raw log-probabilities */
    int32_t *words;       /* a bitmask over `raw_row` */
};

struct step {
    tkp_context *context;
    const tkp_params *params;
    double uniform;
    const tkp_logprobs *logprobs; /* may be NULL */
    struct record_scratch *scratch;
    llama_token_data_array *records;
};

/* On failure the records may hold the edits, and are otherwise as they were. */
tkp_status tkp_llama_sample_records(const struct step *step, tkp_error *error);

/* For a step that failed: selects the best record, and leaves no NaN for later samplers. */
void tkp_llama_select_best(llama_token_data_array *records);

#endif
