/* llama.cpp's published bucket-sort result (pull request 5109: Ryzen 5975WX, GCC 11.4). */
#ifndef HARNESS_PUBLISHED_H
#define HARNESS_PUBLISHED_H

#include "harness/model/cell.h"

enum {
    PUBLISHED_VOCAB = 32000,
    PUBLISHED_K = 8000,
    PUBLISHED_THRESHOLD = 128, /* up to this k, the published code falls back on the heap */
    PUBLISHED_POINTS = 10
};

#define PUBLISHED_SPEEDUP 2.927

/* The published pair of contenders, and the kernels that do the same. */
#define PUBLISHED_HEAP "llama_heap"
#define PUBLISHED_BUCKETS "llama_bucket"
#define HEAP_KERNEL "partial_sort"
#define BUCKET_KERNEL "bucket128"

extern const struct published_point {
    int64_t k;
    double speedup;
} published_curve[PUBLISHED_POINTS];

/* The headline's cell for this contender. */
struct cell published_cell(const char *contender);

#endif
