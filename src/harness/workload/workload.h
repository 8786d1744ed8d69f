/* The rows that cells run on: generated distributions, the bundled real logits, a user's files. */
#ifndef HARNESS_WORKLOAD_H
#define HARNESS_WORKLOAD_H

#include "harness/files/logits.h"
#include "harness/workload/cell.h"
#include "reference/reference.h"

enum dist_kind {
    DIST_ORDINARY, /* model, confident, flat, normal, uniform, unit, zipf */
    DIST_AWKWARD,  /* made to defeat a shortcut */
    DIST_DATASET,  /* real logits that come with topkp */
    DIST_FILE      /* from --logits */
};

/* What --dist calls each kind. */
extern const char *const dist_group_names[];

struct dist {
    char name[DIST_NAME_SIZE];
    const char *summary;
    enum dist_kind kind;
    size_t vocab;    /* real rows have their own; 0 for generated ones, which take any */
    tkp_dtype dtype; /* a file's own; else float32 */
};

/* Enough that no branch predictor learns a row. Where a file has fewer, the rest are its rows
 * rotated; of a long file, MAX_ROWS evenly spaced rows stand for each half. */
enum { MIN_ROWS = 16, MAX_ROWS = 32 };

struct rows {
    void *logits; /* [count][vocab] */
    size_t count, vocab;
    tkp_dtype dtype;
    struct ref_row ranked[MAX_ROWS]; /* see rows_ranked() */
};

const void *rows_at(const struct rows *rows, size_t index);

/* The row as the reference ranks it, worked out once. NULL if memory runs out. */
const struct ref_row *rows_ranked(struct rows *rows, size_t index);

struct workload;

/* Knows the generated distributions and the bundled datasets, which argv[0] locates. */
struct workload *workload_create(const char *program, uint64_t seed, struct failure *failure);
void workload_destroy(struct workload *workload);

/* Adds a distribution named after the file. Its even rows are the tuning half. */
const struct dist *workload_add_file(struct workload *workload, const char *path,
                                     const struct logits_hints *hints, struct failure *failure);

/* NULL past the last, or for an unknown name. */
const struct dist *workload_dist(const struct workload *workload, size_t index);
const struct dist *workload_find(const struct workload *workload, const char *name);

/* The rows of a cell's dist, half, vocab and dtype: made on first use, valid until the next trim.
 */
struct rows *workload_rows(struct workload *workload, const struct cell *cell,
                           struct failure *failure);

/* Drops the rows used longest ago, until what is kept is small. */
void workload_trim(struct workload *workload);

#endif
