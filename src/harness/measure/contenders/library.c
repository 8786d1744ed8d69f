#include "harness/measure/contenders/library.h"

#include "core/arguments.h"
#include "harness/measure/contenders/loader.h"
#include "harness/util/text.h"

#include <dlfcn.h>
#include <stdlib.h>

/* Every release has these. */
#define API(X)                                                                                     \
    X(top_k)                                                                                       \
    X(sample)                                                                                      \
    X(apply) X(softmax) X(cumsum) X(context_create) X(context_destroy) X(kernel_name) X(version)

struct api {
#define DECLARE(name) __typeof__(tkp_##name) *(name);
    API(DECLARE)
};

#define LINKED(name) tkp_##name,
static const struct api linked_api = {API(LINKED)};

/* ---- Other builds ---- */

/* A worker finds these out, so that the main process need not load the build. */
struct build_facts {
    char version[32];
    uint64_t kernels; /* a bit for each of the linked build's that it has too */
    bool takes_edits; /* the first release does not, and its tkp_params ends before them */
};

struct other_build {
    const char *path;
    struct build_facts facts;
};

static struct { LIST_OF(struct other_build); } admitted;

static const struct build_facts *admitted_facts(const char *path) {
    FOR_EACH (build, admitted)
        if (same_text(build->path, path))
            return &build->facts;
    return NULL;
}

static bool find_api(void *handle, const char *path, struct api *api, struct failure *failure) {
#define FIND(name)                                                                                 \
    if (!(api->name = (__typeof__(api->name))dlsym(handle, "tkp_" #name)))                         \
        return fail_usage(failure, "%s is no build of libtopkp: it lacks tkp_" #name,              \
                          printable(path));
    API(FIND)
    return true;
}

static uint64_t kernel_bit(const char *name) {
    for (size_t index = 0; tkp_kernel_name(index); index++)
        if (same_text(tkp_kernel_name(index), name))
            return UINT64_C(1) << index;
    return 0;
}

static bool inspect_build(void *handle, const char *path, void *findings, struct failure *failure) {
    struct build_facts *facts = findings;
    struct api api = linked_api;
    if (!find_api(handle, path, &api, failure))
        return false;
    g_strlcpy(facts->version, api.version(), sizeof facts->version);
    for (size_t index = 0; api.kernel_name(index); index++)
        facts->kernels |= kernel_bit(api.kernel_name(index));
    facts->takes_edits = dlsym(handle, "tkp_edit_records") != NULL;
    return true;
}

bool admit_library(const char *path, struct description *description, struct failure *failure) {
    const char *checksum = checksum_of_code(path, failure);
    struct other_build build = {.path = format_text("%s", path)};
    if (!checksum ||
        !try_code(path, path, inspect_build, &build.facts, sizeof build.facts, failure))
        return false;
    APPEND(admitted, build);
    *description =
        (struct description){printable(path), printable(build.facts.version), "", checksum, "", ""};
    return true;
}

/* ---- What has code ---- */

/* A kernel with scalar code alone is the same code under every instruction set. */
static bool kernel_has_code(const char *kernel, const char *isa, tkp_slot slot) {
    if (tkp_kernel_fills(kernel, isa, slot))
        return true;
    bool scalar_only = tkp_kernel_fills(kernel, "scalar", slot);
    for (size_t index = 1; tkp_isa_name(index); index++)
        scalar_only = scalar_only && !tkp_kernel_fills(kernel, tkp_isa_name(index), slot);
    return scalar_only;
}

static bool auto_supports(const struct contender *self, const struct cell *cell) {
    if (cell->job == JOB_LIMIT || (cell->threads > 1 && !TKP_THREADS))
        return false;
    if (!*cell->library)
        return true;
    const struct build_facts *facts = admitted_facts(cell->library);
    return facts && !(kernel_bit(self->description.name) & ~facts->kernels) &&
           (cell->job != JOB_REQUEST || facts->takes_edits);
}

static bool kernel_supports(const struct contender *self, const struct cell *cell) {
    bool is_top_k =
        cell->job == JOB_TOP_K || cell->temperature == 0 || (cell->k > 0 && cell->k < cell->vocab);
    return auto_supports(self, cell) && (is_top_k || cell->p < 1) &&
           kernel_has_code(self->description.name, cell_isa(cell),
                           is_top_k ? TKP_SLOT_TOP_K : TKP_SLOT_TOP_P);
}

/* ---- The calls ---- */

struct library {
    tkp_context *context;
    const tkp_params *params;
    int64_t k;
    enum job job;
    bool is_first_release;
    struct api api;
    tkp_params first_release_params;
};

static bool load_build(struct library *library, const struct cell *cell, struct failure *failure) {
    const struct build_facts *facts = admitted_facts(cell->library);
    if (!facts)
        return fail(failure, "%s was not named on the command line", printable(cell->library));
    library->is_first_release = !facts->takes_edits;
    library->first_release_params = cell_params(cell);
    library->first_release_params.size = FIRST_PARAMS_SIZE;
    void *handle = load_code(cell->library, cell->library, failure);
    return handle && find_api(handle, cell->library, &library->api, failure);
}

static bool make_context(struct library *library, const char *kernel, const struct cell *cell,
                         struct failure *failure) {
    tkp_options options = TKP_OPTIONS_INIT;
    options.kernel = kernel;
    options.isa = cell_isa(cell);
    options.threads = (size_t)cell->threads;
    options.max_vocab = (size_t)cell->vocab;
    options.bucket_count = (size_t)cell->buckets;
    options.bucket_low = (float)cell->bucket_range.low;
    options.bucket_high = (float)cell->bucket_range.high;
    tkp_error error;
    return library->api.context_create(&options, &library->context, &error) == TKP_OK ||
           fail(failure, "%s", error.message);
}

static void *library_open(const struct contender *self, const struct cell *cell,
                          struct failure *failure) {
    struct library *library = allocate(1, sizeof *library);
    library->api = linked_api;
    if ((!*cell->library || load_build(library, cell, failure)) &&
        make_context(library, self->description.name, cell, failure))
        return library;
    free(library);
    return NULL;
}

/* An engine has its arguments at hand, so finding them is not timed: after a flush, each step
 * would be a cache miss. */
static void library_prepare(void *state, const struct call *call) {
    struct library *library = state;
    library->params = library->is_first_release ? &library->first_release_params : call->params;
    library->k = call->cell->k;
    library->job = call->cell->job;
}

static tkp_status call_library(const struct library *library, const struct call *call) {
    const struct api *api = &library->api;
    tkp_context *context = library->context;
    const tkp_batch *batch = &call->batch;
    if (job_is_in(library->job, DRAWING_JOBS))
        return api->sample(context, batch, library->params, call->params_count, call->uniforms,
                           call->ids, NULL);
    if (library->job == JOB_TOP_K)
        return api->top_k(context, batch, &library->k, 1, call->width, call->ids, call->out, NULL);
    if (library->job == JOB_APPLY)
        return api->apply(context, batch, library->params, 1, call->out, 0, NULL);
    return (library->job == JOB_SOFTMAX ? api->softmax : api->cumsum)(context, batch, call->out, 0,
                                                                      NULL);
}

static bool library_run(void *state, struct call *call) {
    return call_library(state, call) == TKP_OK;
}

static void library_close(void *state) {
    struct library *library = state;
    library->api.context_destroy(library->context);
    free(library);
}

void add_kernels(struct contenders *contenders) {
    struct contender kernel = {.kind = CONTENDER_KERNEL,
                               .supports = auto_supports,
                               .open = library_open,
                               .prepare = library_prepare,
                               .run = library_run,
                               .close = library_close};
    add_contender(contenders, kernel, "auto", "",
                  "topkp as programs call it: picks one of its kernels for each row");
    kernel.supports = kernel_supports;
    for (size_t index = 0; tkp_kernel_name(index); index++)
        add_contender(contenders, kernel, tkp_kernel_name(index), "", tkp_kernel_summary(index));
}
