/* Reads logits that lie inside an engine's own records. */
#include "kernels/primitives/primitives.h"

VEC_INLINE void unpack(const float *restrict first, size_t stride, size_t count,
                       float *restrict row) {
    for (size_t i = 0; i < count; i++)
        row[i] = first[i * stride];
}

void PER_ISA(tkp_unpack_records)(const float *first, size_t stride, size_t count, float *row) {
    /* A constant stride turns into whole-vector loads and shuffles. */
    if (stride == 3)
        unpack(first, 3, count, row);
    else if (stride == 2)
        unpack(first, 2, count, row);
    else
        unpack(first, stride, count, row);
}

/* Takes the maxima of whole records, as if every member were a logit, and only then picks the
 * logits out: a sixteenth of the shuffles and stores of unpacking. */
VEC_INLINE bool record_maxima(const float *first, size_t stride, size_t tiles, float *maxima) {
    size_t line_size = LINE_SIZE * stride;
    vm numbers = vm_all();
    for (size_t tile = 0; tile < tiles; tile++, first += TILE_SIZE * stride) {
        vf largest[MOST_RECORD_FLOATS * LINE_VECTORS];
        vm tile_numbers = vm_all();
        UNROLL(8)
        for (size_t line = 0; line < TILE_LINES; line += 2) {
            UNROLL(16)
            for (size_t v = 0; v < LINE_VECTORS * stride; v++) {
                vf a = vf_load(first + line * line_size + v * VEC_LANES);
                vf b = vf_load(first + (line + 1) * line_size + v * VEC_LANES);
                tile_numbers = vm_unless_nan(tile_numbers, a, b);
                largest[v] = line == 0 ? vf_max(a, b) : vf_max(largest[v], vf_max(a, b));
            }
        }
        numbers = vm_and(numbers, tile_numbers);
        float members[MOST_RECORD_FLOATS * LINE_SIZE];
        memcpy(members, largest, line_size * sizeof(float));
        unpack(members, stride, LINE_SIZE, maxima + tile * LINE_SIZE);
    }
    return vm_lanes(numbers) == ALL_LANES;
}

bool PER_ISA(tkp_record_maxima)(const float *first, size_t stride, size_t tiles, float *maxima) {
    return stride == 2 ? record_maxima(first, 2, tiles, maxima)
                       : record_maxima(first, 3, tiles, maxima);
}
