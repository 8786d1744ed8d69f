#include "harness/workload/cell.h"

#include "harness/support/dtypes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *const job_names[] = {"top_k", "top_p",   "chain",  "min_p", "draw",
                                 "apply", "softmax", "cumsum", "limit", NULL};
const char *const cache_state_names[] = {"warm", "cold", NULL};
const char *const half_names[] = {"tuning", "validation", NULL};

static const tkp_options library_defaults = TKP_OPTIONS_INIT;

static const struct job_traits {
    int64_t k;
    double p, min_p, temperature;
    bool draws;
    const char *limit;
} traits[JOB_COUNT] = {
    [JOB_TOP_K] = {40, 1, 0, 1, false, "read"},     [JOB_TOP_P] = {0, 0.9, 0, 1, true, "read"},
    [JOB_CHAIN] = {40, 0.95, 0, 0.8, true, "read"}, [JOB_MIN_P] = {0, 1, 0.05, 1, true, "read"},
    [JOB_DRAW] = {0, 1, 0, 1, true, "exp"},         [JOB_APPLY] = {50, 0.9, 0, 1, false, "copy"},
    [JOB_SOFTMAX] = {0, 1, 0, 1, false, "exp"},     [JOB_CUMSUM] = {0, 1, 0, 1, false, "copy"},
    [JOB_LIMIT] = {0, 1, 0, 1, false, "read"},
};

const char *job_limit(enum job job) { return traits[job].limit; }
bool job_uses_k(enum job job) { return traits[job].k > 0; }
bool job_uses_p(enum job job) { return traits[job].p < 1; }
bool job_draws(enum job job) { return traits[job].draws; }

bool cell_uses_buckets(const struct cell *cell) {
    return strcmp(cell->contender, "bucket128") == 0 ||
           strcmp(cell->contender, "llama_bucket") == 0;
}

int name_index(const char *const *names, const char *name) {
    for (int index = 0; names[index]; index++)
        if (strcmp(names[index], name) == 0)
            return index;
    return -1;
}

void cell_set_contender(struct cell *cell, const char *name) {
    snprintf(cell->contender, sizeof cell->contender, "%s", name);
}

void cell_set_isa(struct cell *cell, const char *name) {
    snprintf(cell->isa, sizeof cell->isa, "%s", name);
}

void cell_set_dist(struct cell *cell, const char *name) {
    snprintf(cell->dist, sizeof cell->dist, "%s", name);
}

struct cell cell_default(enum job job) {
    struct cell cell = {.job = job,
                        .contender = "auto",
                        .dist = "model",
                        .vocab = 128256,
                        .k = traits[job].k,
                        .p = traits[job].p,
                        .min_p = traits[job].min_p,
                        .temperature = traits[job].temperature,
                        .batch = 1,
                        .threads = 1,
                        .bucket_count = library_defaults.bucket_count,
                        .bucket_low = library_defaults.bucket_low,
                        .bucket_high = library_defaults.bucket_high};
    for (size_t index = 0; tkp_isa_name(index); index++)
        cell_set_isa(&cell, tkp_isa_name(index));
    return cell;
}

struct cell cell_limit(const struct cell *cell, const char *limit) {
    struct cell pass = cell_default(JOB_LIMIT);
    cell_set_contender(&pass, limit);
    cell_set_isa(&pass, cell->isa);
    cell_set_dist(&pass, cell->dist);
    pass.half = cell->half;
    pass.vocab = cell->vocab;
    pass.dtype = cell->dtype;
    pass.batch = cell->batch;
    pass.cache = cell->cache;
    return pass;
}

tkp_params cell_params(const struct cell *cell) {
    tkp_params params = TKP_PARAMS_INIT;
    params.top_k = cell->k;
    params.top_p = cell->p;
    params.min_p = cell->min_p;
    params.temperature = cell->temperature;
    return params;
}

__attribute__((format(printf, 3, 4))) static void append_if(bool wanted, char *name,
                                                            const char *format, ...) {
    if (!wanted)
        return;
    size_t length = strlen(name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name + length, CELL_NAME_SIZE - length, format, arguments);
    va_end(arguments);
}

static void append_axes(const struct cell *cell, char *name) {
    append_if(true, name, "/%s/vocab:%zu", cell->isa, cell->vocab);
    append_if(cell->k != 0, name, "/k:%lld", (long long)cell->k);
    append_if(job_uses_p(cell->job) || cell->p != 1, name, "/p:%.15g", cell->p);
    append_if(cell->min_p != 0, name, "/min_p:%.15g", cell->min_p);
    append_if(cell->temperature != 1, name, "/temperature:%.15g", cell->temperature);
    append_if(true, name, "/dist:%s", cell->dist);
    append_if(cell->half != HALF_TUNING, name, "/half:%s", half_names[cell->half]);
    append_if(cell->dtype != TKP_FLOAT32, name, "/dtype:%s", dtype_name(cell->dtype));
    append_if(cell->batch != 1, name, "/batch:%zu", cell->batch);
    append_if(cell->threads != 1, name, "/threads:%zu", cell->threads);
    append_if(cell->cache != CACHE_WARM, name, "/cache:%s", cache_state_names[cell->cache]);
}

void cell_task_name(const struct cell *cell, char name[CELL_NAME_SIZE]) {
    snprintf(name, CELL_NAME_SIZE, "%s", job_names[cell->job]);
    append_axes(cell, name);
}

void cell_name(const struct cell *cell, char name[CELL_NAME_SIZE]) {
    snprintf(name, CELL_NAME_SIZE, "%s/%s", job_names[cell->job], cell->contender);
    append_axes(cell, name);
    append_if(cell->bucket_count != library_defaults.bucket_count, name, "/buckets:%zu",
              cell->bucket_count);
    append_if(cell->bucket_low != library_defaults.bucket_low ||
                  cell->bucket_high != library_defaults.bucket_high,
              name, "/bucket_range:%.15g..%.15g", cell->bucket_low, cell->bucket_high);
}

bool cell_same_rows(const struct cell *a, const struct cell *b) {
    return a->vocab == b->vocab && a->half == b->half && a->dtype == b->dtype &&
           strcmp(a->dist, b->dist) == 0;
}

bool cell_same_task(const struct cell *a, const struct cell *b) {
    return a->job == b->job && a->k == b->k && a->p == b->p && a->min_p == b->min_p &&
           a->temperature == b->temperature && a->batch == b->batch && a->threads == b->threads &&
           a->cache == b->cache && cell_same_rows(a, b) && strcmp(a->isa, b->isa) == 0;
}

bool cell_equal(const struct cell *a, const struct cell *b) {
    return cell_same_task(a, b) && a->bucket_count == b->bucket_count &&
           a->bucket_low == b->bucket_low && a->bucket_high == b->bucket_high &&
           strcmp(a->contender, b->contender) == 0;
}
