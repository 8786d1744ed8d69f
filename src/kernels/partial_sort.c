/* partial_sort: a heap of the best k so far, fed straight from the row. About n comparisons plus
 * k log k log(n / k) heap steps; n log k on an ascending row. The best scalar baseline for small k.
 * Top-p tries ever larger k until the mass is reached. */
#include "kernels/records.h"

/* Stops at a NaN too. Unrolled, since the speed of so short a loop depends on where it is linked.
 */
static inline size_t next_better(tkp_dtype dtype, const struct row *row, size_t id, size_t end,
                                 float worst) {
    for (; end - id >= 8; id += 8) {
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++) {
            if (!(logit_at(row, dtype, id + i) <= worst))
                return id + i;
        }
    }
    while (id < end && logit_at(row, dtype, id) <= worst)
        id++;
    return id;
}

static inline bool select_best(tkp_dtype dtype, const struct row *row, size_t k, uint64_t *heap) {
    size_t vocab = row->vocab;
    for (size_t id = 0; id < k; id++) {
        float logit = logit_at(row, dtype, id);
        if (isnan(logit))
            return false;
        heap[id] = record_of(logit, id);
    }
    tkp_make_heap(heap, k);
    float worst = record_logit(heap[0]);
    for (size_t id = k; (id = next_better(dtype, row, id, vocab, worst)) < vocab; id++) {
        float logit = logit_at(row, dtype, id);
        if (isnan(logit))
            return false;
        tkp_replace_worst(heap, k, record_of(logit, id));
        worst = record_logit(heap[0]);
    }
    return true;
}

static tkp_status top_k(struct job *job, size_t k) {
    uint64_t *heap = job->scratch[0];
    if (!WITH_DTYPE(job->row.dtype, select_best, &job->row, k, heap))
        return TKP_ERROR_ROW_NAN;
    tkp_sort_heap(heap, k);
    tkp_list_records(job, heap, k);
    return TKP_OK;
}

static tkp_status top_p(struct job *job, double p, float inverse_temperature, struct cut *nucleus) {
    uint64_t mass = 0;
    for (size_t k = 64;; k *= 8) {
        tkp_status status = top_k(job, smaller(k, job->row.vocab));
        if (job->tokens.count == 0)
            return status;
        struct weighing weighing = weighing_of_list(job, inverse_temperature);
        if (mass == 0)
            mass = nucleus_mass(p, row_mass(job, weighing));
        job->ops->weigh(&job->tokens, weighing);
        if (job->tokens.mass >= mass) {
            *nucleus = tkp_end_at_mass(&job->tokens, mass);
            return TKP_OK;
        }
    }
}

KERNEL(partial_sort) = {
    .summary = "keeps the best k so far in a heap while it reads the row",
    .top_k = top_k,
    .top_p = top_p,
};
