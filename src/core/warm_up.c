#include "core/warm_up.h"

#include "core/filters.h"

/* As much of each array as a short list touches. */
#define SHORT_LIST_BYTES (5 * CACHE_LINE)

/* The groups of a top-k of 40. */
#define GROUPS_BYTES (16 * CACHE_LINE)

/* Beyond this vocabulary, a row takes so long that a few more waits do not show. */
#define LARGEST_MODEL ((size_t)262144)

/* About the sizes of SLEEF's exp and log. */
#define LOG_BYTES (14 * CACHE_LINE)
#define EXP_BYTES (5 * CACHE_LINE)

/* The built-in rules for float32's top-k. */
#define SCANNED_CHOICES 5

/* Stops with the page, since only that is sure to be mapped. */
static struct memory_range start_of_function(void (*function)(void), size_t size) {
    const char *start;
    memcpy((void *)&start, (const void *)&function, sizeof start);
    size_t left_in_page = LEAST_PAGE_SIZE - (uintptr_t)start % LEAST_PAGE_SIZE;
    return range_of(start, CAN_READ_CODE ? smaller(size, left_in_page) : 0);
}

void tkp_note_footprint(tkp_context *context) {
    const struct job *job = job_of_thread(context, 0);
    const struct hot_code *code = &context->ops->code;
    const struct choice *top_k = first_choice(context, TKP_SLOT_TOP_K, TKP_FLOAT32);
    const struct choice *top_p = first_choice(context, TKP_SLOT_TOP_P, TKP_FLOAT32);
    size_t after_top_k = context->size - (size_t)((const char *)top_k - (const char *)context);
    size_t maxima_bytes =
        (smaller(context->capacity, LARGEST_MODEL) / TILE_SIZE + 2 * LINE_SIZE) * sizeof(float);
    /* Those on far pages go first, since translating a page takes longer than fetching a line. */
    context->footprint = (struct footprint){
        .always =
            {
                range_of(job, offsetof(struct job, row.edges)),
                range_of(context->ops, sizeof *context->ops),
                code->tables,
                range_of(job->tokens.logits, SHORT_LIST_BYTES),
                range_of(job->tokens.ids, SHORT_LIST_BYTES),
                range_of(job->scratch[1], GROUPS_BYTES),
                range_of(top_k, smaller(SCANNED_CHOICES * sizeof *top_k, after_top_k)),
                range_of(job->maxima, maxima_bytes),
                code->first,
            },
        .list = {start_of_function(code->exp, EXP_BYTES),
                 range_of(job->tokens.weights, SHORT_LIST_BYTES), code->list},
        .top_p = {range_of(top_p, sizeof *top_p), range_of(job->scratch[0], SHORT_LIST_BYTES),
                  code->top_p},
        .min_p = start_of_function((void (*)(void))Sleef_logd1_u10purec, LOG_BYTES),
        .edits = {range_of(job->scratch[0], SHORT_LIST_BYTES),
                  range_of(&job->edits, sizeof job->edits),
                  range_of(job->edits.patches.maxima, maxima_bytes), code->edits},
    };
}

HOT static void touch_ranges(const struct memory_range *ranges, size_t size) {
#pragma GCC unroll 1
    for (size_t i = 0; i < size / sizeof *ranges; i++)
        touch_range(ranges[i]);
}

HOT void tkp_fetch_footprint(const tkp_context *context, const tkp_params *params) {
    const struct footprint *footprint = &context->footprint;
    /* The parameters are not checked yet, and may be of an earlier release or none. */
    bool is_greedy = params && params->temperature == 0;
    touch_ranges(footprint->always, sizeof footprint->always);
    if (!is_greedy)
        touch_ranges(footprint->list, sizeof footprint->list);
    if (params && !is_greedy && params->top_k <= 0 && params->top_p < 1)
        touch_ranges(footprint->top_p, sizeof footprint->top_p);
    if (params && params->min_p > 0)
        touch_range(footprint->min_p);
    if (params && params->size == sizeof *params &&
        (params->history.count || params->logit_bias.count || params->allowed.words))
        touch_ranges(footprint->edits, sizeof footprint->edits);
}
