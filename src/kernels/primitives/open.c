/* Opens a row: makes the padded copies of its first and last tiles. */
#include "kernels/primitives/primitives.h"

OUT_OF_LINE static void copy_few(char *to, const char *from, size_t size) {
    memcpy(to, from, size);
}

/* Not memcpy, which is in another library and so on another page. A short row is read back at once,
 * and a load waits unless one store wrote all of it. So the last vector is rotated and padded where
 * that can be done; otherwise it overlaps the one before it. */
VEC_INLINE void copy_logits(char *to, const char *from, size_t size, vu masked) {
    typedef vu any_bytes __attribute__((aligned(1), may_alias));
    if (size < sizeof(vu)) {
        copy_few(to, from, size);
        return;
    }
    size_t rest = size % sizeof(vu);
    UNROLL(1)
    for (size_t done = 0; done < size - rest; done += sizeof(vu))
        *(any_bytes *)(to + done) = *(const any_bytes *)(from + done);
    vu last = *(const any_bytes *)(from + size - sizeof(vu));
    if (rest == 0 || rest % sizeof(float) != 0 || (uintptr_t)to % sizeof(vu) != 0) {
        *(any_bytes *)(to + size - sizeof(vu)) = last;
        return;
    }
    vu lanes = vu_lane_numbers() + (uint32_t)(VEC_LANES - rest / sizeof(float));
    vm is_filled = vf_greater(vf_splat(VEC_LANES), vf_of_integers(lanes));
    vf rotated = vf_from_bits(vu_permute(last, lanes % VEC_LANES));
    *(any_bytes *)(to + size - rest) = vf_bits(vf_select(is_filled, rotated, vf_from_bits(masked)));
}

HOT static void copy_edge(struct row *row, size_t tile) {
    size_t size = tkp_dtype_size(row->dtype);
    struct tile_span span = row_span(row, tile);
    union edge *edge = &row->edges[tile != 0];
    uint32_t halves = row->dtype == TKP_FLOAT16 ? F16_MASKED : BF16_MASKED;
    vu masked =
        vu_zero() + (size == sizeof(float) ? tkp_float_bits(-INFINITY) : halves << 16 | halves);
    UNROLL(2)
    for (size_t i = 0; i < TILE_SIZE; i += VEC_LANES)
        memcpy(edge->wide + i, &masked, sizeof masked);
    copy_logits((char *)edge + span.padding * size,
                (const char *)row->logits + span.first_id * size, span.count * size, masked);
}

HOT void PER_ISA(tkp_open_row)(struct row *row, const void *logits, tkp_dtype dtype, size_t vocab) {
    row->logits = logits;
    row->dtype = dtype;
    row->vocab = vocab;
    row->next = NULL;
    /* A row that fits one tile is copied whole, so where it lies does not matter. */
    row->lead = vocab > TILE_SIZE ? (uintptr_t)logits % CACHE_LINE / tkp_dtype_size(dtype) : 0;
    row->tiles = (row->lead + vocab + TILE_SIZE - 1) / TILE_SIZE;
    size_t end_of_inner = (row->lead + vocab) / TILE_SIZE;
    row->first_inner = row->lead > 0;
    row->inner_tiles = end_of_inner - row->first_inner;
    if (row->lead > 0)
        copy_edge(row, 0);
    if (end_of_inner < row->tiles)
        copy_edge(row, row->tiles - 1);
}
