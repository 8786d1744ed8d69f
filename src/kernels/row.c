#include "kernels/row.h"

static void copy_edge(struct row *row, size_t tile) {
    size_t size = tkp_dtype_size(row->dtype);
    struct tile_span span = row_span(row, tile);
    size_t end = span.padding + span.count;
    char *edge = (char *)&row->edges[tile != 0];
    fill_masked(edge, row->dtype, span.padding);
    memcpy(edge + span.padding * size, (const char *)row->logits + span.first_id * size,
           span.count * size);
    fill_masked(edge + end * size, row->dtype, TILE_SIZE - end);
}

void tkp_row_open(struct row *row, const void *logits, tkp_dtype dtype, size_t vocab) {
    row->logits = logits;
    row->dtype = dtype;
    row->vocab = vocab;
    row->lead = (uintptr_t)logits % CACHE_LINE / tkp_dtype_size(dtype);
    row->tiles = (row->lead + vocab + TILE_SIZE - 1) / TILE_SIZE;
    copy_edge(row, 0);
    if (row->tiles > 1)
        copy_edge(row, row->tiles - 1);
}
