#include "contenders.h"

#include "their_chain.h"

#include <dlfcn.h>
#include <err.h>
#include <string.h>

/* Without it, glibc would send another libtopkp's calls of its own functions to the linked one. */
#ifndef RTLD_DEEPBIND
#define RTLD_DEEPBIND 0
#endif

enum { SEED = 1, CACHE_LINE = 64 };

static llama_token read_row(struct contender *self, const struct step *step) {
    return (llama_token)(self->read(step->logits, step->vocab) & 1);
}

static llama_token sample_chain(struct contender *self, const struct step *step) {
    return llama_sampler_sample(self->sampler, step->context, -1);
}

static llama_token sample_raw(struct contender *self, const struct step *step) {
    return tkp_llama_sample(self->sampler, step->logits, step->vocab, NULL);
}

static llama_token sample_allowed(struct contender *self, const struct step *step) {
    llama_token token =
        tkp_llama_draw(self->sampler, step->logits, step->vocab, &self->params.allowed, NULL);
    llama_sampler_accept(self->sampler, token);
    return token;
}

static llama_token sample_library(struct contender *self, const struct step *step) {
    tkp_batch row = {.logits = step->logits, .rows = 1, .vocab = step->vocab};
    llama_token token = LLAMA_TOKEN_NULL;
    self->library_sample(self->context, &row, &self->params, 1, &self->uniform, &token, NULL);
    return token;
}

static llama_token sample_loaded(struct contender *self, const struct step *step) {
    return self->sample_row(step->logits, step->vocab, &self->params, self->uniform);
}

struct contender open_bare_read(const char *isa) {
    struct contender contender = {.sample = read_row, .route = "bare read"};
#define TAKE_IF_NAMED(name)                                                                        \
    if (strcmp(isa, #name) == 0)                                                                   \
        contender.read = read_row_##name;
    ISA_LIST(TAKE_IF_NAMED)
    return contender;
}

static struct llama_sampler *our_sampler(const struct job *job, tkp_params params,
                                         const tkp_options *options) {
    params.history = (tkp_id_list){0};
    params.allowed = (tkp_bitmask){0};
    tkp_llama_params llama_params = TKP_LLAMA_PARAMS_INIT;
    llama_params.penalty_last_n = job->penalty_last_n;
    llama_params.n_probs = job->n_probs;
    llama_params.post_sampling_probs = job->post_sampling_probs;
    tkp_error error;
    struct llama_sampler *sampler =
        tkp_llama_sampler_init_ext(&params, &llama_params, SEED, options, &error);
    if (!sampler)
        errx(1, "%s", error.message);
    return sampler;
}

static void load(struct contender *contender, const tkp_options *options) {
    void *object = dlopen(contender->route, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
    if (!object)
        errx(1, "%s", dlerror());
    contender->sample = sample_loaded;
    contender->sample_row = dlsym(object, "sample_row");
    if (contender->sample_row)
        return;

    __typeof__(tkp_context_create) *create = dlsym(object, "tkp_context_create");
    contender->sample = sample_library;
    contender->library_sample = dlsym(object, "tkp_sample");
    contender->library_destroy = dlsym(object, "tkp_context_destroy");
    if (!create || !contender->library_sample || !contender->library_destroy)
        errx(1, "%s is no libtopkp, and has no sample_row", contender->route);
    tkp_error error;
    if (create(options, &contender->context, &error) != TKP_OK)
        errx(1, "%s: %s", contender->route, error.message);
    /* Release 0.1 takes only the parameters that it knows. */
    if (!dlsym(object, "tkp_edit_records") && job_has_no_edits(contender->job))
        contender->params.size = offsetof(tkp_params, logit_bias);
}

bool route_can_do(const char *route, const struct job *job) {
    if (strcmp(route, RAW_ROUTE) == 0)
        return true;
    if (strcmp(route, SAMPLER_ROUTE) == 0)
        return job->allowed_share == 0;
    return job->n_probs == 0 && (job->allowed_share == 0 || strcmp(route, THEIR_ROUTE) != 0);
}

struct contender open_contender(const struct job *job, const char *route, const char *isa,
                                const struct engine *engine) {
    tkp_options options = TKP_OPTIONS_INIT;
    options.isa = isa;
    tkp_params params = job_params(job, engine);
    struct contender contender = {sample_chain, .params = params, .job = job, .route = route};
    if (strcmp(route, THEIR_ROUTE) == 0) {
        contender.sampler = job->temperature == 0 ? new_chain(llama_sampler_init_greedy())
                                                  : their_chain(&params, job->penalty_last_n,
                                                                (int32_t)engine->vocab, SEED);
    } else if (strcmp(route, SAMPLER_ROUTE) == 0) {
        contender.sampler = new_chain(our_sampler(job, params, &options));
    } else if (strcmp(route, RAW_ROUTE) == 0) {
        contender.sample = params.allowed.words ? sample_allowed : sample_raw;
        contender.sampler = our_sampler(job, params, &options);
    } else if (strchr(route, '/')) {
        load(&contender, &options);
    } else {
        errx(2, "'%s' is not llama.cpp, raw, sampler or a path with a slash", route);
    }
    for (size_t i = 0; contender.sampler && i < params.history.count; i++)
        llama_sampler_accept(contender.sampler, params.history.ids[i]);
    return contender;
}

static void touch(const void *memory, size_t size) {
    for (size_t offset = 0; offset < size; offset += CACHE_LINE)
        (void)((const volatile char *)memory)[offset];
}

/* The record is the benchmark's own, and a grammar would have just filled the bitmask. */
void prepare_contender(struct contender *contender, size_t index) {
    touch(contender, sizeof *contender);
    touch(contender->params.allowed.words, contender->params.allowed.count * sizeof(int32_t));
    /* Not from tkp_uniform, which would bring some of libtopkp back into the caches. */
    contender->uniform = (double)(index * 37 % 100) / 100;
}

void close_contender(struct contender *contender) {
    llama_sampler_free(contender->sampler);
    free_job_params(&contender->params);
    if (contender->context)
        contender->library_destroy(contender->context);
}
