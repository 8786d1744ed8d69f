#include "kernels/records.h"

#define INSERTION_LIMIT 16

/* Sinks the hole to a leaf and then lifts the record, which halves the comparisons. */
static inline void sift(uint64_t *heap, size_t count, size_t top, uint64_t record) {
    size_t hole = top;
    for (size_t child = 2 * hole + 1; child < count; child = 2 * hole + 1) {
        child += child + 1 < count && heap[child + 1] < heap[child];
        heap[hole] = heap[child];
        hole = child;
    }
    for (; hole > top && heap[(hole - 1) / 2] > record; hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = record;
}

void tkp_make_heap(uint64_t *heap, size_t count) {
    for (size_t top = count / 2; top-- > 0;)
        sift(heap, count, top, heap[top]);
}

void tkp_replace_worst(uint64_t *heap, size_t count, uint64_t record) {
    sift(heap, count, 0, record);
}

void tkp_sort_heap(uint64_t *heap, size_t count) {
    while (count-- > 1) {
        uint64_t last = heap[count];
        heap[count] = heap[0];
        sift(heap, count, 0, last);
    }
}

void tkp_partial_sort_records(uint64_t *records, size_t count, size_t k) {
    tkp_make_heap(records, k);
    for (size_t i = k; i < count; i++) {
        if (records[i] > records[0])
            sift(records, k, 0, records[i]);
    }
    tkp_sort_heap(records, k);
}

static uint64_t median_of(uint64_t a, uint64_t b, uint64_t c) {
    uint64_t low = a < b ? a : b;
    uint64_t high = a < b ? b : a;
    if (c < low)
        return low;
    return c < high ? c : high;
}

/* Returns the size of the better part. Records are distinct, so neither part is empty. */
static size_t partition(uint64_t *records, size_t count) {
    uint64_t pivot = median_of(records[1], records[count / 2], records[count - 1]);
    uint64_t *left = records;
    uint64_t *right = records + count - 1;
    for (;; left++, right--) {
        while (*left > pivot)
            left++;
        while (*right < pivot)
            right--;
        if (left >= right)
            return (size_t)(left - records);
        uint64_t swapped = *left;
        *left = *right;
        *right = swapped;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it */
static void sort_coarsely(uint64_t *records, size_t count, unsigned depth) {
    while (count > INSERTION_LIMIT) {
        if (depth-- == 0) {
            tkp_partial_sort_records(records, count, count);
            return;
        }
        size_t better = partition(records, count);
        sort_coarsely(records + better, count - better, depth);
        count = better;
    }
}

void tkp_sort_records(uint64_t *records, size_t count) {
    sort_coarsely(records, count, 2 * bit_length((uint32_t)count));
    for (size_t i = 1; i < count; i++) {
        uint64_t record = records[i];
        size_t place = i;
        for (; place > 0 && records[place - 1] < record; place--)
            records[place] = records[place - 1];
        records[place] = record;
    }
}

void tkp_list_records(struct job *job, const uint64_t *records, size_t count) {
    struct tokens *tokens = &job->tokens;
    while (count > 0 && record_logit(records[count - 1]) == -INFINITY)
        count--;
    for (size_t i = 0; i < count; i++) {
        uint32_t id = ~(uint32_t)records[i];
        float logit = record_logit(records[i]);
        tokens->ids[i] = id;
        /* A key does not hold the sign of zero. */
        tokens->logits[i] = logit != 0 ? logit : logit_at(&job->row, job->row.dtype, id);
    }
    clear_tokens(job);
    tokens->count = count;
    tokens->ranked = true;
}

struct cut tkp_end_at_mass(struct tokens *tokens, uint64_t mass) {
    tokens->count = 0;
    for (tokens->mass = 0; tokens->mass < mass;)
        tokens->mass += mass_of(tokens->weights[tokens->count++]);
    return whole_list(tokens);
}
