/* The parts of a report that are worded outside report.c. */
#ifndef HARNESS_SECTIONS_H
#define HARNESS_SECTIONS_H

#include "harness/render/report.h"

/* The tables of word_times(). */
void word_time_tables(struct document *document, const struct results *results);

/* A study without its title, and its measured times. */
void word_answers(struct document *document, const struct study *study);
void word_points(struct document *document, const struct study *study);

/* The verdict of a check that has a headline. */
const char *published_text(const struct published_check *check);

/* The jobs that were timed both warm and as an engine calls them. */
void word_everyday_jobs(struct document *document, const struct findings *findings);

/* The main series in brief, k or p down and vocabulary across. False if there are none. */
bool word_winner_grids(struct document *document, const struct findings *findings);

/* A row for each winner of the main series, or of the others, with what came near it. */
void word_winner_list(struct document *document, const struct findings *findings, bool main_ones);

/* The winners at everyday settings, as GB/s and ns a logit beside the limit's. */
void word_throughput(struct document *document, const struct findings *findings);

/* One sentence on which rows are synthetic. */
void word_synthetic_rows(struct document *document, const struct results *results);

/* A line on each job, contender and kind of row, and the machine. */
void word_glossary(struct document *document, const struct results *results);

#endif
