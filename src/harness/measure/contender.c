#include "harness/measure/contender.h"

#include "harness/limits/limits.h"
#include "harness/peers/peers.h"
#include "kernels/half.h"

#include <stdlib.h>

/* ---- The library, called as its users call it ---- */

/* A kernel with scalar code alone is the same code under every instruction set. */
static bool kernel_has_code(const char *kernel, const char *isa, tkp_slot slot) {
    if (tkp_kernel_fills(kernel, isa, slot))
        return true;
    bool scalar_only = tkp_kernel_fills(kernel, "scalar", slot);
    for (size_t index = 1; tkp_isa_name(index); index++)
        scalar_only = scalar_only && !tkp_kernel_fills(kernel, tkp_isa_name(index), slot);
    return scalar_only;
}

static bool kernel_supports(const struct contender *self, const struct cell *cell) {
    if (cell->job == JOB_TOP_K || (cell->k > 0 && (size_t)cell->k < cell->vocab))
        return kernel_has_code(self->name, cell->isa, TKP_SLOT_TOP_K);
    return cell->p < 1 && kernel_has_code(self->name, cell->isa, TKP_SLOT_TOP_P);
}

static bool auto_supports(const struct contender *self, const struct cell *cell) {
    (void)self;
    return cell->job != JOB_LIMIT;
}

static void *library_open(const struct contender *self, const struct cell *cell,
                          struct failure *failure) {
    tkp_options options = TKP_OPTIONS_INIT;
    options.kernel = self->supports == auto_supports ? "auto" : self->name;
    options.isa = cell->isa;
    options.rules = self->rules;
    options.rule_count = self->rule_count;
    options.threads = cell->threads;
    options.max_vocab = cell->vocab;
    options.bucket_count = cell->bucket_count;
    options.bucket_low = (float)cell->bucket_low;
    options.bucket_high = (float)cell->bucket_high;
    tkp_context *context = NULL;
    tkp_error error;
    if (tkp_context_create(&options, &context, &error) == TKP_OK)
        return context;
    fail(failure, "%s", error.message);
    return NULL;
}

static tkp_status call_library(tkp_context *context, const struct call *call) {
    const tkp_batch *batch = &call->batch;
    switch (call->cell->job) {
    case JOB_TOP_K:
        return tkp_top_k(context, batch, &call->cell->k, 1, call->width, call->ids, call->out,
                         NULL);
    case JOB_APPLY:
        return tkp_apply(context, batch, &call->params, 1, call->out, 0, NULL);
    case JOB_SOFTMAX:
        return tkp_softmax(context, batch, call->out, 0, NULL);
    case JOB_CUMSUM:
        return tkp_cumsum(context, batch, call->out, 0, NULL);
    default:
        return tkp_sample(context, batch, &call->params, 1, call->uniforms, call->ids, NULL);
    }
}

static bool library_run(void *state, struct call *call) {
    return call_library(state, call) == TKP_OK;
}

static void library_close(void *state) { tkp_context_destroy(state); }

struct contender contender_with_rules(const char *name, const tkp_rule *rules, size_t rule_count) {
    return (struct contender){.name = name,
                              .summary = "picks a kernel for each row",
                              .kind = CONTENDER_KERNEL,
                              .supports = auto_supports,
                              .open = library_open,
                              .run = library_run,
                              .close = library_close,
                              .rules = rules,
                              .rule_count = rule_count};
}

/* ---- The limits ---- */

struct limit_state {
    float (*pass)(const void *row, tkp_dtype dtype, size_t vocab);
    float result; /* stored, so that the pass cannot be optimised away */
};

static bool limit_supports(const struct contender *self, const struct cell *cell) {
    (void)self;
    return cell->job == JOB_LIMIT && cell->threads == 1;
}

static void *limit_open(const struct contender *self, const struct cell *cell,
                        struct failure *failure) {
    const char *isa = cell->isa;
    struct cell best = cell_default(JOB_LIMIT);
    const struct limit_passes *passes = limit_passes_for(strcmp(isa, "auto") == 0 ? best.isa : isa);
    struct limit_state *state = malloc(sizeof *state);
    if (state)
        state->pass = strcmp(self->name, "exp") == 0 ? passes->exp : passes->read;
    else
        fail(failure, "out of memory");
    return state;
}

static bool pass_run(void *state, struct call *call) {
    struct limit_state *limit = state;
    const tkp_batch *batch = &call->batch;
    size_t row_bytes = batch->vocab * tkp_dtype_size(batch->dtype);
    for (size_t row = 0; row < batch->rows; row++)
        limit->result =
            limit->pass((const char *)batch->logits + row * row_bytes, batch->dtype, batch->vocab);
    return true;
}

static bool copy_run(void *state, struct call *call) {
    (void)state;
    const tkp_batch *batch = &call->batch;
    memcpy(call->out, batch->logits, batch->rows * batch->vocab * tkp_dtype_size(batch->dtype));
    return true;
}

static struct contender limit(const char *name, bool (*run)(void *, struct call *),
                              const char *summary) {
    return (struct contender){.name = name,
                              .summary = summary,
                              .kind = CONTENDER_LIMIT,
                              .supports = limit_supports,
                              .open = limit_open,
                              .run = run,
                              .close = free};
}

/* ---- All of them ---- */

bool contender_at(size_t index, struct contender *contender) {
    *contender = contender_with_rules("auto", NULL, 0);
    if (index-- == 0)
        return true;
    for (size_t kernel = 0; tkp_kernel_name(kernel); kernel++) {
        if (index-- == 0) {
            contender->name = tkp_kernel_name(kernel);
            contender->summary = tkp_kernel_summary(kernel);
            contender->supports = kernel_supports;
            return true;
        }
    }
    for (const struct peer *peer = peers; peer->name; peer++) {
        if (peer->calls && index-- == 0) {
            *contender = peer_contender(peer);
            return true;
        }
    }
    const struct contender limits[] = {
        limit("read", pass_run, "reads the row"),
        limit("exp", pass_run, "takes one SLEEF exp of each logit"),
        limit("copy", copy_run, "copies the row"),
    };
    if (index >= sizeof limits / sizeof *limits)
        return false;
    *contender = limits[index];
    return true;
}

bool contender_find(const char *name, struct contender *contender) {
    for (size_t index = 0; contender_at(index, contender); index++)
        if (strcmp(contender->name, name) == 0)
            return true;
    return false;
}

bool contender_require(const char *name, struct contender *contender, struct failure *failure) {
    if (contender_find(name, contender))
        return true;
    const struct peer *peer = peer_named(name);
    if (peer)
        return fail_usage(failure,
                          "this build lacks %s, which '%s' needs; scripts/peers builds with it",
                          peer->library, name);
    return fail_usage(failure, "unknown kernel '%s'; 'topkp list' shows them", name);
}

bool cell_is_supported(const struct cell *cell) {
    struct contender contender;
    return contender_find(cell->contender, &contender) && contender.supports(&contender, cell);
}
