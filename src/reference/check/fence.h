/* Memory between two unreadable pages, so that a step outside it is a crash or leaves a mark. */
#ifndef REFERENCE_FENCE_H
#define REFERENCE_FENCE_H

#include <stdbool.h>
#include <stddef.h>

/* As a logit this is huge or NaN, and as an id it is no token. */
#define FENCE_FILL 0x7F

/* Start from all zeros. */
struct fenced {
    unsigned char *data; /* as placed last */
    size_t size;
    unsigned char *pages;
    size_t capacity;
};

/* Places `size` bytes `gap` bytes from the page before them, or from the one after them, and fills
 * the bytes around them, but not the bytes themselves. False if memory runs out. */
bool fence_place(struct fenced *buffer, size_t size, bool at_end, size_t gap);

/* Whether the bytes around the data are as they were placed. */
bool fence_is_intact(const struct fenced *buffer);

/* Whether every byte is FENCE_FILL. */
bool is_untouched(const void *bytes, size_t size);

void fence_free(struct fenced *buffer);

#endif
