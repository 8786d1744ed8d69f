/* What the warm-up of a call shares with the fetching of its later parts. */
#ifndef TKP_FETCH_H
#define TKP_FETCH_H

#include "kernels/kernel.h"

/* As much of each array as a short list touches. */
#define SHORT_LIST_BYTES (4 * CACHE_LINE)

/* touch_range(), out of line. */
void tkp_touch_lines(struct memory_range range);

static inline size_t maxima_bytes(size_t vocab) {
    return (smaller(vocab, LARGEST_MODEL) / TILE_SIZE + LINE_SIZE) * sizeof(float);
}

#endif
