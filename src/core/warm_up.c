#include "core/warm_up.h"

#include "core/filters.h"
#include "kernels/kernel_list.h"

DECLARE_SECTION(hot_cuts);
DECLARE_SECTION(hot_edits);

#define DECLARE_ISA_CODE(isa) DECLARE_SECTION(hot_##isa);
#define ISA_CODE(isa) SECTION_RANGE(hot_##isa),
ISA_LIST(DECLARE_ISA_CODE)

/* As much of each array as a short list touches. */
#define SHORT_LIST_BYTES (4 * CACHE_LINE)

/* The groups of a top-k of 40. */
#define GROUPS_BYTES (17 * CACHE_LINE)

/* About the size of SLEEF's exp. */
#define EXP_BYTES (5 * CACHE_LINE)

HOT static void touch_lines(struct memory_range range) { touch_range(range); }

/* For code of up to two pages' length, which may lie on three. */
ALWAYS_INLINE void touch_pages(struct memory_range code) {
    if (CAN_READ_CODE) {
        size_t size = immediate_bits((uintptr_t)code.end - (uintptr_t)code.start);
        touch(code.start);
        touch(code.start + size / 2);
        touch(code.start + (size - 1));
    }
}

/* Stops with the page, since only that is sure to be mapped. */
static struct memory_range start_of_function(void (*function)(void), size_t size) {
    const char *start;
    memcpy((void *)&start, (const void *)&function, sizeof start);
    size_t left_in_page = LEAST_PAGE_SIZE - (uintptr_t)start % LEAST_PAGE_SIZE;
    return range_of(start, CAN_READ_CODE ? smaller(size, left_in_page) : 0);
}

static size_t maxima_bytes(size_t vocab) {
    return (smaller(vocab, LARGEST_MODEL) / TILE_SIZE + LINE_SIZE) * sizeof(float);
}

/* What a longer list needs. The far pages go first, since they take longest. */
HOT_CUTS static void fetch_cuts(const tkp_context *context, size_t vocab, bool top_p,
                                bool patches) {
    const struct job *job = &context->job;
    const struct hot_code *code = &context->ops.code;
    touch_lines(start_of_function(code->exp, EXP_BYTES));
    touch_lines(range_of(job->long_list.logits, SHORT_LIST_BYTES));
    touch_lines(range_of(job->long_list.ids, SHORT_LIST_BYTES));
    touch_lines(range_of(job->tokens.weights, SHORT_LIST_BYTES));
    if (top_p || patches)
        touch_lines(range_of(job->scratch[0], SHORT_LIST_BYTES));
    if (patches) {
        touch_lines(range_of(job->edits.patches.maxima, maxima_bytes(vocab)));
        touch_lines(range_of(job->window, sizeof job->window));
        touch_lines(code->patches);
    }
    touch_lines((struct memory_range)SECTION_RANGE(hot_cuts));
    touch_lines(code->cuts);
    if (top_p)
        touch_lines(code->top_p);
}

HOT void tkp_warm_up(const tkp_context *context, const tkp_batch *batch, const tkp_params *params,
                     enum purpose purpose) {
    const struct job *job = &context->job;
    const struct hot_code *code = &context->ops.code;
    size_t vocab = batch->vocab;
    struct memory_range maxima = range_of(job->near.maxima, maxima_bytes(vocab));
    /* Translating a page takes longer than fetching its lines, so each is begun first. */
    touch(context);
    touch(job->near.groups);
    touch(maxima.end);
    touch_pages((struct memory_range)SECTION_RANGE(hot));
    /* Which instruction set will run is not known until the context arrives. */
    static const struct memory_range isa_code[] = { ISA_LIST(ISA_CODE) };
#pragma GCC unroll 8
    for (size_t isa = 1; isa < sizeof isa_code / sizeof *isa_code; isa++)
        touch_pages(isa_code[isa]);
    touch_lines((struct memory_range){(const char *)context, (const char *)job->row.edges});
    touch_lines((struct memory_range)SECTION_RANGE(hot));
    touch_lines(code->first);
    touch_lines(code->tables);
    if (vocab % TILE_SIZE)
        touch_lines(range_of(&job->row.edges[1], sizeof(union edge)));
    touch_lines(range_of(job->near.logits, SHORT_LIST_BYTES));
    touch_lines(range_of(job->near.ids, SHORT_LIST_BYTES));
    touch_lines(range_of(job->near.groups, GROUPS_BYTES));
    touch_lines(maxima);

    /* The parameters are not checked yet, and may be of an earlier release. */
    if (RARELY(!params) || RARELY(vocab > context->capacity))
        return;
    bool has_k = params->top_k > 0 || params->temperature == 0;
    bool top_p = RARELY(!has_k) && has_top_p(params);
    bool patches = false;
    if (params->size == sizeof *params && RARELY(may_have_edits(params))) {
        touch_lines((struct memory_range)SECTION_RANGE(hot_edits));
        touch_lines(code->edits);
        patches = !has_k || !edit_few_can_do(params);
    }
    if (RARELY(top_p || patches || params->top_k > (int64_t)context->ops.most_k_of_few || purpose == TO_LIST))
        fetch_cuts(context, vocab, top_p, patches);
}
