/* Fetches the parts of the vector code that only some calls need, with their arrays. */
#include "kernels/fetch.h"

/* About the size of SLEEF's exp. */
#define EXP_BYTES (5 * CACHE_LINE)

HOT void tkp_touch_lines(struct memory_range range) { touch_range(range); }

/* Stops with the page, since only that is sure to be mapped. */
static struct memory_range start_of_function(void (*function)(void), size_t size) {
    const char *start;
    memcpy((void *)&start, (const void *)&function, sizeof start);
    size_t left_in_page = LEAST_PAGE_SIZE - (uintptr_t)start % LEAST_PAGE_SIZE;
    return range_of(start, CAN_READ_CODE ? smaller(size, left_in_page) : 0);
}

/* The far pages go first, since they take longest. */
HOT void tkp_fetch_parts(struct job *job, unsigned parts) {
    const struct hot_code *code = &job->ops->code;
    parts &= job->cold_parts;
    job->cold_parts &= ~parts;
    if (parts & PART_CUTS) {
        tkp_touch_lines(start_of_function(code->exp, EXP_BYTES));
        tkp_touch_lines(range_of(job->long_list.logits, SHORT_LIST_BYTES));
        tkp_touch_lines(range_of(job->long_list.ids, SHORT_LIST_BYTES));
        tkp_touch_lines(range_of(job->tokens.weights, SHORT_LIST_BYTES));
        tkp_touch_lines(range_of(job->scratch[0], SHORT_LIST_BYTES));
        tkp_touch_lines(code->cuts);
    }
    if (parts & PART_PATCHES) {
        tkp_touch_lines(range_of(job->edits.patches.maxima, maxima_bytes(job->row.vocab)));
        tkp_touch_lines(range_of(job->window, sizeof job->window));
        tkp_touch_lines(code->patches);
    }
    if (parts & PART_TOP_P)
        tkp_touch_lines(code->top_p);
    if (parts & PART_EDITS)
        tkp_touch_lines(code->edits);
    if (parts & PART_RANK)
        tkp_touch_lines(code->rank);
}
