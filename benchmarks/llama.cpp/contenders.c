#include "contenders.h"

#include <dlfcn.h>
#include <err.h>
#include <string.h>

/* Without it, glibc would send another libtopkp's calls of its own functions to the linked one. */
#ifndef RTLD_DEEPBIND
#define RTLD_DEEPBIND 0
#endif

enum { SEED = 1 };

const struct job jobs[] = {
    {"chain", "k 40, p 0.95, temperature 0.8", .top_k = 40, .top_p = 0.95, .temperature = 0.8},
    {"top_p", "p 0.95", .top_p = 0.95, .temperature = 1},
    {"min_p", "min-p 0.05", .top_p = 1, .min_p = 0.05, .temperature = 1},
    {"greedy", "greedy", .top_p = 1},
    {0},
};

static llama_token read_row(struct contender *self, const struct step *step) {
    return (llama_token)(self->read(step->logits, step->vocab) & 1);
}

static llama_token sample_chain(struct contender *self, const struct step *step) {
    return llama_sampler_sample(self->sampler, step->context, -1);
}

static llama_token sample_raw(struct contender *self, const struct step *step) {
    return tkp_llama_sample(self->sampler, step->logits, step->vocab, NULL);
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

static struct llama_sampler *chain_of(struct llama_sampler *last) {
    struct llama_sampler *chain = llama_sampler_chain_init(llama_sampler_chain_default_params());
    if (last)
        llama_sampler_chain_add(chain, last);
    return chain;
}

/* Only the samplers that the job needs, in llama.cpp's default order. */
static struct llama_sampler *their_chain(const struct job *job) {
    if (job->temperature == 0)
        return chain_of(llama_sampler_init_greedy());
    struct llama_sampler *chain = chain_of(NULL);
    if (job->top_k > 0)
        llama_sampler_chain_add(chain, llama_sampler_init_top_k(job->top_k));
    if (job->top_p < 1)
        llama_sampler_chain_add(chain, llama_sampler_init_top_p((float)job->top_p, 1));
    if (job->min_p > 0)
        llama_sampler_chain_add(chain, llama_sampler_init_min_p((float)job->min_p, 1));
    if (job->temperature != 1)
        llama_sampler_chain_add(chain, llama_sampler_init_temp((float)job->temperature));
    llama_sampler_chain_add(chain, llama_sampler_init_dist(SEED));
    return chain;
}

static struct llama_sampler *our_sampler(const tkp_params *params, const tkp_options *options) {
    tkp_error error;
    struct llama_sampler *sampler = tkp_llama_sampler_init(params, SEED, options, &error);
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
}

struct contender open_contender(const struct job *job, const char *route, const char *isa) {
    tkp_options options = TKP_OPTIONS_INIT;
    options.isa = isa;
    struct contender contender = {.params = TKP_PARAMS_INIT, .job = job, .route = route};
    contender.params.top_k = job->top_k;
    contender.params.top_p = job->top_p;
    contender.params.min_p = job->min_p;
    contender.params.temperature = job->temperature;
    contender.params.temperature_last = true;

    if (strcmp(route, "llama.cpp") == 0) {
        contender.sample = sample_chain;
        contender.sampler = their_chain(job);
    } else if (strcmp(route, "sampler") == 0) {
        contender.sample = sample_chain;
        contender.sampler = chain_of(our_sampler(&contender.params, &options));
    } else if (strcmp(route, "raw") == 0) {
        contender.sample = sample_raw;
        contender.sampler = our_sampler(&contender.params, &options);
    } else if (strchr(route, '/')) {
        load(&contender, &options);
    } else {
        errx(2, "'%s' is not llama.cpp, sampler, raw or a path with a slash", route);
    }
    return contender;
}

void close_contender(struct contender *contender) {
    llama_sampler_free(contender->sampler);
    if (contender->context)
        contender->library_destroy(contender->context);
}
