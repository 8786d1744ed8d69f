/* The tables of a sweep's winners. */
#ifndef HARNESS_WINNERS_H
#define HARNESS_WINNERS_H

#include "harness/report/wording.h"

/* A row for each winner of the main series, or of the others, with its rivals. */
void add_winner_list(struct document *document, const json_t *findings, bool main_ones);

/* The main series in brief, k or p down and vocabulary across. False if there are none. */
bool add_winner_grids(struct document *document, const json_t *findings);

/* Whether two series have the same job, kind of rows and setting. */
bool same_but_vocab(const json_t *a, const json_t *b);

/* The series' winner at the value of `point`, or NULL. */
const json_t *winner_at(const json_t *series, const json_t *point);

#define WINNER_CELL_KEY "Times are for one row; ≈ marks a tie with the runner-up."

/* Its name and time; an empty cell for NULL. */
void add_winner_cell(struct document *document, const json_t *winner);

#endif
