/* Cheap looks at a row: tile maxima and a sample, from which kernels choose a floor, and a count.
 */
#include "kernels/primitives/counting.h"
#include "kernels/primitives/sums.h"

/* Both of these find the largest logit in each column of a tile, and clear a lane of the mask that
 * they return if they meet a NaN. */
VEC_INLINE vm wide_maxima(const float *logits, vf *columns) {
    vm numbers[LINE_VECTORS];
    UNROLL(16)
    for (size_t first = 0; first < TILE_SIZE; first += 2 * LINE_SIZE) {
        UNROLL(16)
        for (size_t v = 0; v < LINE_VECTORS; v++) {
            vf a = vf_load(logits + TILE_SIZE - LINE_SIZE - first + v * VEC_LANES);
            vf b = vf_load(logits + TILE_SIZE - 2 * LINE_SIZE - first + v * VEC_LANES);
            numbers[v] = vm_unless_nan(first == 0 ? vm_all() : numbers[v], a, b);
            columns[v] = first == 0 ? vf_max(a, b) : vf_max(columns[v], vf_max(a, b));
        }
    }
    UNROLL(16)
    for (size_t v = 1; v < LINE_VECTORS; v++)
        numbers[0] = vm_and(numbers[0], numbers[v]);
    return numbers[0];
}

/* 16-bit logits are compared as integers, twice as many to a vector, and only the maxima converted.
 * The largest is the signed maximum, unless all are negative: then it is the minimum. A positive
 * NaN wins the signed maximum, and a negative one the unsigned. */
VEC_INLINE vm narrow_maxima(tkp_dtype dtype, const uint16_t *logits, vf *columns) {
    enum { WIDTH = 2 * VEC_LANES > LINE_SIZE ? 2 * VEC_LANES : LINE_SIZE };
    uint16_t minus_infinity = dtype == TKP_FLOAT16 ? F16_MASKED : BF16_MASKED;
    uint16_t largest[WIDTH];
    UNROLL(1)
    for (size_t column = 0; column < WIDTH; column++) {
        int16_t signed_most = INT16_MIN;
        uint16_t least = UINT16_MAX;
        uint16_t most = 0;
        UNROLL(16)
        for (size_t first = 0; first < TILE_SIZE; first += WIDTH) {
            uint16_t bits = logits[first + column];
            signed_most = (int16_t)bits > signed_most ? (int16_t)bits : signed_most;
            least = bits < least ? bits : least;
            most = bits > most ? bits : most;
        }
        uint16_t best = signed_most >= 0 ? (uint16_t)signed_most : least;
        largest[column] = most > minus_infinity ? most : best;
    }
    vm numbers = vm_all();
    UNROLL(16)
    for (size_t v = 0; v < LINE_VECTORS; v++) {
        vf a = vf_load_logits(largest, dtype, v * VEC_LANES);
        vf b = vf_load_logits(largest, dtype, v * VEC_LANES + WIDTH - LINE_SIZE);
        numbers = vm_unless_nan(numbers, a, b);
        columns[v] = vf_max(a, b);
    }
    return numbers;
}

/* The same for the allowed logits, except that a masked NaN counts too. */
VEC_INLINE vm masked_maxima(const struct view *view, vf *columns) {
    vf other_columns[LINE_VECTORS];
    vm numbers = vm_all();
    UNROLL(16)
    for (size_t v = 0; v < LINE_VECTORS; v++)
        columns[v] = other_columns[v] = vf_splat(-INFINITY);
    UNROLL(16)
    for (size_t first = 0; first < TILE_SIZE; first += 2 * LINE_SIZE) {
        UNROLL(16)
        for (size_t v = 0; v < LINE_VECTORS; v++) {
            size_t place = first + v * VEC_LANES;
            vf a = vf_load((const float *)view->logits + place);
            vf b = vf_load((const float *)view->logits + place + LINE_SIZE);
            numbers = vm_unless_nan(numbers, a, b);
            columns[v] = where_allowed(MASKED, view, place, vf_max(columns[v], a), columns[v]);
            other_columns[v] = where_allowed(MASKED, view, place + LINE_SIZE,
                                             vf_max(other_columns[v], b), other_columns[v]);
        }
    }
    UNROLL(16)
    for (size_t v = 0; v < LINE_VECTORS; v++)
        columns[v] = vf_max(columns[v], other_columns[v]);
    return numbers;
}

VEC_INLINE vm column_maxima(tkp_dtype dtype, const struct view *view, vf *columns) {
    if (dtype == MASKED)
        return masked_maxima(view, columns);
    if (tkp_dtype_size(dtype) == sizeof(float))
        return wide_maxima((const float *)view->logits, columns);
    return narrow_maxima(dtype, (const uint16_t *)view->logits, columns);
}

/* The processor's own prefetching stops at each page. Of a row that is near, this costs nothing. */
VEC_INLINE void fetch_earlier_tile(struct tiling tiling, size_t tile) {
    size_t tile_bytes = TILE_SIZE * tiling.size;
    uintptr_t earlier = (uintptr_t)tiling.logits + tile * tile_bytes - LEAST_PAGE_SIZE;
    UNROLL(16)
    for (size_t line = tile_bytes / CACHE_LINE; line-- > 0;)
        PREFETCH(earlier + line * CACHE_LINE, TO_FIRST_LEVEL);
}

/* Unless `total` is NULL, this adds up rough weights as well. */
VEC_INLINE float find_maxima(tkp_dtype dtype, struct job *job, float *groups, size_t group_count,
                             struct rough_total *total) {
    struct compensated_sum sum = {vf_splat(0), vf_splat(0)};
    struct estimator estimator = total ? estimator_of(total->guess) : (struct estimator){0};
    const struct row *row = &job->row;
    float *maxima = job->maxima;
    struct viewer viewer = viewer_of(row, dtype);
    vf best = vf_splat(-INFINITY);
    vm numbers = vm_all();
    for (size_t i = 0; i < group_count; i += VEC_LANES)
        vf_store(groups + i, best);
    /* From the end, which was written last and is nearest in the caches. That also leaves there the
     * start, where the likely tokens are. */
    for (size_t tile = row->tiles, group = 0; tile-- > 0;) {
        struct view view;
        if (!view_tile(dtype, viewer, tile, &view)) {
            maxima[tile] = -INFINITY;
            continue;
        }
        if (dtype != EDITED || viewer.tiling.only_patches)
            fetch_earlier_tile(viewer.tiling, tile);
        vf columns[LINE_VECTORS];
        numbers = vm_and(numbers, column_maxima(dtype, &view, columns));
        if (total)
            sum = add_tile(sum, dtype, &view, estimator, 0, ROUGH_OF_ALL);
        vf largest = columns[0];
        UNROLL(16)
        for (size_t v = 0; v < LINE_VECTORS; v++, group += VEC_LANES) {
            vf_store(groups + group, vf_max(vf_load(groups + group), columns[v]));
            if (v > 0)
                largest = vf_max(largest, columns[v]);
        }
        if (group == group_count)
            group = 0;
        maxima[tile] = vf_largest(largest);
        best = vf_max(best, largest);
    }
    if (total)
        total->sum = vf_sum(sum.sum);
    pad_list(maxima, row->tiles, -INFINITY);
    return VEC_MAX_KEEPS_NAN || vm_lanes(numbers) == ALL_LANES ? vf_largest(best)
                                                               : immediate_float(NAN);
}

OUT_OF_LINE static float narrow_row_maxima(struct job *job, float *groups, size_t group_count) {
    return stored_dtype(&job->row) == TKP_FLOAT16
               ? find_maxima(TKP_FLOAT16, job, groups, group_count, NULL)
               : find_maxima(TKP_BFLOAT16, job, groups, group_count, NULL);
}

HOT float PER_ISA(tkp_stored_maxima)(struct job *job, float *groups, size_t group_count) {
    return USUALLY(stored_dtype(&job->row) == TKP_FLOAT32)
               ? find_maxima(TKP_FLOAT32, job, groups, group_count, NULL)
               : narrow_row_maxima(job, groups, group_count);
}

OUT_OF_LINE static float edited_maxima(struct job *job, float *groups, size_t group_count) {
    const struct row *row = &job->row;
    float best =
        needs_mask_in_view(row) ? find_maxima(MASKED, job, groups, group_count, NULL) : NAN;
    return isnan(best) ? find_maxima(EDITED, job, groups, group_count, NULL) : best;
}

HOT float PER_ISA(tkp_find_maxima)(struct job *job, float *groups, size_t group_count) {
    return (job->row.dtype == EDITED ? edited_maxima : PER_ISA(tkp_stored_maxima))(job, groups,
                                                                                   group_count);
}

VEC_INLINE float maxima_and_total(tkp_dtype dtype, struct job *job, struct rough_total *total) {
    struct rough_total own = *total;
    float best = find_maxima(dtype, job, job->near.groups, LINE_SIZE, &own);
    total->sum = own.sum;
    return best;
}

OUT_OF_LINE static float total_of_any_row(struct job *job, struct rough_total *total) {
    /* In scalar code this pass is huge and gains little. A guess of -inf says that there is no
     * total. */
    if (VEC_LANES == 1) {
        *total = (struct rough_total){{-INFINITY, 1}, 0};
        return PER_ISA(tkp_find_maxima)(job, job->near.groups, LINE_SIZE);
    }
    const struct row *row = &job->row;
    float best = needs_mask_in_view(row) ? maxima_and_total(MASKED, job, total) : NAN;
    return isnan(best) ? WITH_DTYPE(row->dtype, maxima_and_total, job, total) : best;
}

HOT_TOP_P float PER_ISA(tkp_find_total)(struct job *job, float inverse_temperature,
                                        struct rough_total *total) {
    enum { GUESSED_LINES = 4 };
    float *sample = job->near.groups;
    size_t size = PER_ISA(tkp_take_sample)(&job->row, GUESSED_LINES, sample);
    total->guess = (struct weighing){largest_of(sample, size), inverse_temperature};
    return VEC_LANES > 1 && USUALLY(job->row.dtype == TKP_FLOAT32)
               ? maxima_and_total(TKP_FLOAT32, job, total)
               : total_of_any_row(job, total);
}

/* One line from each of `lines` equal stretches. Its place in the stretch follows the golden ratio.
 */
VEC_INLINE void take_sample(tkp_dtype dtype, const struct row *row, size_t lines, float *sample) {
    struct tiling tiling = tiling_of(row, dtype);
    uint64_t stretch = ((uint64_t)row->tiles * TILE_LINES << 16) / lines;
    for (size_t i = 0; i < lines; i++) {
        uint64_t fraction = (uint16_t)((i + 1) * GOLDEN_STEP);
        const void *logits = line_at(tiling, ((i << 16) + fraction) * stretch >> 32);
        UNROLL(16)
        for (size_t place = 0; place < LINE_SIZE; place += VEC_LANES) {
            vf line = vf_load_logits(logits, dtype, place);
            vf_store(sample + i * LINE_SIZE + place,
                     vf_select(vm_unless_nan(vm_all(), line, line), line, vf_splat(-INFINITY)));
        }
    }
}

OUT_OF_LINE static void sample_any_row(const struct row *row, size_t lines, float *sample) {
    WITH_DTYPE(row->dtype, take_sample, row, lines, sample);
}

HOT_TOP_P size_t PER_ISA(tkp_take_sample)(const struct row *row, size_t lines, float *sample) {
    lines = smaller(lines, row->vocab / LINE_SIZE + 1);
    if (row->dtype == TKP_FLOAT32)
        take_sample(TKP_FLOAT32, row, lines, sample);
    else
        sample_any_row(row, lines, sample);
    return lines * LINE_SIZE;
}

VEC_INLINE size_t count_unmasked(tkp_dtype dtype, const struct row *row) {
    struct tiling tiling = tiling_of(row, dtype);
    vu counts[2] = {vu_zero(), vu_zero()};
    for (size_t tile = 0; tile < row->tiles; tile++) {
        const void *logits = tile_at(tiling, tile);
        UNROLL(16)
        for (size_t v = 0; v < TILE_SIZE / VEC_LANES; v++) {
            vf values = vf_load_logits(logits, dtype, v * VEC_LANES);
            counts[v % 2] = vu_increment(vf_greater(values, vf_splat(-INFINITY)), counts[v % 2]);
        }
    }
    return vu_sum(counts[0] + counts[1]);
}

size_t PER_ISA(tkp_count_unmasked)(const struct row *row) {
    return WITH_DTYPE(row->dtype, count_unmasked, row);
}
