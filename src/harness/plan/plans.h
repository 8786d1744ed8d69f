/* What each measuring command measures, and how hard it tries. */
#ifndef HARNESS_PLANS_H
#define HARNESS_PLANS_H

#include "harness/plan/grid.h"
#include "harness/plan/search.h"

struct plan {
    struct cells cells;
    struct search search;
};

enum depth { DEPTH_QUICK, DEPTH_DEFAULT, DEPTH_FULL };

/* Whether the options narrow a sweep to one cross product. */
bool is_custom_sweep(const struct grid *given);

bool plan_sweep(struct plan *plan, const struct grid *given, const struct machine *machine,
                enum depth depth, struct failure *failure);

/* The headline jobs, or what the options make of them. */
bool headline_cells(struct cells *cells, const struct grid *given, struct failure *failure);

/* `ours` are the cells that get a row in the table of peers. */
void plan_peers(struct plan *plan, const struct cells *ours, bool is_quick);

void plan_reproduction(struct plan *plan, bool is_quick);

/* For a search's `add_doubts`: the headline pair, if the 2.9x check is unclear. */
void add_published_doubt(struct doubts *doubts, const struct results *results, const void *data);

/* Completes the question, whose contenders are as they were typed. */
bool plan_crossover(struct plan *plan, const struct grid *given, struct question *question,
                    size_t processes, struct failure *failure);

struct library_pair {
    const char *before, *after; /* their paths, which differ */
    double tolerance;
};

bool plan_library_comparison(struct plan *plan, const struct grid *given,
                             const struct library_pair *pair, struct failure *failure);

#endif
