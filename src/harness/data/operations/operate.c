/* Takes a file through the library, one window of rows at a time. */
#include "harness/data/identify.h"
#include "harness/data/operations/destination.h"
#include "kernels/half.h"

#include <glib.h>
#include <math.h>
#include <topkp_profile.h>

enum { MAX_BAD_ROWS_NAMED = 20 };

struct pass {
    const struct operation *operation;
    tkp_context *context;
    struct reader reader;
    struct parameters parameters;
    struct destination destination;
    size_t bad_rows;
    /* The results of one window: */
    tkp_status statuses[MAX_WINDOW_ROWS];
    int32_t tokens[MAX_WINDOW_ROWS];
    float logprobs[MAX_WINDOW_ROWS];
    int32_t *listed_ids; /* [rows][most_listed] */
    void *listed_values; /* their logits or log-probabilities */
};

static bool create_context(struct pass *pass, struct failure *failure) {
    const struct operation *operation = pass->operation;
    if (operation->threads < 1 || operation->threads > TKP_MAX_THREADS)
        return fail_usage(failure, "--threads must be 1 to %d", TKP_MAX_THREADS);
    tkp_options options = TKP_OPTIONS_INIT;
    options.kernel = operation->kernel;
    options.isa = operation->isa;
    options.threads = (size_t)operation->threads;
    tkp_error error;
    tkp_profile *profile = NULL;
    if (operation->profile) {
        note_input(operation->profile);
        if (tkp_profile_load(operation->profile, &profile, &error) != TKP_OK)
            return fail(failure, "%s: %s", operation->profile, error.message);
        if (tkp_profile_mismatch(profile))
            fprintf(stderr, "%s: %s\n", operation->profile, tkp_profile_mismatch(profile));
        options.rules = tkp_profile_rules(profile, &options.rule_count);
    }
    tkp_status status = tkp_context_create(&options, &pass->context, &error);
    tkp_profile_free(profile);
    return status == TKP_OK || fail_with_error(failure, &error);
}

static bool open_inputs(struct pass *pass, struct failure *failure) {
    const struct operation *operation = pass->operation;
    if (operation->kind != OPERATION_APPLY) /* which may be asked to work in place */
        note_input(operation->path);
    return reader_open_logits(&pass->reader, operation->path, &operation->hints,
                              (size_t)operation->threads, failure) &&
           check_hints_agree(&operation->hints, &pass->reader.layout, failure) &&
           parameters_open(&pass->parameters, operation, &pass->reader, failure);
}

static size_t listed_in_row(const struct pass *pass, size_t row) {
    struct row_values listed = pass->parameters.listed;
    return listed.count > 0 ? (size_t)value_for_row(listed, row).number : 0;
}

static tkp_status rank_window(struct pass *pass, const tkp_batch *batch, size_t first,
                              tkp_error *error) {
    int64_t k[MAX_WINDOW_ROWS];
    for (size_t index = 0; index < batch->rows; index++)
        k[index] = (int64_t)listed_in_row(pass, first + index);
    return tkp_top_k(pass->context, batch, k, batch->rows, pass->parameters.most_listed,
                     pass->listed_ids, pass->listed_values, error);
}

static tkp_status sample_window(struct pass *pass, const tkp_batch *batch, size_t first,
                                tkp_error *error) {
    const struct parameters *parameters = &pass->parameters;
    double uniforms[MAX_WINDOW_ROWS];
    int32_t wanted[MAX_WINDOW_ROWS];
    for (size_t index = 0; index < batch->rows; index++) {
        uniforms[index] = uniform_for_row(parameters, first + index);
        wanted[index] = (int32_t)listed_in_row(pass, first + index);
    }
    const tkp_logprobs logprobs = {.of = parameters->logprobs_of,
                                   .drawn = pass->logprobs,
                                   .width = parameters->most_listed,
                                   .top_ids = pass->listed_ids,
                                   .top_logprobs = pass->listed_values,
                                   .wanted = wanted};
    return tkp_sample_logprobs(pass->context, batch, parameters->params, batch->rows, uniforms,
                               pass->tokens, pass->operation->listed ? &logprobs : NULL, error);
}

static bool call_library(struct pass *pass, size_t first, size_t count, struct failure *failure) {
    const struct layout *layout = &pass->reader.layout;
    const tkp_batch batch = {.logits = pass->reader.working,
                             .dtype = working_dtype(layout->type),
                             .rows = count,
                             .vocab = layout->vocab,
                             .stride = (ptrdiff_t)layout->width,
                             .row_status = pass->statuses};
    tkp_error error;
    tkp_status status = TKP_OK;
    if (pass->operation->kind == OPERATION_TOP_K)
        status = rank_window(pass, &batch, first, &error);
    else if (pass->operation->kind == OPERATION_SAMPLE)
        status = sample_window(pass, &batch, first, &error);
    else
        status = tkp_apply(pass->context, &batch, pass->parameters.params, count,
                           pass->reader.working, batch.stride, &error);
    return status == TKP_OK || status == TKP_ERROR_ROW_NAN || status == TKP_ERROR_ROW_MASKED ||
           fail_with_error(failure, &error);
}

/* The library worked on a float32 copy. What it left alone keeps all its digits. */
static void copy_changes(const float *applied, size_t count, bool is_filtered, double *logits) {
    for (size_t id = 0; id < count; id++) {
        bool is_changed = tkp_float_bits(applied[id]) != tkp_float_bits((float)logits[id]) ||
                          (is_filtered && applied[id] == -INFINITY);
        logits[id] = is_changed ? applied[id] : logits[id];
    }
}

/* The window's row `index`, in the file's type. Padding is masked, so that nothing can draw it. */
static void *applied_row(struct pass *pass, size_t index) {
    const struct layout *layout = &pass->reader.layout;
    size_t start = index * layout->width;
    void *logits = (char *)pass->reader.stored + start * stored_size(layout->type);
    if (layout->type == STORED_FLOAT64)
        copy_changes((float *)pass->reader.working + start, layout->vocab,
                     pass->statuses[index] == TKP_OK, logits);
    for (size_t id = layout->vocab; id < layout->width; id++) {
        if (layout->type == STORED_FLOAT64)
            ((double *)logits)[id] = -INFINITY;
        else
            tkp_store_logit(logits, (tkp_dtype)layout->type, id, -INFINITY);
    }
    return logits;
}

/* The result of the window's row `index`, which is the file's row `row`. */
static struct row_result collect_row(struct pass *pass, size_t index, size_t row) {
    const struct layout *layout = &pass->reader.layout;
    struct row_result result = {.status = pass->statuses[index]};
    if (pass->operation->kind == OPERATION_APPLY) {
        result.count = layout->vocab;
        result.type = layout->type;
        result.values = applied_row(pass, index);
        return result;
    }
    if (pass->operation->kind == OPERATION_SAMPLE) {
        result.token = &pass->tokens[index];
        if (!pass->operation->listed)
            return result;
        result.logprob = &pass->logprobs[index];
    }
    size_t start = index * pass->parameters.most_listed;
    result.count = listed_in_row(pass, row);
    result.type = result.token ? STORED_FLOAT32 : (enum stored_type)working_dtype(layout->type);
    result.ids = pass->listed_ids + start;
    result.values = (char *)pass->listed_values + start * stored_size(result.type);
    return result;
}

static bool run_window(struct pass *pass, size_t first, size_t count, struct failure *failure) {
    /* The logits come last, so that they are still in the cache. */
    if (!parameters_read(&pass->parameters, first, count, failure) ||
        !reader_read_rows(&pass->reader, first, count, failure) ||
        !call_library(pass, first, count, failure))
        return false;
    for (size_t index = 0; index < count; index++) {
        struct row_result result = collect_row(pass, index, first + index);
        if (result.status != TKP_OK && pass->bad_rows++ < MAX_BAD_ROWS_NAMED)
            fprintf(stderr, "row %zu: %s\n", first + index, tkp_status_string(result.status));
        if (!destination_add_row(&pass->destination, &result, failure))
            return false;
    }
    return true;
}

static bool run_rows(struct pass *pass, struct failure *failure) {
    size_t rows = pass->reader.layout.rows;
    size_t window = pass->parameters.window_rows;
    pass->listed_ids = NEW(int32_t, window * pass->parameters.most_listed);
    pass->listed_values = NEW(float, window * pass->parameters.most_listed);
    bool ok = destination_open(&pass->destination, pass->operation, &pass->reader,
                               &pass->parameters, failure);
    for (size_t first = 0; ok && first < rows; first += window)
        ok = run_window(pass, first, MIN(window, rows - first), failure);
    ok = ok && destination_commit(&pass->destination, failure);
    destination_discard(&pass->destination);
    return ok &&
           (pass->bad_rows == 0 ||
            fail(failure, "bad rows: %zu of %zu; the rest are complete", pass->bad_rows, rows));
}

bool operate(const struct operation *operation, struct failure *failure) {
    struct pass pass = {.operation = operation};
    bool ok =
        create_context(&pass, failure) && open_inputs(&pass, failure) && run_rows(&pass, failure);
    parameters_close(&pass.parameters);
    reader_close(&pass.reader);
    tkp_context_destroy(pass.context);
    return ok;
}
