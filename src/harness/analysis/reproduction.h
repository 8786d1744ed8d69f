/* llama.cpp's published speed-up, against what was measured here. */
#ifndef HARNESS_REPRODUCTION_H
#define HARNESS_REPRODUCTION_H

#include "harness/analysis/crossover.h"

struct speedup {
    const struct measurement *heap, *challenger;
    struct estimate ratio; /* the heap's time over the challenger's */
    bool is_fallback;      /* the published code runs the heap here, so both are the heap */
    double published;      /* 0 if nothing was published for this cell */
};

struct speedups {
    LIST_OF(struct speedup);
};

enum published_verdict {
    PUBLISHED_BELOW,
    PUBLISHED_MATCHES, /* within 15% */
    PUBLISHED_EXCEEDS,
    PUBLISHED_UNCLEAR /* the interval allows two of those */
};

/* "below", "matches", "exceeds", "unclear" */
extern const char *const published_verdict_names[];

/* The one 2.9x check. */
struct published_check {
    struct speedups curve;          /* each k at which both were timed in the published setting */
    const struct speedup *headline; /* NULL if the results lack it */
    enum published_verdict verdict;
};

struct published_check check_published(const struct results *results);

/* The published curve is repeated at each of these vocabularies. */
enum { REPRODUCED_VOCABS = 2 };
extern const int64_t reproduced_vocabs[REPRODUCED_VOCABS];

/* All that `topkp reproduce` says. */
struct reproduction {
    const struct results *results;
    struct published_check check;
    struct speedups curves[REPRODUCED_VOCABS]; /* each has the PUBLISHED_POINTS values of k */
    struct crossover crossovers[REPRODUCED_VOCABS];
    struct speedups other_rows;
    struct speedup whole_step;     /* with the fill, softmax, top-p and draw timed too */
    struct speedup fastest_kernel; /* from the raw row */
    struct steadiness steadiness;
};

/* The series of the published pair on normal rows, one for each vocabulary. */
struct series_list published_pairs(const struct results *results);

/* Every cell that `topkp reproduce` plans must have been timed. */
struct reproduction reproduce(const struct results *results);

#endif
