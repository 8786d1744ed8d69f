/* A context's life: its options, its memory and its threads. */
#include "core/context.h"

#include "core/error.h"
#include "core/names.h"
#include "core/threads.h"
#include "core/workspace.h"

#include <stdlib.h>

static const tkp_options default_options = TKP_OPTIONS_INIT;

static tkp_status check_options(const tkp_options *options, tkp_error *error) {
    if (options->size != sizeof *options)
        return BAD_ARGUMENT(error, "options.size is %zu, not %zu: start from TKP_OPTIONS_INIT",
                            options->size, sizeof *options);
    if (options->threads < 1 || options->threads > TKP_MAX_THREADS)
        return BAD_ARGUMENT(error, "threads must be from 1 to %d, not %zu", TKP_MAX_THREADS,
                            options->threads);
    if (options->max_vocab > TKP_MAX_VOCAB)
        return BAD_ARGUMENT(error, "max_vocab must be at most %d, not %zu", TKP_MAX_VOCAB,
                            options->max_vocab);
    if (options->rule_count > TKP_MAX_RULES)
        return BAD_ARGUMENT(error, "rule_count must be at most %d, not %zu", TKP_MAX_RULES,
                            options->rule_count);
    if (options->bucket_count < 1 || options->bucket_count > TKP_MAX_BUCKETS)
        return BAD_ARGUMENT(error, "bucket_count must be from 1 to %d, not %zu", TKP_MAX_BUCKETS,
                            options->bucket_count);
    float width = options->bucket_high - options->bucket_low;
    if (!(width >= 1e-30F && width <= FLT_MAX))
        return BAD_ARGUMENT(error, "bucket_low must be below bucket_high, and both finite");
    return options->rule_count > 0 ? need(options->rules, "rules", error) : TKP_OK;
}

static size_t context_size(const tkp_options *options) {
    return aligned_size(sizeof(tkp_context) + tkp_most_choices(options) * sizeof(struct choice));
}

static tkp_status configure(tkp_context *context, const tkp_options *options, tkp_error *error) {
    const char *name = is_auto(options->isa) ? NULL : options->isa;
    if (name && !tkp_is_isa_name(name))
        return BAD_ARGUMENT(error, "unknown instruction set '%s'", name);
    context->isa = tkp_find_isa(name);
    if (!context->isa)
        return FAIL(error, TKP_ERROR_UNSUPPORTED, "this processor cannot run %s", options->isa);
    context->ops = *context->isa->ops;
    context->buckets =
        bucket_scale_of(options->bucket_count, options->bucket_low, options->bucket_high);
    context->size = context_size(options);
    context->max_vocab = options->max_vocab;
    context->threads = options->threads;
    return tkp_resolve_choices(options, context->isa, context->choices, error);
}

static size_t other_jobs_size(const tkp_context *context) {
    return (context->threads - 1) * sizeof(struct job);
}

static void lay_out(tkp_context *context, char *workspace, size_t capacity) {
    context->workspace = workspace;
    context->capacity = capacity;
    char *arrays = workspace + other_jobs_size(context);
    for (size_t thread = 0; thread < context->threads; thread++) {
        struct job *job = job_of_thread(context, thread);
        tkp_lay_out_job(job, arrays + thread * tkp_job_size(capacity), capacity);
        job->buckets = context->buckets;
    }
}

/* From the start of a page, a context takes the fewest. */
static tkp_context *allocate_context(size_t size) {
    return aligned_alloc(LEAST_PAGE_SIZE,
                         (size + LEAST_PAGE_SIZE - 1) / LEAST_PAGE_SIZE * LEAST_PAGE_SIZE);
}

tkp_status tkp_grow_workspace(tkp_context *context, size_t vocab, tkp_error *error) {
    size_t share = tkp_job_size(vocab);
    size_t size = other_jobs_size(context) + share * context->threads;
    if (!context->owns_memory)
        return FAIL(error, TKP_ERROR_WORKSPACE,
                    "the workspace is too small for a vocabulary of %zu: see tkp_workspace_size",
                    vocab);
    char *workspace = aligned_alloc(WORKSPACE_ALIGNMENT, size);
    if (!workspace)
        return FAIL(error, TKP_ERROR_MEMORY, "cannot allocate a workspace of %zu bytes", size);
    free(context->workspace);
    lay_out(context, workspace, tkp_job_capacity(share));
    return TKP_OK;
}

/* Gives a configured context on the heap its workspace and threads, or frees it. */
static tkp_status equip(tkp_context *made, tkp_context **context, tkp_error *error) {
    made->owns_memory = true;
    made->workspace = NULL;
    made->capacity = 0;
    made->pool = NULL;
    tkp_status status = reserve(made, made->max_vocab, error);
    if (status == TKP_OK && made->threads > 1)
        status = tkp_start_threads(made, error);
    if (status == TKP_OK)
        *context = made;
    else
        tkp_context_destroy(made);
    return status;
}

tkp_status tkp_context_create(const tkp_options *options, tkp_context **context, tkp_error *error) {
    TRY(need(context, "context", error));
    *context = NULL;
    options = options ? options : &default_options;
    TRY(check_options(options, error));
    tkp_context *made = allocate_context(context_size(options));
    if (!made)
        return FAIL(error, TKP_ERROR_MEMORY, "cannot allocate a context");
    tkp_status status = configure(memset(made, 0, sizeof *made), options, error);
    if (status == TKP_OK)
        return equip(made, context, error);
    free(made);
    return status;
}

tkp_status tkp_context_clone(const tkp_context *context, tkp_context **copy, tkp_error *error) {
    TRY(need(copy, "copy", error));
    *copy = NULL;
    TRY(need(context, "context", error));
    tkp_context *made = allocate_context(context->size);
    if (!made)
        return FAIL(error, TKP_ERROR_MEMORY, "cannot allocate a context");
    /* The job stays behind: it points into the original, and is laid out with the workspace. */
    memcpy(made, context, offsetof(tkp_context, job));
    memcpy(made->choices, context->choices, context->size - offsetof(tkp_context, choices));
    return equip(made, copy, error);
}

void tkp_context_destroy(tkp_context *context) {
    if (!context || !context->owns_memory)
        return;
    tkp_stop_threads(context);
    free(context->workspace);
    free(context);
}

size_t tkp_workspace_size(const tkp_options *options, size_t vocab) {
    options = options ? options : &default_options;
    if (vocab < 1 || vocab > TKP_MAX_VOCAB || check_options(options, NULL) != TKP_OK)
        return 0;
    return WORKSPACE_ALIGNMENT + context_size(options) + tkp_job_size(vocab);
}

tkp_status tkp_context_init(const tkp_options *options, void *workspace, size_t size,
                            tkp_context **context, tkp_error *error) {
    TRY(need(context, "context", error));
    *context = NULL;
    TRY(need(workspace, "workspace", error));
    options = options ? options : &default_options;
    TRY(check_options(options, error));
    if (options->threads > 1)
        return BAD_ARGUMENT(error, "threads must be 1 in the caller's workspace");
    size_t least = tkp_workspace_size(options, larger(options->max_vocab, 1));
    if (size < least)
        return FAIL(error, TKP_ERROR_WORKSPACE, "the workspace has %zu bytes and needs %zu", size,
                    least);
    char *start = (char *)workspace + (0 - (uintptr_t)workspace) % WORKSPACE_ALIGNMENT;
    tkp_context *made = memset(start, 0, sizeof *made);
    TRY(configure(made, options, error));
    /* Counting the whole alignment makes what fits independent of the address. */
    lay_out(made, start + context_size(options),
            tkp_job_capacity(size - WORKSPACE_ALIGNMENT - context_size(options)));
    *context = made;
    return TKP_OK;
}

tkp_status tkp_context_choice(const tkp_context *context, tkp_slot slot, tkp_dtype dtype,
                              size_t vocab, double value, const char **kernel, const char **isa,
                              tkp_error *error) {
    if (!context || !kernel || !isa)
        return BAD_ARGUMENT(error, "context, kernel or isa is NULL");
    if (!is_slot(slot) || !is_dtype((int)dtype) || isnan(value))
        return BAD_ARGUMENT(error, "the slot, dtype or value is not valid");
    const struct choice *choice = tkp_choose(context->choices, slot, dtype, vocab, value);
    *kernel = choice->kernel->name;
    *isa = choice->kernel->isa->name;
    return TKP_OK;
}
