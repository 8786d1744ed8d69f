/* The members of struct primitives, as this instruction set's build defines them. */
#ifndef TKP_PRIMITIVES_H
#define TKP_PRIMITIVES_H

#include "kernels/kernel.h"
#include "kernels/vec/vec.h"

/* tkp_row_open(), in this instruction set's vectors. */
void PER_ISA(tkp_open_row)(struct row *row, const void *logits, tkp_dtype dtype, size_t vocab);

/* Makes the job's row an EDITED one, which can be read once it has its patches, unless the edits
 * prove to change nothing. */
void PER_ISA(tkp_edit_row)(struct job *job, const tkp_params *params);

/* Works out the patches of the tokens that may reach `floor`, before or after their edits: all of
 * them for -inf. Uses the list and scratch[0]. */
void PER_ISA(tkp_patch_above)(struct job *job, float floor);

/* Lists the tokens that reach `floor` after their edits, and makes no patches. It needs the maxima
 * of the caller's logits, and penalties that only lower. False if collect_few() is, or if an
 * edit gives a NaN. */
bool PER_ISA(tkp_edit_few)(struct job *job, float floor);

/* Makes the same patches to records, in place. The job fits `vocab`, which is above every id that
 * `params` lists. */
void PER_ISA(tkp_patch_records)(struct job *job, const tkp_params *params, struct records records,
                                size_t vocab);

/* Returns the row's largest logit, or NaN if it holds one, and stores each tile's in job->maxima.
 * It also deals the logits into `group_count` disjoint groups, neighbours into different ones, and
 * stores their maxima in `groups`. The count is LINE_SIZE times a number from 1 to that of the
 * tiles. */
float PER_ISA(tkp_find_maxima)(struct job *job, float *groups, size_t group_count);

/* The same for the caller's logits, whatever their edits. */
float PER_ISA(tkp_stored_maxima)(struct job *job, float *groups, size_t group_count);

/* find_maxima() without groups, which adds up rough weights in the same pass. */
float PER_ISA(tkp_find_total)(struct job *job, float inverse_temperature,
                              struct rough_total *total);

/* All that a top-k slot must do, for a short row. */
tkp_status PER_ISA(tkp_short_top_k)(struct job *job, size_t k);

/* The softmax of a short row without edits. Returns the row's status, and leaves `out` alone if it
 * is bad. */
tkp_status PER_ISA(tkp_short_softmax)(const struct row *row, float *out);

/* Copies up to `lines` lines, spread over the row, as float32 with NaN as -inf. Returns how many
 * logits that is. */
size_t PER_ISA(tkp_take_sample)(const struct row *row, size_t lines, float *sample);

/* Lists the tokens that reach `floor` (>= LOWEST_LOGIT), in id order. With `maxima`, which also
 * vouch that the row has no NaN, it skips the tiles that have none. Where far more than `enough`
 * reach the floor, it lists only as much as a top-k slot must for that k. Uses scratch[0]. */
tkp_status PER_ISA(tkp_collect)(struct job *job, const float *maxima, float floor, size_t enough);

/* The same for the caller's logits, whatever their edits, with the job's maxima. The list is in the
 * near arrays, so it must never grow. False if the tokens are too many. */
bool PER_ISA(tkp_collect_few)(struct job *job, float floor);

/* A value that at least k of `values` reach: the k-th largest, or one that at most k + slack reach.
 * LOWEST_LOGIT if fewer than k are above -inf. Pads past `count`. Uses scratch[0]. */
float PER_ISA(tkp_floor_of_best)(struct job *job, float *values, size_t count, size_t k,
                                 size_t slack);

/* The cut after the best k tokens, 1 <= k <= count. Uses scratch[0]. */
struct cut PER_ISA(tkp_cut_by_count)(struct job *job, size_t k);

/* The cut after the shortest prefix of a weighed list that reaches `mass`, from 1 to the list's
 * own. Uses scratch[0]. */
struct cut PER_ISA(tkp_cut_by_mass)(struct job *job, uint64_t mass);

/* The cut after the last token that reaches `floor`. */
struct cut PER_ISA(tkp_cut_by_logit)(struct tokens *tokens, float floor);

struct extent PER_ISA(tkp_extent)(struct tokens *tokens);

/* Drops what lies beyond the cut, keeping the order. The weights outlive only a cut by mass. */
void PER_ISA(tkp_trim)(struct tokens *tokens, struct cut cut, tkp_ties ties);

/* Sorts by falling logit, leaving equal ones in their order. Drops the weights; uses both
 * scratches. */
void PER_ISA(tkp_rank)(struct job *job);

/* The same, except that it may drop tokens after the k-th. */
void PER_ISA(tkp_rank_first)(struct job *job, size_t k);

/* Fills in the list's weights and mass, unless it has them at this temperature. */
void PER_ISA(tkp_weigh)(struct tokens *tokens, struct weighing weighing);

/* Brackets the mass below `ceiling` in `count` tiles from `first` on; all of it if that is +inf. */
struct bracket PER_ISA(tkp_mass_in_tiles)(const struct row *row, size_t first, size_t count,
                                          struct weighing weighing, float ceiling,
                                          enum precision precision);

/* Brackets the mass of the tokens that are not in the list, as PRECISION_ROUGH would. False if the
 * total's guess was too far from the row's `best` logit. */
bool PER_ISA(tkp_unlisted_mass)(struct job *job, const struct rough_total *total, float best,
                                struct bracket *mass);

/* Draws from what `filters` keep of a list. False where only exact mass can tell, and for any list
 * that is long or ranked. Leaves the list as it is. Uses the near groups. */
bool PER_ISA(tkp_draw_from_few)(struct job *job, const struct filters *filters, struct draw *draw);

/* The place of the token drawn from a weighed list in id order, within a cut that knows its mass.
 * Ties at the cut go to the lower ids. */
size_t PER_ISA(tkp_draw_from_list)(const struct tokens *tokens, struct cut cut, double uniform);

/* Whether that token would still be drawn if the cut took in other tokens, wherever they stand,
 * with up to `more` mass. */
bool PER_ISA(tkp_draw_holds)(const struct tokens *tokens, struct cut cut, double uniform,
                             uint64_t more);

/* The id drawn from the whole row. Unless `total` is NULL, the same pass gives total_weight(). Uses
 * both scratches. */
size_t PER_ISA(tkp_draw_from_row)(struct job *job, struct weighing weighing, double uniform,
                                  double *total);

size_t PER_ISA(tkp_count_unmasked)(const struct row *row);

/* The softmax's denominator. The bits are the same on every instruction set, at any alignment and
 * in any order of the logits. `blocks`, which may be NULL, is for draw_from_row(). */
double PER_ISA(tkp_total_weight)(const struct row *row, struct weighing weighing,
                                 struct bracket *blocks);

/* Writes the weights of a row without edits, divided by `total`, or by their sum if that is 0. */
void PER_ISA(tkp_softmax)(const struct row *row, struct weighing weighing, double total,
                          float *out);

void PER_ISA(tkp_cumsum)(const void *values, tkp_dtype dtype, size_t count, float *out);

/* Writes the row with -inf for every token that is not listed. `out` may be the row itself. Uses
 * scratch[0]. */
void PER_ISA(tkp_mask_row)(const struct job *job, void *out);

/* Writes the whole row, with its edits. `out` may be the row itself. */
void PER_ISA(tkp_write_row)(const struct row *row, void *out);

/* Copies floats that lie `stride` floats apart. */
void PER_ISA(tkp_unpack_records)(const float *first, size_t stride, size_t count, float *row);

/* Stores the largest of such floats in each of the LINE_SIZE columns of each tile. It reads all
 * that lies between them too, and up to the next one after the last tile. False if any of that
 * looks like a NaN. */
bool PER_ISA(tkp_record_maxima)(const float *first, size_t stride, size_t tiles, float *maxima);

/* A loop that compresses loads this many vectors before it stores any. The address of each store
 * depends on the load before it, and processors often hold a load back until every earlier store's
 * address is known, which would run the iterations one after another. */
#define BATCH_VECTORS ((size_t)8)
#define BATCH_SIZE (BATCH_VECTORS * VEC_LANES)

/* The golden ratio's fraction, in 16 bits. No period in a row lines up with its multiples. */
#define GOLDEN_STEP 40503

VEC_INLINE void load_batch(const float *from, vf *batch) {
    UNROLL(16)
    for (size_t i = 0; i < BATCH_VECTORS; i++)
        batch[i] = vf_load(from + i * VEC_LANES);
}

/* Appends the lanes that reach `floor` or are NaN, and returns the new count. */
VEC_INLINE size_t append_hits(vf values, vu ids, vf floor, struct tokens to) {
    unsigned hits = vm_lanes(vf_not_less(values, floor));
    vf_compress(to.logits + to.count, hits, values);
    vu_compress(to.ids + to.count, hits, ids);
    return to.count + vec_count(hits);
}

/* Lets loops over a list run on to `vectors` whole vectors. */
VEC_INLINE void pad_vectors(float *values, size_t count, float padding, size_t vectors) {
    UNROLL(16)
    for (size_t i = 0; i < vectors; i++)
        vf_store(values + count + i * VEC_LANES, vf_splat(padding));
}

/* Enough for a loop that takes two vectors at a time, or four entries. */
VEC_INLINE void pad_list(float *values, size_t count, float padding) {
    pad_vectors(values, count, padding, VEC_LANES > 1 ? 2 : 4);
}

#endif
