/* The rows that cells run on: generated distributions, the bundled real logits, a user's files. */
#ifndef HARNESS_WORKLOAD_H
#define HARNESS_WORKLOAD_H

#include "harness/data/logits.h"
#include "harness/model/results.h"
#include "reference/reference.h"

enum dist_kind {
    DIST_ORDINARY, /* model, confident, flat, normal, uniform, unit, zipf */
    DIST_AWKWARD,  /* made to defeat a shortcut */
    DIST_DATASET,  /* real logits that come with topkp */
    DIST_FILE      /* from --logits */
};

struct dist {
    struct description description; /* its group is what --dist calls its kind */
    enum dist_kind kind;
    int64_t vocab;   /* real rows have their own; 0 for generated ones, which take any */
    tkp_dtype dtype; /* a file's own; else float32 */
};

struct dists {
    LIST_OF(const struct dist *);
};

/* The generated distributions, the bundled datasets, then the files added so far. */
struct dists known_dists(void);

/* NULL for an unknown name. */
const struct dist *find_dist(const char *name);

/* Adds a distribution named after the file, with the checksum of its rows. NULL on failure. */
const struct dist *add_logits_file(const char *path, const struct logits_hints *hints,
                                   struct failure *failure);

/* Enough that no branch predictor learns a row. Where a file has fewer, the rest are its rows
 * rotated; of a long file, MAX_ROWS evenly spaced rows stand for each half. */
enum { MIN_ROWS = 16, MAX_ROWS = 32 };

struct rows {
    void *logits; /* [count][vocab] */
    size_t count, vocab;
    tkp_dtype dtype;
    struct row_origin {
        size_t place, rotation;
    } origins[MAX_ROWS];             /* see row_title() */
    struct ref_row ranked[MAX_ROWS]; /* see ranked_row() */
};

const void *row_at(const struct rows *rows, size_t index);

/* For a message: "row 6", counted as in the rows' own file, or "row 6 rotated left by 512". */
const char *row_title(const struct rows *rows, size_t index);

/* The row as the reference ranks it, worked out once. */
const struct ref_row *ranked_row(struct rows *rows, size_t index);

/* False if the cell's distribution has no rows of its entropy. */
bool has_rows(const struct cell *cell);

/* The rows of a cell's ROLE_ROWS axes and dtype; NULL on failure. Only generated ones depend on the
 * seed. They are made on first use, and stay valid until the next trim_rows(). */
struct rows *rows_for(const struct cell *cell, uint64_t seed, struct failure *failure);

/* Drops the rows used longest ago, until what is kept is small enough to fork quickly. */
void trim_rows(void);

#endif
