/* Two cheap looks at a row, from which kernels choose a floor: tile maxima, and a sample. */
#include "kernels/primitives/primitives.h"

VEC_INLINE float find_maxima(tkp_dtype dtype, const struct row *row, float *maxima) {
    struct tiling tiling = tiling_of(row, dtype);
    vf best = vf_splat(-INFINITY);
    vm nans = vm_none();
    for (size_t tile = 0; tile < row->tiles; tile++) {
        const void *logits = tile_at(tiling, tile);
        vf columns[LINE_VECTORS];
        vm tile_nans = vm_none();
        UNROLL(16)
        for (size_t line = 0; line < TILE_LINES; line += 2) {
            UNROLL(16)
            for (size_t v = 0; v < LINE_VECTORS; v++) {
                size_t place = line * LINE_SIZE + v * VEC_LANES;
                vf a = vf_load_logits(logits, dtype, place);
                vf b = vf_load_logits(logits, dtype, place + LINE_SIZE);
                tile_nans = vm_or(tile_nans, vf_either_nan(a, b));
                columns[v] = line == 0 ? vf_max(a, b) : vf_max(columns[v], vf_max(a, b));
            }
        }
        nans = vm_or(nans, tile_nans);
        UNROLL(16)
        for (size_t v = 0; v < LINE_VECTORS; v++) {
            vf_store(maxima + tile * LINE_SIZE + v * VEC_LANES, columns[v]);
            best = vf_max(best, columns[v]);
        }
    }
    return vm_any(nans) ? NAN : vf_largest(best);
}

float PER_ISA(tkp_find_maxima)(const struct row *row, float *maxima) {
    return WITH_DTYPE(row->dtype, find_maxima, row, maxima);
}

/* One line from each of `lines` equal stretches. Its place in the stretch follows the golden ratio,
 * so that no period in the row lines up with the sample. */
VEC_INLINE void take_sample(tkp_dtype dtype, const struct row *row, size_t lines, float *sample) {
    struct tiling tiling = tiling_of(row, dtype);
    uint64_t stretch = ((uint64_t)row->tiles * TILE_LINES << 16) / lines;
    for (size_t i = 0; i < lines; i++) {
        uint64_t fraction = (uint16_t)((i + 1) * 40503);
        const void *logits = line_at(tiling, ((i << 16) + fraction) * stretch >> 32);
        UNROLL(16)
        for (size_t place = 0; place < LINE_SIZE; place += VEC_LANES) {
            vf line = vf_load_logits(logits, dtype, place);
            vf_store(sample + i * LINE_SIZE + place,
                     vf_select(vf_either_nan(line, line), vf_splat(-INFINITY), line));
        }
    }
}

size_t PER_ISA(tkp_take_sample)(const struct row *row, size_t lines, float *sample) {
    lines = smaller(lines, row->vocab / LINE_SIZE + 1);
    WITH_DTYPE(row->dtype, take_sample, row, lines, sample);
    return lines * LINE_SIZE;
}
