/* bucket128: llama.cpp's bucket sort. A histogram over equal buckets (128 over [-10, 10] unless the
 * context says otherwise) finds the bucket that holds the cut; the buckets from there up are
 * scattered and sorted, the last one only in part. Two passes plus the sorts. It beats the heap for
 * large k when the logits spread over the range, and becomes the heap when they fall outside it. */
#include "kernels/records.h"

struct histogram {
    uint16_t *bucket_of_id;
    uint32_t counts[TKP_MAX_BUCKETS];
};

static inline bool assign_buckets(tkp_dtype dtype, const struct job *job, uint16_t *bucket_of_id) {
    struct bucket_scale buckets = job->buckets;
    unsigned nans = 0;
    for (size_t id = 0, vocab = job->row.vocab; id < vocab; id++) {
        float logit = logit_at(&job->row, dtype, id);
        nans |= (unsigned)isunordered(logit, logit);
        bucket_of_id[id] = bucket_of(buckets, logit);
    }
    return nans == 0;
}

static bool count_buckets(const struct job *job, struct histogram *histogram) {
    histogram->bucket_of_id = job->scratch[1];
    if (!WITH_DTYPE(job->row.dtype, assign_buckets, job, histogram->bucket_of_id))
        return false;
    memset(histogram->counts, 0, job->buckets.count * sizeof *histogram->counts);
    for (size_t id = 0; id < job->row.vocab; id++)
        histogram->counts[histogram->bucket_of_id[id]]++;
    return true;
}

static inline void scatter(tkp_dtype dtype, const struct row *row, const uint16_t *bucket_of_id,
                           size_t cut, uint32_t *next, uint64_t *records) {
    for (size_t id = 0, vocab = row->vocab; id < vocab; id++) {
        if (bucket_of_id[id] >= cut)
            records[next[bucket_of_id[id]]++] = record_of(logit_at(row, dtype, id), id);
    }
}

static void list_best(struct job *job, const struct histogram *histogram, size_t k) {
    uint64_t *records = job->scratch[0];
    uint32_t starts[TKP_MAX_BUCKETS];
    size_t cut = bucket_cut(histogram->counts, job->buckets.count, k);
    bucket_starts(histogram->counts, job->buckets.count, cut, starts);
    WITH_DTYPE(job->row.dtype, scatter, &job->row, histogram->bucket_of_id, cut, starts, records);
    size_t done = 0;
    for (size_t bucket = job->buckets.count - 1; bucket > cut; bucket--) {
        tkp_sort_records(records + done, histogram->counts[bucket]);
        done += histogram->counts[bucket];
    }
    tkp_partial_sort_records(records + done, histogram->counts[cut], k - done);
    tkp_list_records(job, records, k);
}

static tkp_status top_k(struct job *job, size_t k) {
    struct histogram histogram;
    if (!count_buckets(job, &histogram))
        return TKP_ERROR_ROW_NAN;
    list_best(job, &histogram, k);
    return TKP_OK;
}

/* The same, with a second histogram, of mass, to say how many buckets are needed. */
static tkp_status top_p(struct job *job, double p, float inverse_temperature, struct cut *nucleus) {
    struct histogram histogram;
    struct tokens *tokens = &job->tokens;
    if (!count_buckets(job, &histogram))
        return TKP_ERROR_ROW_NAN;
    job->ops->collect(job, NULL, LOWEST_LOGIT, job->row.vocab);
    if (tokens->count == 0)
        return TKP_OK;
    struct weighing weighing = weighing_of_list(job, inverse_temperature);
    job->ops->weigh(tokens, weighing);
    uint64_t needed = nucleus_mass(p, tokens->mass);
    uint64_t masses[TKP_MAX_BUCKETS];
    memset(masses, 0, job->buckets.count * sizeof *masses);
    for (size_t i = 0; i < tokens->count; i++)
        masses[histogram.bucket_of_id[tokens->ids[i]]] += mass_of(tokens->weights[i]);
    size_t k = 0;
    size_t bucket = job->buckets.count;
    for (uint64_t mass = 0; mass < needed; mass += masses[bucket])
        k += histogram.counts[--bucket];
    list_best(job, &histogram, k);
    job->ops->weigh(tokens, weighing);
    *nucleus = tkp_end_at_mass(tokens, needed);
    return TKP_OK;
}

KERNEL(bucket128) = {
    .summary = "llama.cpp's method: counts logits into equal buckets, and sorts only the top ones",
    .top_k = top_k,
    .top_p = top_p,
};
