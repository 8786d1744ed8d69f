/* The phrases and table entries that the views share. */
#ifndef HARNESS_WORDING_H
#define HARNESS_WORDING_H

#include "harness/analysis/settings.h"
#include "harness/analysis/steadiness.h"
#include "harness/render/document.h"

/* What is unusual in a task's parameters, "p 0.95, temperature 0.8"; in how it is run, "avx2,
 * cold"; and in both. */
const char *parameters_text(const struct cell *cell);
const char *running_text(const struct results *results, const struct cell *cell);
const char *conditions_text(const struct results *results, const struct cell *cell);

/* The job with all its parameters: "top-k 40", "chain, k 40, p 0.95". */
const char *job_text(const struct cell *cell);

/* "top-k, 128,256 logits, model, avx2", and its part from "model" on. */
const char *task_text(const struct results *results, const struct cell *cell);
const char *rows_text(const struct results *results, const struct cell *cell);

/* "k = 40"; empty for no axis. */
const char *place_text(const struct axis *axis, double value);

/* "tiles up to k = 130, then sampled" */
const char *division_text(const struct axis *axis, struct division division);

/* "123–149", for k or p. */
const char *span_text(double low, double high);

/* For a table that names the unit once: "3.28". */
const char *bare_time_text(double microseconds);

/* The median without its unit; "wrong"; or nothing for NULL and for a pending cell. */
const char *microseconds_text(const struct measurement *measurement);

/* What stands before the faster of two where its lead is not sure: "≈ ", "? " or nothing. */
const char *verdict_mark(enum verdict verdict);

#define VERDICT_MARKS_KEY "≈ marks a tie (known to be within 5%%), and ? an inconclusive lead."

/* Of a time for one of the task's rows. */
double gigabytes_a_second(const struct cell *task, double microseconds);
double nanoseconds_a_logit(const struct cell *task, double microseconds);

const char *steadiness_text(const struct steadiness *steadiness);

#define TASK_TITLES "*job|*>vocabulary|*rows"
void add_task_entries(struct document *document, const struct results *results,
                      const struct cell *cell);

/* A key column for each of these axes. A row has its cell's value in those that are `filled`. */
void add_axis_columns(struct document *document, axis_set columns);
void add_axis_entries(struct document *document, const struct cell *cell, axis_set columns,
                      axis_set filled);

#define ORIGIN_TITLES "*sweep|processor|best set|compiler|build|date"
void add_origin_entries(struct document *document, const struct results *results);

#define THRESHOLD_TITLES ">switch after|>95% interval|>tie band"
void add_threshold_entries(struct document *document, const struct axis *axis,
                           const struct crossing *crossing);

/* Two entries: the ratio, and its interval. */
void add_ratio_entries(struct document *document, struct estimate ratio);

void add_empty_entries(struct document *document, size_t count);

/* A section on the cells that gave a wrong answer, if there are any. */
void word_faults(struct document *document, const struct results *results);

/* A section on the best settings, if there are any. */
void word_best_settings(struct document *document, const struct results *results,
                        struct best_settings best);

/* Whether any line carries a setting, such as a bucket count. */
bool has_settings(const struct series *series);

/* A section with the series' times: a row for each line, and a column for each k or p. */
void word_series(struct document *document, const struct results *results,
                 const struct series *series);

#endif
