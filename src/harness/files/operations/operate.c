/* Takes a file through the library, one window of rows at a time. */
#include "harness/files/identify.h"
#include "harness/files/operations/destination.h"
#include "harness/files/operations/parameters.h"

#include <math.h>
#include <stdlib.h>
#include <topkp_profile.h>

enum { MAX_BAD_ROWS_NAMED = 20 };

struct job {
    const struct request *request;
    tkp_context *context;
    struct parameters parameters;
    struct reader reader;
    struct destination destination;
    size_t bad_rows;
    /* The results of one window: */
    size_t width; /* ids a row */
    int32_t *ids;
    void *best_logits; /* for top-k */
    tkp_status statuses[MAX_WINDOW_ROWS];
};

static bool create_context(struct job *job, struct failure *failure) {
    const struct request *request = job->request;
    if (request->threads < 1 || request->threads > TKP_MAX_THREADS)
        return fail_usage(failure, "--threads must be 1 to %d", TKP_MAX_THREADS);
    tkp_options options = TKP_OPTIONS_INIT;
    options.kernel = request->kernel;
    options.isa = request->isa;
    options.threads = (size_t)request->threads;
    tkp_error error;
    tkp_profile *profile = NULL;
    if (request->profile) {
        if (tkp_profile_load(request->profile, &profile, &error) != TKP_OK)
            return fail(failure, "%s: %s", request->profile, error.message);
        if (tkp_profile_mismatch(profile))
            fprintf(stderr, "%s: %s\n", request->profile, tkp_profile_mismatch(profile));
        options.rules = tkp_profile_rules(profile, &options.rule_count);
    }
    tkp_status status = tkp_context_create(&options, &job->context, &error);
    tkp_profile_free(profile);
    return status == TKP_OK || fail_with_error(failure, &error);
}

static bool open_input(struct job *job, struct failure *failure) {
    const struct request *request = job->request;
    const struct parameters *parameters = &job->parameters;
    const struct layout *layout = &job->reader.layout;
    if (!reader_open(&job->reader, request->path, &request->hints, (size_t)request->threads,
                     failure) ||
        !check_hints_agree(&request->hints, layout, failure))
        return false;
    return parameters->count == 1 || parameters->count == layout->rows ||
           fail_usage(failure, "%s has %zu values; give one, or one for each of the %zu rows",
                      parameters->longest_option, parameters->count, layout->rows);
}

static size_t entry_of(const struct job *job, size_t row) {
    return job->parameters.count == 1 ? 0 : row;
}

static size_t clamped_k(const struct job *job, size_t row) {
    size_t k = (size_t)job->parameters.k[entry_of(job, row)];
    return k < job->reader.layout.vocab ? k : job->reader.layout.vocab;
}

static bool allocate_results(struct job *job, struct failure *failure) {
    bool ranks = job->request->operation == OPERATION_TOP_K;
    job->width = 1;
    for (size_t entry = 0; ranks && entry < job->parameters.count; entry++)
        if (clamped_k(job, entry) > job->width)
            job->width = clamped_k(job, entry);
    job->ids = calloc(job->reader.window_rows * job->width, sizeof *job->ids);
    job->best_logits = calloc(job->reader.window_rows * job->width, sizeof(float));
    return (job->ids && job->best_logits) || fail(failure, "out of memory");
}

static tkp_status call_library(struct job *job, size_t first, size_t count, tkp_error *error) {
    const struct parameters *parameters = &job->parameters;
    const struct layout *layout = &job->reader.layout;
    void *logits = job->reader.working;
    const tkp_batch batch = {logits,       working_dtype(layout->type), count, layout->vocab, 0,
                             job->statuses};
    size_t entry = entry_of(job, first);
    size_t entries = parameters->count == 1 ? 1 : count;
    if (job->request->operation == OPERATION_TOP_K)
        return tkp_top_k(job->context, &batch, parameters->k + entry, entries, job->width, job->ids,
                         job->best_logits, error);
    if (job->request->operation == OPERATION_APPLY)
        return tkp_apply(job->context, &batch, parameters->params + entry, entries, logits, 0,
                         error);
    double uniforms[MAX_WINDOW_ROWS];
    for (size_t row = first; row < first + count; row++)
        uniforms[row - first] = job->request->uniform ? parameters->uniforms[entry_of(job, row)]
                                                      : tkp_uniform(parameters->seed, row);
    return tkp_sample(job->context, &batch, parameters->params + entry, entries, uniforms, job->ids,
                      error);
}

/* The library filtered a float32 copy; the kept logits must stay as they came. */
static void copy_mask(const float *filtered, size_t vocab, double *logits) {
    for (size_t id = 0; id < vocab; id++)
        logits[id] = filtered[id] == -INFINITY ? -INFINITY : logits[id];
}

/* The result of the window's row `index`, which is the file's row `row`. */
static struct row_result collect_row(struct job *job, size_t index, size_t row) {
    const struct layout *layout = &job->reader.layout;
    struct row_result result = {job->statuses[index], 1, job->ids + index * job->width, NULL,
                                layout->type};
    if (job->request->operation == OPERATION_TOP_K) {
        result.count = clamped_k(job, row);
        result.type = (enum stored_type)working_dtype(layout->type);
        result.logits = (char *)job->best_logits + index * job->width * stored_size(result.type);
    } else if (job->request->operation == OPERATION_APPLY) {
        size_t start = index * layout->vocab;
        void *logits = (char *)job->reader.stored + start * stored_size(layout->type);
        if (layout->type == STORED_FLOAT64 && result.status == TKP_OK)
            copy_mask((float *)job->reader.working + start, layout->vocab, logits);
        result = (struct row_result){result.status, layout->vocab, NULL, logits, layout->type};
    }
    return result;
}

static bool run_window(struct job *job, size_t first, size_t count, struct failure *failure) {
    if (!reader_read_rows(&job->reader, first, count, failure))
        return false;
    tkp_error error;
    tkp_status status = call_library(job, first, count, &error);
    if (status != TKP_OK && status != TKP_ERROR_ROW_NAN && status != TKP_ERROR_ROW_MASKED)
        return fail_with_error(failure, &error);
    for (size_t index = 0; index < count; index++) {
        struct row_result result = collect_row(job, index, first + index);
        if (result.status != TKP_OK && job->bad_rows++ < MAX_BAD_ROWS_NAMED)
            fprintf(stderr, "row %zu: %s\n", first + index, tkp_status_string(result.status));
        if (!destination_add_row(&job->destination, &result, failure))
            return false;
    }
    return true;
}

static bool run_rows(struct job *job, struct failure *failure) {
    const struct request *request = job->request;
    size_t rows = job->reader.layout.rows;
    size_t window = job->reader.window_rows;
    bool seeded = request->operation == OPERATION_SAMPLE && !request->uniform;
    bool ok = destination_open(&job->destination, request, &job->reader, job->width,
                               seeded ? &job->parameters.seed : NULL, failure);
    for (size_t first = 0; ok && first < rows; first += window)
        ok = run_window(job, first, rows - first < window ? rows - first : window, failure);
    ok = ok && destination_commit(&job->destination, failure);
    destination_discard(&job->destination);
    return ok && (job->bad_rows == 0 || fail(failure, "bad rows: %zu of %zu; the rest are complete",
                                             job->bad_rows, rows));
}

bool operate(const struct request *request, struct failure *failure) {
    struct job job = {.request = request};
    bool ok = create_context(&job, failure) &&
              parameters_parse(&job.parameters, request, job.context, failure);
    if (ok) {
        ok =
            open_input(&job, failure) && allocate_results(&job, failure) && run_rows(&job, failure);
        reader_close(&job.reader);
    }
    free(job.ids);
    free(job.best_logits);
    parameters_free(&job.parameters);
    tkp_context_destroy(job.context);
    return ok;
}
