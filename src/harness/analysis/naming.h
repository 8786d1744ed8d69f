/* What findings call jobs, contenders and settings, and how numbers stand in their JSON. */
#ifndef HARNESS_NAMING_H
#define HARNESS_NAMING_H

#include "harness/analysis/crossover.h"
#include "harness/results/results.h"

struct label {
    char text[256];
};

/* Such as "top-k". */
struct label name_job(enum job job);

/* The contender, with its buckets if they are not the default ones. */
struct label name_contender(const struct cell *cell);

/* All that sets a cell apart but its job, contender, rows and place along k or p, such as
 * "avx2, bfloat16, cold". Empty for the usual setting on `usual_isa`. */
struct label name_setting(const struct cell *cell, const char *usual_isa);

const char *best_isa_of(const struct machine *machine);

/* Each of these is NULL if memory runs out. */

/* A k as an integer, or a p. */
json_t *value_to_json(tkp_slot slot, double value);
json_t *estimate_to_json(struct estimate estimate);

/* Where a sweep came from, as an object that the caller adds to. */
json_t *origin_to_json(const struct results *results);

/* A cell whose answer was wrong. */
json_t *fault_to_json(const struct measurement *item);

/* The job, rows and setting of a cell, as an object that the caller adds to. */
json_t *task_to_json(const struct cell *cell, const char *usual_isa);

/* `names` are the duel's first and second contender. */
json_t *crossing_to_json(tkp_slot slot, const struct crossing *crossing,
                         const char *const names[2]);

/* Takes over `item`. If it is NULL or cannot be added, releases `*array` and sets it to NULL, so
 * that a failed allocation shows once, at the end. */
void append_json(json_t **array, json_t *item);

/* Takes over both objects, and returns the first with the second's members, or NULL. */
json_t *merge_json(json_t *object, json_t *more);

#endif
