/* Results with made-up timings. */
#ifndef TESTS_MADE_UP_H
#define TESTS_MADE_UP_H

#include "harness/model/results.h"

#include "../testing.h"

enum { ROUNDS = 9 };

struct conditions {
    double noise;    /* of each sample */
    double drift;    /* the slow-down from the first round to the last, for every contender */
    double outliers; /* the share of samples that take three times as long */
};

#define CALM ((struct conditions){0, 0, 0})

static inline void add_times(struct results *results, struct cell cell, double time,
                             struct conditions conditions) {
    struct measurement *measurement = results_add(results, &cell);
    for (int64_t round = 0; round < ROUNDS; round++) {
        double factor = jitter(conditions.noise) * (1 + conditions.drift * (double)round / ROUNDS) *
                        (next_uniform() < conditions.outliers ? 3 : 1);
        APPEND(measurement->samples, (struct sample){round, time * factor});
    }
    summarize_samples(measurement);
}

static inline struct cell top_k_cell(const char *contender, int64_t k) {
    struct cell cell = usual_cell(JOB_TOP_K);
    cell.contender = contender;
    cell.k = k;
    return cell;
}

#endif
