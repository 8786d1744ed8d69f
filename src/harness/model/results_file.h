/* DIR/sweep.json, as docs/results-format.md describes it. */
#ifndef HARNESS_RESULTS_FILE_H
#define HARNESS_RESULTS_FILE_H

#include "harness/model/results.h"
#include "harness/util/failure.h"

#include <jansson.h>

enum { RESULTS_FORMAT = 2 };

#define RESULTS_FILE "sweep.json"

const char *results_file_in(const char *folder);

/* `path` is a sweep's folder, or the file itself. NULL on failure. */
struct results *results_read(const char *path, struct failure *failure);
struct results *results_parse(const char *text, size_t length, struct failure *failure);

/* For a report or a comparison: it also notes the file as an input, and names results that have no
 * label after their path. */
struct results *results_read_named(const char *path, struct failure *failure);

/* Replaces the file atomically. Pending cells are left out. */
bool results_write(const char *file, const struct results *results, struct failure *failure);

/* As they stand in the file, for other JSON that holds them. */
json_t *cell_to_json(const struct cell *cell);
json_t *machine_to_json(const struct machine *machine);
json_t *build_to_json(const struct build *build);
json_t *descriptions_to_json(struct descriptions descriptions);

#endif
