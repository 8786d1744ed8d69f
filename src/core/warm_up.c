#include "core/warm_up.h"

#include "kernels/fetch.h"
#include "kernels/kernel_list.h"

DECLARE_SECTION(hot);

#define DECLARE_ISA_CODE(isa) DECLARE_SECTION(hot_##isa);
#define ISA_CODE(isa) SECTION_RANGE(hot_##isa),
ISA_LIST(DECLARE_ISA_CODE)

/* The groups of a top-k of 40. */
#define GROUPS_BYTES (17 * CACHE_LINE)

#define STACK_BYTES (32 * CACHE_LINE)

/* For code of up to two pages' length, which may lie on three. */
ALWAYS_INLINE void touch_pages(struct memory_range code) {
    if (CAN_READ_CODE) {
        size_t size = immediate_bits((uintptr_t)code.end - (uintptr_t)code.start);
        touch(code.start);
        touch(code.start + size / 2);
        touch(code.start + (size - 1));
    }
}

HOT void tkp_warm_up(tkp_context *context, size_t vocab) {
    struct job *job = &context->job;
    const struct hot_code *code = &context->ops.code;
    struct memory_range maxima = range_of(job->near.maxima, maxima_bytes(vocab));
    char stack[STACK_BYTES]; /* where the frames of the call will lie */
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
    tkp_touch_lines((struct memory_range){(const char *)context, (const char *)job->row.edges});
    tkp_touch_lines((struct memory_range)SECTION_RANGE(hot));
    tkp_touch_lines(range_of(stack, sizeof stack));
    tkp_touch_lines(code->first);
    tkp_touch_lines(code->tables);
    if (vocab % TILE_SIZE)
        tkp_touch_lines(range_of(&job->row.edges[1], sizeof(union edge)));
    tkp_touch_lines(range_of(job->near.logits, SHORT_LIST_BYTES));
    tkp_touch_lines(range_of(job->near.ids, SHORT_LIST_BYTES));
    tkp_touch_lines(range_of(job->near.groups, GROUPS_BYTES));
    tkp_touch_lines(maxima);
    job->cold_parts = ~0U;
}
