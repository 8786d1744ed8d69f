/* What the comparison-based baselines share: tokens packed into one integer each, the textbook
 * sorts over them, and the last step of top-p. */
#ifndef TKP_RECORDS_H
#define TKP_RECORDS_H

#include "kernels/kernel.h"
#include "kernels/keys.h"

/* A larger record ranks first. */
static inline uint64_t record_of(float logit, size_t id) {
    return (uint64_t)key_of(logit) << 32 | (uint32_t)~id;
}

static inline float record_logit(uint64_t record) { return logit_of_key((uint32_t)(record >> 32)); }

/* Introsort, best first. */
void tkp_sort_records(uint64_t *records, size_t count);

/* Heap selection: leaves the best k at the front, best first, and overwrites the rest. */
void tkp_partial_sort_records(uint64_t *records, size_t count, size_t k);

/* Its steps. The heap keeps its worst record on top. */
void tkp_make_heap(uint64_t *heap, size_t count);
void tkp_replace_worst(uint64_t *heap, size_t count, uint64_t record);
void tkp_sort_heap(uint64_t *heap, size_t count);

/* Makes the unmasked ones of the sorted records the job's tokens. */
void tkp_list_records(struct job *job, const uint64_t *records, size_t count);

/* Ends a ranked, weighed list at the token where it reaches `mass`, which it must hold. */
struct cut tkp_end_at_mass(struct tokens *tokens, uint64_t mass);

#endif
