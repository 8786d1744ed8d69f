/* Memory between two guard pages, so that a step outside it is a crash or leaves a mark. */
#ifndef REFERENCE_GUARD_H
#define REFERENCE_GUARD_H

#include <stdbool.h>
#include <stddef.h>

/* As a logit this is huge or NaN, and as an id it is no token. */
#define GUARD_FILL 0x7F

/* Start from all zeros. */
struct guarded {
    unsigned char *data; /* as placed last */
    size_t size;
    unsigned char *pages;
    size_t capacity;
};

/* Places `size` bytes `gap` bytes from the page before them, or from the one after them, and fills
 * the bytes around them, but not the bytes themselves. False if memory runs out. */
bool guard_place(struct guarded *buffer, size_t size, bool at_end, size_t gap);

/* Whether the bytes around the data are as they were placed. */
bool guard_is_intact(const struct guarded *buffer);

/* Whether every byte is GUARD_FILL. */
bool is_untouched(const void *bytes, size_t size);

void guard_free(struct guarded *buffer);

#endif
