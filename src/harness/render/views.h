/* What each measuring command shows: its analysis as a document, and as JSON for --json. */
#ifndef HARNESS_VIEWS_H
#define HARNESS_VIEWS_H

#include "harness/analysis/comparison.h"
#include "harness/analysis/findings.h"
#include "harness/analysis/peers.h"
#include "harness/analysis/tuning.h"
#include "harness/render/document.h"

/* Every time: a row for each task, and its contenders and its limit beside each other. */
void word_times(struct document *document, const struct results *results);

/* Each cell's name and axes, with its median, spread and tail or its fault unless it is pending. */
json_t *measurements_to_json(struct measurements measurements);

/* For a terminal, which is read from its end, or `in_full` for a file, read from its top. */
void word_findings(struct document *document, const struct findings *findings, bool in_full);

/* For a terminal, with every time among them. */
void word_findings_and_times(struct document *document, const struct findings *findings);

json_t *findings_to_json(const struct findings *findings);

void word_study(struct document *document, const struct study *study, bool with_points);
json_t *study_to_json(const struct study *study);

void word_reproduction(struct document *document, const struct reproduction *reproduction);
json_t *reproduction_to_json(const struct reproduction *reproduction);

/* `lacking` names the libraries that this build has no peers from. */
void word_peers(struct document *document, const struct peer_table *table, struct names lacking,
                bool each_peer);
json_t *peers_to_json(const struct peer_table *table);

void word_comparison(struct document *document, const struct comparison *comparison,
                     bool every_cell);
json_t *comparison_to_json(const struct comparison *comparison);

void word_tuning(struct document *document, const struct tuning *tuning);
json_t *tuning_to_json(const struct tuning *tuning);

/* The tuning as a profile, and as a C header whose array is `name`. Both replace atomically. */
bool write_profile(const char *path, const struct tuning *tuning, struct failure *failure);
bool write_rules_header(const char *path, const char *name, const struct tuning *tuning,
                        struct failure *failure);

/* Wrong usage unless a header with this array compiles, in C and in C++. */
bool check_array_name(const char *name, struct failure *failure);

#endif
