#include "harness/data/workload.h"

#include "harness/data/datasets.h"
#include "harness/data/entropy.h"
#include "harness/data/generate.h"
#include "harness/model/axis.h"
#include "harness/util/text.h"
#include "kernels/half.h"

#include <stdlib.h>

/* Forking copies the page tables of all this, at about 10 µs a megabyte. */
enum { MOST_CACHED_BYTES = 64 << 20 };

static const char *const group_names[] = {"ordinary", "awkward", "real", "file"};

/* A distribution, and the one of the three members after it that its rows come from. */
struct source {
    struct dist dist;
    const struct generator *generator;
    const struct dataset *dataset;
    struct logit_rows file;
    struct numbers entropies[HALF_COUNT]; /* of real rows, once they have been asked for */
};

static struct dists dists; /* each is the start of a struct source */

static struct source *add_source(const char *name, const char *summary, enum dist_kind kind) {
    struct source *source = NEW(struct source, 1);
    source->dist.kind = kind;
    source->dist.description = (struct description){.name = name,
                                                    .summary = summary,
                                                    .group = group_names[kind],
                                                    .checksum = "",
                                                    .compiler = "",
                                                    .flags = ""};
    APPEND(dists, &source->dist);
    return source;
}

struct dists known_dists(void) {
    if (dists.count > 0)
        return dists;
    for (const struct generator *generator = generators; generator->name; generator++)
        add_source(generator->name, generator->summary, generator->kind)->generator = generator;
    for (const struct dataset *dataset = datasets; dataset->name; dataset++) {
        struct source *source = add_source(dataset->name, dataset->model, DIST_DATASET);
        source->dataset = dataset;
        source->dist.vocab = (int64_t)dataset->vocab;
    }
    return dists;
}

const struct dist *find_dist(const char *name) {
    struct dists known = known_dists();
    FOR_EACH (dist, known)
        if (same_text((*dist)->description.name, name))
            return *dist;
    return NULL;
}

/* Of the values, not the file: the same rows match in another format, or with other padding. */
static const char *checksum_of(const struct logit_rows *rows) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    uint64_t vocab = rows->vocab;
    g_checksum_update(checksum, (const guchar *)&vocab, sizeof vocab);
    g_checksum_update(checksum, (const guchar *)rows->values,
                      (gssize)(rows->count * rows->vocab * sizeof *rows->values));
    return format_text("%s", g_checksum_get_string(checksum));
}

const struct dist *add_logits_file(const char *path, const struct logits_hints *hints,
                                   struct failure *failure) {
    struct logit_rows file;
    if (!logits_load(path, hints, (size_t)HALF_COUNT * MAX_ROWS, &file, failure))
        return NULL;
    keep(file.values);
    const char *file_name = printable(keep(g_path_get_basename(path)));
    const char *name = file_name;
    for (int copy = 2; find_dist(name); copy++)
        name = format_text("%s#%d", file_name, copy);

    struct source *source = add_source(name, "from --logits", DIST_FILE);
    source->file = file;
    source->dist.vocab = (int64_t)file.vocab;
    source->dist.dtype = file.dtype;
    source->dist.description.checksum = checksum_of(&file);
    return &source->dist;
}

/* A copy of one half of a real source's rows. A file's even rows are its tuning half. */
static bool load_half(const struct source *source, enum half half, struct logit_rows *rows,
                      struct failure *failure) {
    if (source->dataset)
        return dataset_load(source->dataset, half, rows, failure);
    const struct logit_rows *file = &source->file;
    *rows = (struct logit_rows){.vocab = file->vocab, .places = NEW(size_t, MAX_ROWS)};
    rows->values = allocate((file->count + 1) / HALF_COUNT * file->vocab, sizeof(float));
    for (size_t row = half % file->count; row < file->count; row += HALF_COUNT) {
        rows->places[rows->count] = file->places[row];
        memcpy(rows->values + rows->count++ * file->vocab, file->values + row * file->vocab,
               file->vocab * sizeof(float));
    }
    return true;
}

/* None if the rows cannot be loaded. */
static struct numbers entropies_of(struct source *source, enum half half) {
    struct logit_rows rows;
    struct failure failure;
    if (source->entropies[half].count == 0 && load_half(source, half, &rows, &failure)) {
        for (size_t row = 0; row < rows.count; row++)
            APPEND(source->entropies[half],
                   row_entropy(rows.values + row * rows.vocab, rows.vocab));
        free(rows.values);
    }
    return source->entropies[half];
}

/* One end is left out, so that entropies a whole nat apart share no row. */
static bool is_near(double entropy, double wanted) {
    return entropy >= wanted - 0.5 && entropy < wanted + 0.5;
}

bool has_rows(const struct cell *cell) {
    struct source *source = (struct source *)find_dist(cell->dist);
    if (!source || cell->entropy == 0)
        return true;
    if (source->generator)
        return reaches_entropy(source->generator, cell->vocab, cell->entropy);
    struct numbers entropies = entropies_of(source, cell->half);
    FOR_EACH (entropy, entropies)
        if (is_near(*entropy, cell->entropy))
            return true;
    return entropies.count == 0; /* so that rows_for() says why they cannot be loaded */
}

static void allocate_rows(struct rows *rows, size_t count) {
    rows->count = count;
    rows->logits = allocate(count * rows->vocab, tkp_dtype_size(rows->dtype));
}

/* Takes the rows of the cell's entropy, and rotated copies of them, each equally often. */
static bool take_real_rows(struct source *source, const struct cell *cell, struct rows *rows,
                           struct failure *failure) {
    struct logit_rows real;
    if (!load_half(source, cell->half, &real, failure))
        return false;
    size_t picked[MAX_ROWS];
    size_t distinct = 0;
    for (size_t row = 0; row < MIN(real.count, MAX_ROWS); row++)
        if (cell->entropy == 0 ||
            is_near(entropies_of(source, cell->half).items[row], cell->entropy))
            picked[distinct++] = row;
    size_t copies = distinct ? (MIN_ROWS + distinct - 1) / distinct : 0;
    allocate_rows(rows, distinct * copies);
    for (size_t index = 0; index < rows->count; index++) {
        const float *from = real.values + picked[index % distinct] * real.vocab;
        float *to = (float *)rows->logits + index * real.vocab;
        size_t rotation = index / distinct * real.vocab / copies;
        rows->origins[index] = (struct row_origin){real.places[picked[index % distinct]], rotation};
        memcpy(to, from + rotation, (real.vocab - rotation) * sizeof *to);
        memcpy(to + real.vocab - rotation, from, rotation * sizeof *to);
    }
    free(real.values);
    return true;
}

static bool fail_for_entropy(const struct cell *cell, struct failure *failure) {
    return fail_usage(failure, "%s has no rows of %s logits with an entropy of %g", cell->dist,
                      number_text((double)cell->vocab), cell->entropy);
}

static bool make_float32_rows(struct source *source, const struct cell *cell, uint64_t seed,
                              struct rows *rows, struct failure *failure) {
    if (source->dist.vocab && source->dist.vocab != cell->vocab)
        return fail_usage(failure, "the rows of %s have %s logits, not %s", cell->dist,
                          number_text((double)source->dist.vocab),
                          number_text((double)cell->vocab));
    if (!has_rows(cell))
        return fail_for_entropy(cell, failure);
    if (!source->generator)
        return take_real_rows(source, cell, rows, failure);
    allocate_rows(rows, MIN_ROWS);
    for (size_t index = 0; index < MIN_ROWS; index++)
        rows->origins[index].place = index;
    return generate_rows(source->generator, cell, seed, rows->logits) ||
           fail_for_entropy(cell, failure);
}

static void round_rows(const struct rows *wide, struct rows *rows) {
    allocate_rows(rows, wide->count);
    memcpy(rows->origins, wide->origins, sizeof rows->origins);
    const float *logits = wide->logits;
    size_t count = rows->count * rows->vocab;
    for (size_t index = 0; index < count; index++)
        tkp_store_logit(rows->logits, rows->dtype, index, logits[index]);
}

struct cached_rows {
    struct cell cell;
    uint64_t seed;
    struct rows rows;
};

static GQueue cache = G_QUEUE_INIT; /* the last used first */

static void free_cached(struct cached_rows *cached) {
    for (size_t index = 0; index < MAX_ROWS; index++)
        ref_row_free(&cached->rows.ranked[index]);
    free(cached->rows.logits);
    free(cached);
}

/* The cached rows of a cell, or empty ones that are not yet in the cache. */
static struct cached_rows *take_from_cache(const struct cell *cell, uint64_t seed) {
    axis_set key = axes_with_role(ROLE_ROWS) | AXIS_BIT(dtype);
    for (GList *link = cache.head; link; link = link->next) {
        struct cached_rows *cached = link->data;
        if (cached->seed == seed && order_cells(&cached->cell, cell, key) == 0) {
            g_queue_delete_link(&cache, link);
            return cached;
        }
    }
    struct cached_rows *cached = allocate(1, sizeof *cached);
    *cached =
        (struct cached_rows){*cell, seed, {.vocab = (size_t)cell->vocab, .dtype = cell->dtype}};
    return cached;
}

// NOLINTNEXTLINE(misc-no-recursion): the other dtypes are rounded from the float32 rows
struct rows *rows_for(const struct cell *cell, uint64_t seed, struct failure *failure) {
    struct source *source = (struct source *)find_dist(cell->dist);
    if (!source) {
        fail_usage(failure, "unknown distribution '%s'", cell->dist);
        return NULL;
    }
    struct cached_rows *cached = take_from_cache(cell, source->generator ? seed : 0);
    bool ok = cached->rows.count > 0;
    if (!ok && cell->dtype == TKP_FLOAT32) {
        ok = make_float32_rows(source, cell, seed, &cached->rows, failure);
    } else if (!ok) {
        struct cell in_float32 = *cell;
        in_float32.dtype = TKP_FLOAT32;
        const struct rows *wide = rows_for(&in_float32, seed, failure);
        ok = wide != NULL;
        if (ok)
            round_rows(wide, &cached->rows);
    }
    if (!ok) {
        free_cached(cached);
        return NULL;
    }
    g_queue_push_head(&cache, cached);
    return &cached->rows;
}

const void *row_at(const struct rows *rows, size_t index) {
    return (const char *)rows->logits + index * rows->vocab * tkp_dtype_size(rows->dtype);
}

const char *row_title(const struct rows *rows, size_t index) {
    struct row_origin origin = rows->origins[index];
    return origin.rotation
               ? format_text("row %zu rotated left by %zu", origin.place, origin.rotation)
               : format_text("row %zu", origin.place);
}

const struct ref_row *ranked_row(struct rows *rows, size_t index) {
    struct ref_row *ranked = &rows->ranked[index];
    if (!ranked->vocab && !ref_rank(ranked, row_at(rows, index), rows->dtype, rows->vocab))
        out_of_memory();
    return ranked;
}

static size_t bytes_of(const struct rows *rows) {
    size_t size = tkp_dtype_size(rows->dtype);
    size_t ranked_size = size + sizeof(float) + 2 * sizeof(int32_t);
    size_t bytes = rows->count * rows->vocab * size;
    for (size_t index = 0; index < rows->count; index++)
        bytes += rows->ranked[index].vocab * ranked_size;
    return bytes;
}

void trim_rows(void) {
    size_t bytes = 0;
    guint spared = 0;
    for (GList *link = cache.head; link; link = link->next) {
        bytes += bytes_of(&((struct cached_rows *)link->data)->rows);
        spared += bytes <= MOST_CACHED_BYTES || link == cache.head;
    }
    while (cache.length > spared)
        free_cached(g_queue_pop_tail(&cache));
}
