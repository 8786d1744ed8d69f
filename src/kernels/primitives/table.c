#include "kernels/lanes.h"
#include "kernels/primitives/counting.h"

DECLARE_SECTION(hot);
DECLARE_SECTION(hot_cuts);
DECLARE_SECTION(hot_edits);
DECLARE_SECTION(hot_patches);
DECLARE_SECTION(hot_rank);
DECLARE_SECTION(hot_top_p);

const struct primitives PER_ISA(tkp_primitives) = {
    .code = {.first = SECTION_RANGE(hot),
             .tables = {(const char *)tkp_lane_orders,
                        (const char *)(tkp_lane_orders + (VEC_LANES == 8 ? 256 : 0))},
             .edits = SECTION_RANGE(hot_edits),
             .top_p = SECTION_RANGE(hot_top_p),
             .rank = SECTION_RANGE(hot_rank),
             .patches = SECTION_RANGE(hot_patches),
             .cuts = SECTION_RANGE(hot_cuts),
             .exp = (void (*)(void))VEC_EXP},
    .most_k_of_few = FEW_LISTED * 3 / 4,
    .open_row = PER_ISA(tkp_open_row),
    .edit_row = PER_ISA(tkp_edit_row),
    .patch_above = PER_ISA(tkp_patch_above),
    .edit_few = PER_ISA(tkp_edit_few),
    .patch_records = PER_ISA(tkp_patch_records),
    .find_maxima = PER_ISA(tkp_find_maxima),
    .stored_maxima = PER_ISA(tkp_stored_maxima),
    .find_total = PER_ISA(tkp_find_total),
    .short_top_k = PER_ISA(tkp_short_top_k),
    .short_softmax = PER_ISA(tkp_short_softmax),
    .take_sample = PER_ISA(tkp_take_sample),
    .collect = PER_ISA(tkp_collect),
    .collect_few = PER_ISA(tkp_collect_few),
    .floor_of_best = PER_ISA(tkp_floor_of_best),
    .cut_by_count = PER_ISA(tkp_cut_by_count),
    .cut_by_mass = PER_ISA(tkp_cut_by_mass),
    .cut_by_logit = PER_ISA(tkp_cut_by_logit),
    .extent = PER_ISA(tkp_extent),
    .trim = PER_ISA(tkp_trim),
    .rank = PER_ISA(tkp_rank),
    .rank_first = PER_ISA(tkp_rank_first),
    .weigh = PER_ISA(tkp_weigh),
    .mass_in_tiles = PER_ISA(tkp_mass_in_tiles),
    .unlisted_mass = PER_ISA(tkp_unlisted_mass),
    .draw_from_few = PER_ISA(tkp_draw_from_few),
    .draw_from_list = PER_ISA(tkp_draw_from_list),
    .draw_holds = PER_ISA(tkp_draw_holds),
    .draw_from_row = PER_ISA(tkp_draw_from_row),
    .count_unmasked = PER_ISA(tkp_count_unmasked),
    .total_weight = PER_ISA(tkp_total_weight),
    .softmax = PER_ISA(tkp_softmax),
    .cumsum = PER_ISA(tkp_cumsum),
    .mask_row = PER_ISA(tkp_mask_row),
    .write_row = PER_ISA(tkp_write_row),
    .unpack_records = PER_ISA(tkp_unpack_records),
    .record_maxima = PER_ISA(tkp_record_maxima),
};
