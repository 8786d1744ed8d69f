#include "harness/workload/workload.h"

#include "harness/files/datasets.h"
#include "harness/workload/generate.h"
#include "harness/workload/label.h"
#include "kernels/half.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_SOURCES = 64, KEPT_LOGITS = 16 << 20 }; /* a kept logit takes 20 bytes, ranks included */

const char *const dist_group_names[] = {"ordinary", "awkward", "real", "file"};

/* Where a distribution's rows come from: one of the three members after `dist`. */
struct source {
    struct dist dist;
    const struct generator *generator;
    const struct dataset *dataset;
    struct logit_rows file;
};

struct cached_rows {
    struct cell cell;
    struct rows rows;
    struct cached_rows *older;
};

struct workload {
    const char *program;
    uint64_t seed;
    struct source sources[MAX_SOURCES];
    size_t source_count;
    struct cached_rows *newest;
};

const void *rows_at(const struct rows *rows, size_t index) {
    return (const char *)rows->logits + index * rows->vocab * tkp_dtype_size(rows->dtype);
}

const struct ref_row *rows_ranked(struct rows *rows, size_t index) {
    struct ref_row *ranked = &rows->ranked[index];
    if (ranked->vocab || ref_rank(ranked, rows_at(rows, index), rows->dtype, rows->vocab))
        return ranked;
    ref_row_free(ranked);
    return NULL;
}

static struct source *add_source(struct workload *workload, const char *name, struct dist dist) {
    struct source *source = &workload->sources[workload->source_count++];
    source->dist = dist;
    snprintf(source->dist.name, sizeof source->dist.name, "%s", name);
    return source;
}

struct workload *workload_create(const char *program, uint64_t seed, struct failure *failure) {
    struct workload *workload = calloc(1, sizeof *workload);
    if (!workload) {
        fail(failure, "out of memory");
        return NULL;
    }
    workload->program = program;
    workload->seed = seed;
    for (const struct generator *generator = generators; generator->name; generator++) {
        struct dist dist = {.summary = generator->summary, .kind = generator->kind};
        add_source(workload, generator->name, dist)->generator = generator;
    }
    for (size_t index = 0; dataset_at(index); index++) {
        const struct dataset *dataset = dataset_at(index);
        struct dist dist = {
            .summary = dataset->model, .kind = DIST_DATASET, .vocab = dataset->vocab};
        add_source(workload, dataset->name, dist)->dataset = dataset;
    }
    return workload;
}

static void free_cached(struct cached_rows *cached) {
    while (cached) {
        struct cached_rows *older = cached->older;
        for (size_t index = 0; index < MAX_ROWS; index++)
            ref_row_free(&cached->rows.ranked[index]);
        free(cached->rows.logits);
        free(cached);
        cached = older;
    }
}

void workload_destroy(struct workload *workload) {
    if (!workload)
        return;
    free_cached(workload->newest);
    for (size_t index = 0; index < workload->source_count; index++)
        free(workload->sources[index].file.values);
    free(workload);
}

const struct dist *workload_dist(const struct workload *workload, size_t index) {
    return index < workload->source_count ? &workload->sources[index].dist : NULL;
}

static const struct source *find_source(const struct workload *workload, const char *name) {
    for (size_t index = 0; index < workload->source_count; index++)
        if (strcmp(workload->sources[index].dist.name, name) == 0)
            return &workload->sources[index];
    return NULL;
}

const struct dist *workload_find(const struct workload *workload, const char *name) {
    const struct source *source = find_source(workload, name);
    return source ? &source->dist : NULL;
}

const struct dist *workload_add_file(struct workload *workload, const char *path,
                                     const struct logits_hints *hints, struct failure *failure) {
    if (workload->source_count == MAX_SOURCES) {
        fail_usage(failure, "--logits: more than %d distributions in all", MAX_SOURCES);
        return NULL;
    }
    struct logit_rows file;
    if (!logits_load(path, hints, (size_t)HALF_COUNT * MAX_ROWS, &file, failure))
        return NULL;

    const char *slash = strrchr(path, '/');
    char name[DIST_NAME_SIZE];
    copy_label(name, sizeof name - sizeof "#99", slash ? slash + 1 : path);
    size_t length = strlen(name);
    for (int copy = 2; find_source(workload, name); copy++)
        snprintf(name + length, sizeof name - length, "#%d", copy);

    struct dist dist = {
        .summary = "from --logits", .kind = DIST_FILE, .vocab = file.vocab, .dtype = file.dtype};
    struct source *source = add_source(workload, name, dist);
    source->file = file;
    return &source->dist;
}

static bool allocate_rows(struct rows *rows, size_t count) {
    rows->count = count;
    rows->logits = malloc(count * rows->vocab * tkp_dtype_size(rows->dtype));
    return rows->logits != NULL;
}

/* Stores a row in the rows' dtype, rotated to start at its logit `first`. */
static void store_row(struct rows *rows, size_t index, const float *logits, size_t first) {
    for (size_t id = 0; id < rows->vocab; id++) {
        size_t from = id + first < rows->vocab ? id + first : id + first - rows->vocab;
        tkp_store_logit(rows->logits, rows->dtype, index * rows->vocab + id, logits[from]);
    }
}

static bool generate_rows(struct rows *rows, const struct generator *generator, uint64_t seed,
                          enum half half) {
    float *logits = malloc(rows->vocab * sizeof *logits);
    bool ok = logits && allocate_rows(rows, MIN_ROWS);
    for (size_t index = 0; ok && index < rows->count; index++) {
        uint64_t stream = (uint64_t)half * MIN_ROWS + index + 1;
        generator->fill(&(struct row_request){logits, rows->vocab, index, seed, stream << 32U});
        store_row(rows, index, logits, 0);
    }
    free(logits);
    return ok;
}

/* Takes the rows `first`, `first + step`, ... and rotated copies of them, each equally often. */
static bool take_rows(struct rows *rows, const struct logit_rows *real, size_t first, size_t step) {
    size_t available = (real->count - first + step - 1) / step;
    size_t distinct = available < MAX_ROWS ? available : MAX_ROWS;
    size_t copies = (MIN_ROWS + distinct - 1) / distinct;
    if (!allocate_rows(rows, distinct * copies))
        return false;
    for (size_t index = 0; index < rows->count; index++) {
        size_t row = first + index % distinct * available / distinct * step;
        size_t rotation = index / distinct * rows->vocab / copies;
        store_row(rows, index, real->values + row * rows->vocab, rotation);
    }
    return true;
}

static bool make_rows(const struct workload *workload, const struct cell *cell, struct rows *rows,
                      struct failure *failure) {
    const struct source *source = find_source(workload, cell->dist);
    if (!source)
        return fail_usage(failure, "unknown distribution '%s'", cell->dist);
    if (source->dist.vocab && source->dist.vocab != cell->vocab)
        return fail_usage(failure, "the rows of %s have %zu logits, not %zu", cell->dist,
                          source->dist.vocab, cell->vocab);
    *rows = (struct rows){.vocab = cell->vocab, .dtype = cell->dtype};
    bool ok = false;
    if (source->generator) {
        ok = generate_rows(rows, source->generator, workload->seed, cell->half);
    } else if (source->dataset) {
        struct logit_rows real;
        enum dataset_half half = cell->half == HALF_TUNING ? DATASET_TUNING : DATASET_VALIDATION;
        if (!dataset_load(workload->program, source->dataset, half, &real, failure))
            return false;
        ok = take_rows(rows, &real, 0, 1);
        free(real.values);
    } else {
        ok = take_rows(rows, &source->file, cell->half % source->file.count, HALF_COUNT);
    }
    return ok || fail(failure, "out of memory for rows of %zu logits", cell->vocab);
}

struct rows *workload_rows(struct workload *workload, const struct cell *cell,
                           struct failure *failure) {
    struct cached_rows **link = &workload->newest;
    while (*link && !cell_same_rows(&(*link)->cell, cell))
        link = &(*link)->older;
    struct cached_rows *cached = *link;
    if (cached) {
        *link = cached->older;
    } else {
        cached = calloc(1, sizeof *cached);
        if (!cached)
            fail(failure, "out of memory");
        if (!cached || !make_rows(workload, cell, &cached->rows, failure)) {
            free_cached(cached);
            return NULL;
        }
        cached->cell = *cell;
    }
    cached->older = workload->newest;
    workload->newest = cached;
    return &cached->rows;
}

void workload_trim(struct workload *workload) {
    size_t logits = 0;
    for (struct cached_rows *kept = workload->newest; kept; kept = kept->older) {
        logits += kept->rows.count * kept->rows.vocab;
        if (logits >= KEPT_LOGITS) {
            free_cached(kept->older);
            kept->older = NULL;
        }
    }
}
