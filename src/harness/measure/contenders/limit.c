#include "harness/measure/contenders/limit.h"

#include "harness/measure/contenders/passes.h"
#include "harness/util/text.h"
#include "kernels/half.h"
#include "kernels/kernel_list.h"

#include <stdlib.h>

#define DECLARE_PASSES(name) extern const struct limit_passes limit_passes_##name;
#define RETURN_IF_NAMED(name)                                                                      \
    if (same_text(isa, #name))                                                                     \
        return &limit_passes_##name;

ISA_LIST(DECLARE_PASSES)

static const struct limit_passes *passes_for(const char *isa) {
    ISA_LIST(RETURN_IF_NAMED)
    return NULL;
}

struct limit {
    batch_pass *pass;
    float result; /* stored, so that the pass cannot be optimised away */
};

static bool limit_supports(const struct contender *self, const struct cell *cell) {
    (void)self;
    return cell->job == JOB_LIMIT && cell->threads == 1 && passes_for(cell_isa(cell));
}

static void *limit_open(const struct contender *self, const struct cell *cell,
                        struct failure *failure) {
    (void)failure;
    const struct limit_passes *passes = passes_for(cell_isa(cell));
    struct limit *limit = allocate(1, sizeof *limit);
    limit->pass = same_text(self->description.name, "exp") ? passes->exp : passes->read;
    return limit;
}

/* Brings the state back after a flush, as the other contenders' is. */
static void limit_prepare(void *state, const struct call *call) {
    (void)call;
    struct limit *limit = state;
    limit->result = 0;
}

static bool pass_run(void *state, struct call *call) {
    struct limit *limit = state;
    limit->result = limit->pass(&call->batch);
    return true;
}

static bool copy_run(void *state, struct call *call) {
    (void)state;
    const tkp_batch *batch = &call->batch;
    memcpy(call->out, batch->logits, batch->rows * batch->vocab * tkp_dtype_size(batch->dtype));
    return true;
}

void add_limits(struct contenders *contenders) {
    struct contender limit = {.kind = CONTENDER_LIMIT,
                              .supports = limit_supports,
                              .open = limit_open,
                              .prepare = limit_prepare,
                              .run = pass_run,
                              .close = free};
    add_contender(contenders, limit, "read", "",
                  "only reads every logit once: the least that any exact sampler must do");
    add_contender(contenders, limit, "exp", "",
                  "only takes the exponential of every logit, as a plain softmax must");
    limit.run = copy_run;
    add_contender(contenders, limit, "copy", "",
                  "only copies the row: the least that writing a new row can cost");
}
