/* Reports on finished sweeps. */
#ifndef HARNESS_REPORT_H
#define HARNESS_REPORT_H

#include "harness/results/results.h"

#include <stdio.h>

/* The winners, the advice and the crossovers, for a terminal. */
bool print_sweep_findings(const struct results *results, FILE *stream, struct failure *failure);

/* As results_read(), and a sweep with no label gets its path as one. */
bool read_named_results(const char *path, struct results *results, struct failure *failure);

/* Reads the sweeps one at a time, writes their cells to `csv` (unless it is NULL), and returns
 * {"sweeps": [findings, ...]}; NULL on failure. */
json_t *survey_sweeps(const char *const *paths, size_t count, FILE *csv, struct failure *failure);

/* For a terminal or, in full, as Markdown. */
bool print_survey(const json_t *fleet, bool as_markdown, FILE *stream, struct failure *failure);

#endif
