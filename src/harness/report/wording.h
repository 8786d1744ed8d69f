/* Puts findings into words and tables. Nothing here judges a timing: the analysis has done that. */
#ifndef HARNESS_WORDING_H
#define HARNESS_WORDING_H

#include "harness/report/document.h"
#include "harness/report/phrases.h"

/* One sweep's findings. `in_full` adds the tables that are too long for a terminal. */
void word_sweep(struct document *document, const json_t *findings, bool in_full);

enum { MAX_SWEEPS = 256 };

/* The findings of up to MAX_SWEEPS, in the member "sweeps", side by side. */
void word_fleet(struct document *document, const json_t *fleet);

/* What `topkp crossover`, `tune` and `compare` print with --json. */
void word_duels(struct document *document, const json_t *result, bool with_points);
void word_tuning(struct document *document, const json_t *result);
void word_comparison(struct document *document, const json_t *result, bool with_ties);

/* ---- Pieces that those share ---- */

#define foreach(item, object, key)                                                                 \
    for (struct walk walk_##item = {json_object_get(object, key), 0}; walk_##item.array;           \
         walk_##item.array = NULL)                                                                 \
        for (const json_t *(item);                                                                 \
             ((item) = json_array_get(walk_##item.array, walk_##item.next++));)

struct walk {
    const json_t *array;
    size_t next;
};

/* Members of a JSON object: a boolean, an array's length, a k or p, and a ratio (empty for null).
 */
bool flag_in(const json_t *object, const char *key);
size_t size_in(const json_t *object, const char *key);
struct phrase value_in(const json_t *object, const char *key);
struct phrase ratio_in(const json_t *object, const char *key);

struct sentence {
    char text[640];
};

/* Such as "model, avx2" and "top-k, 128,256 logits, model, avx2". */
struct sentence rows_text(const json_t *task);
struct sentence task_text(const json_t *task);

#define TASK_ALIGNMENT "lrl"
#define TASK_TITLES "job|vocabulary|rows"
void add_task_cells(struct document *document, const json_t *task);

#define ORIGIN_ALIGNMENT "llllll"
#define ORIGIN_TITLES "sweep|processor|best set|compiler|build|date"
void add_origin_cells(struct document *document, const json_t *origin);

#define CROSSING_ALIGNMENT "llrrr"
#define CROSSING_TITLES "below|above|switch after|95% interval|tie band"
void add_crossing_cells(struct document *document, const json_t *crossing, const char *axis);

/* "k = 40", or nothing for a job with no axis. */
void add_place_cell(struct document *document, const char *axis, const json_t *point);

/* Two cells: the ratio, and its interval. */
void add_ratio_cells(struct document *document, const json_t *estimate);

#endif
