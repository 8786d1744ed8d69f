/* llama.cpp's published bucket-sort result (pull request 5109: Ryzen 5975WX, GCC 11.4). */
#ifndef HARNESS_PUBLISHED_H
#define HARNESS_PUBLISHED_H

#include "harness/workload/cell.h"

enum {
    PUBLISHED_VOCAB = 32000,
    PUBLISHED_K = 8000,
    PUBLISHED_THRESHOLD = 128, /* up to this k, the published code falls back on the heap */
    PUBLISHED_POINTS = 10
};

#define PUBLISHED_SPEEDUP 2.927

extern const struct published_point {
    int64_t k;
    double speedup;
} published_curve[PUBLISHED_POINTS];

/* "below", "matches" (within 15%) or "exceeds" PUBLISHED_SPEEDUP. */
const char *published_verdict(double speedup);

/* The headline's cell for "llama_heap" or "llama_bucket". */
struct cell published_cell(const char *contender);

#endif
