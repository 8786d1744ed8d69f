/* One call's input, and the room for its answer. */
#ifndef HARNESS_CALL_H
#define HARNESS_CALL_H

#include "harness/model/cell.h"

struct rows;
struct request;

struct call {
    const struct cell *cell;
    tkp_batch batch;    /* contiguous rows, from the start of a page and padded to the end of one */
    tkp_params *params; /* one for the batch; a request has one a row */
    size_t params_count;
    double *uniforms;  /* one a row */
    size_t width;      /* k clamped to the vocabulary, or the vocabulary if top-k is off */
    int32_t *ids;      /* top-k: [rows][width]; a draw: one token a row */
    void *out;         /* top-k: the logits of `ids`; else [rows][vocab], where a job has it */
    size_t kept;       /* a peer's draw: the size of the set that it drew from */
    struct rows *rows; /* where the batch comes from */
    size_t first_row;  /* counts on: the batch's rows are this and the next, modulo their number */
    struct request *requests; /* one for each of `rows`, if the job is a request */
};

/* Allocates the batch and the room for its answer. */
void call_open(struct call *call, const struct cell *cell, struct rows *rows);
void call_close(struct call *call);

/* Sets the uniforms and the parameters for the rows from `first_row` on. */
void call_choose_rows(struct call *call, size_t first_row);

/* Writes those rows into the batch, as a model's last layer would. */
void call_write_rows(struct call *call);

/* Which of `rows` lies at this place in the batch. */
size_t call_row_index(const struct call *call, size_t place);

/* What each row of the batch has in `ids`, and in `out`. */
size_t call_ids_per_row(const struct call *call);
size_t call_out_bytes_per_row(const struct call *call);

#endif
