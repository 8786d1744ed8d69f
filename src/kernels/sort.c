/* sort: introsort of the whole row. O(n log n) whatever k or p is.
 * The baseline that the textbook recipe amounts to; it wins nowhere. */
#include "kernels/records.h"

static inline bool pack_row(tkp_dtype dtype, const struct row *row, uint64_t *records) {
    bool has_nan = false;
    for (size_t id = 0, vocab = row->vocab; id < vocab; id++) {
        float logit = logit_at(row, dtype, id);
        has_nan |= isnan(logit);
        records[id] = record_of(logit, id);
    }
    return !has_nan;
}

static tkp_status top_k(struct job *job, size_t k) {
    uint64_t *records = job->scratch[0];
    if (!WITH_DTYPE(job->row.dtype, pack_row, &job->row, records))
        return TKP_ERROR_ROW_NAN;
    tkp_sort_records(records, job->row.vocab);
    tkp_list_records(job, records, k);
    return TKP_OK;
}

static tkp_status top_p(struct job *job, double p, float inverse_temperature, struct cut *nucleus) {
    tkp_status status = top_k(job, job->row.vocab);
    if (job->tokens.count > 0) {
        job->ops->weigh(&job->tokens, weighing_of_list(job, inverse_temperature));
        *nucleus = tkp_end_at_mass(&job->tokens, nucleus_mass(p, job->tokens.mass));
    }
    return status;
}

KERNEL(sort) = {
    .summary = "sorts the whole row",
    .top_k = top_k,
    .top_p = top_p,
};
