/* What `topkp crossover` is asked to measure: two contenders, one job, and several sets of rows. */
#ifndef HARNESS_PAIRING_H
#define HARNESS_PAIRING_H

#include "harness/measure/bench.h"

enum { MAX_DUELS = 256 };

struct pairing {
    struct cell task;
    tkp_slot slot;
    const struct number_list *typed; /* the user's k or p */
    struct side {
        char contender[CONTENDER_NAME_SIZE], isa[ISA_NAME_SIZE];
    } sides[2];
    size_t count;
    struct row_set {
        const char *dist;
        size_t vocab;
        tkp_dtype dtype;
    } rows[MAX_DUELS];
};

bool plan_pairing(const struct bench *bench, const char *const names[2], double against,
                  struct pairing *pairing, struct failure *failure);

/* The two cells of duel `index`, but for their k or p. */
void pairing_cells(const struct pairing *pairing, size_t index, struct cell cells[2]);

#endif
