#include "kernels/primitives/primitives.h"

const struct primitives PER_ISA(tkp_primitives) = {
    .find_maxima = PER_ISA(tkp_find_maxima),
    .take_sample = PER_ISA(tkp_take_sample),
    .collect = PER_ISA(tkp_collect),
    .floor_of_best = PER_ISA(tkp_floor_of_best),
    .cut_by_count = PER_ISA(tkp_cut_by_count),
    .cut_by_mass = PER_ISA(tkp_cut_by_mass),
    .cut_by_logit = PER_ISA(tkp_cut_by_logit),
    .extent = PER_ISA(tkp_extent),
    .trim = PER_ISA(tkp_trim),
    .rank = PER_ISA(tkp_rank),
    .weigh = PER_ISA(tkp_weigh),
    .mass_below = PER_ISA(tkp_mass_below),
    .mass_in_tiles = PER_ISA(tkp_mass_in_tiles),
    .draw_from_list = PER_ISA(tkp_draw_from_list),
    .draw_from_row = PER_ISA(tkp_draw_from_row),
    .softmax = PER_ISA(tkp_softmax),
    .cumsum = PER_ISA(tkp_cumsum),
    .mask_row = PER_ISA(tkp_mask_row),
    .unpack_records = PER_ISA(tkp_unpack_records),
    .record_maxima = PER_ISA(tkp_record_maxima),
};
