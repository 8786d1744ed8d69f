/* A sweep's results, and their file: DIR/sweep.json, as docs/results-format.md describes it. */
#ifndef HARNESS_RESULTS_H
#define HARNESS_RESULTS_H

#include "harness/measure/machine.h"
#include "harness/results/measurement.h"

#include <jansson.h>

enum { RESULTS_FORMAT = 1, MAX_CELLS = 20000 };

#define RESULTS_FILE "sweep.json"

/* Every string that was read from a file is valid UTF-8, but otherwise anyone's text. */
struct results {
    struct machine machine;
    struct build build;
    char label[128]; /* --label, or empty */
    char date[32];   /* ISO 8601 */
    char command[4096];
    uint64_t seed;
    bool complete;             /* false while cells remain to be measured */
    struct measurement *items; /* timed or wrong, each cell once */
    size_t count;
};

/* `path` is a sweep's folder, or the file itself. */
bool results_read(const char *path, struct results *results, struct failure *failure);
bool results_parse(const char *text, size_t length, struct results *results,
                   struct failure *failure);

/* Replaces the file atomically. Items that are neither timed nor wrong are left out. */
bool results_write(const char *file, const struct results *results, struct failure *failure);

void results_free(struct results *results);

/* NULL if there is none. */
const struct measurement *measurement_find(const struct measurement *items, size_t count,
                                           const struct cell *cell);

/* As they stand in the file, for other commands' --json. NULL if memory runs out. */
json_t *cell_to_json(const struct cell *cell);
json_t *machine_to_json(const struct machine *machine);
json_t *build_to_json(const struct build *build);

#endif
