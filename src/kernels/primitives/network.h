/* Batcher's bitonic network, for 32-bit keys. Its steps do not depend on the keys.
 *
 * A block is 16 vectors, which mostly stay in registers. Its keys are in order down the first lane,
 * then down the second, and so on, so that the commonest steps compare whole vectors and move no
 * lane. Every step puts the smaller key first, so missing blocks act as if full of the largest key.
 */
#ifndef TKP_NETWORK_H
#define TKP_NETWORK_H

#include "kernels/primitives/primitives.h"

#define BLOCK_VECTORS ((size_t)16)
#define BLOCK_KEYS (BLOCK_VECTORS * VEC_LANES)

static inline size_t whole_blocks(size_t keys) {
    return (keys + BLOCK_KEYS - 1) / BLOCK_KEYS * BLOCK_KEYS;
}

/* Orders each vector with the one whose number differs from its own in `bits`. */
VEC_INLINE void order_vectors(vu *block, size_t bits) {
    UNROLL(16)
    for (size_t i = 0; i < BLOCK_VECTORS; i++) {
        if (i < (i ^ bits)) {
            vu first = block[i];
            block[i] = vu_min(first, block[i ^ bits]);
            block[i ^ bits] = vu_max(first, block[i ^ bits]);
        }
    }
}

/* The same for lanes, of the same vector or else of its mirror image in the block. */
VEC_INLINE void order_lanes(vu *block, uint32_t bits, bool mirrored) {
    vu partners = vu_lane_numbers() ^ bits;
    vm is_later = vf_greater(vf_of_integers(vu_lane_numbers()), vf_of_integers(partners));
    UNROLL(16)
    for (size_t i = 0; i < BLOCK_VECTORS / 2; i++) {
        vu top = block[i];
        vu bottom = block[BLOCK_VECTORS - 1 - i];
        block[i] = vu_max_or_min(is_later, top, vu_permute(mirrored ? bottom : top, partners));
        block[BLOCK_VECTORS - 1 - i] =
            vu_max_or_min(is_later, bottom, vu_permute(mirrored ? top : bottom, partners));
    }
}

/* Sorts each bitonic run of `lanes` lanes, `vectors` deep. */
VEC_INLINE void finish_merge(vu *block, uint32_t lanes, size_t vectors) {
    UNROLL(1)
    for (uint32_t apart = lanes / 2; apart > 0; apart /= 2)
        order_lanes(block, apart, false);
    UNROLL(4)
    for (int bit = __builtin_ctzll(vectors) - 1; bit >= 0; bit--)
        order_vectors(block, (size_t)1 << bit);
}

VEC_INLINE void copy_block(vu *to, const vu *from) {
    UNROLL(16)
    for (size_t i = 0; i < BLOCK_VECTORS; i++)
        to[i] = from[i];
}

VEC_INLINE void sort_block(vu *keys) {
    vu block[BLOCK_VECTORS];
    copy_block(block, keys);
    UNROLL(4)
    for (int bit = 0; bit < __builtin_ctzll(BLOCK_VECTORS); bit++) {
        order_vectors(block, ((size_t)2 << bit) - 1);
        finish_merge(block, 1, (size_t)1 << bit);
    }
    UNROLL(1)
    for (uint32_t lanes = 1; lanes < VEC_LANES; lanes *= 2) {
        order_lanes(block, 2 * lanes - 1, true);
        finish_merge(block, lanes, BLOCK_VECTORS);
    }
    copy_block(keys, block);
}

/* Orders each key with the one at its place, or its mirror image, in the block whose number differs
 * in `bits`. */
VEC_INLINE void order_blocks(vu *keys, size_t blocks, size_t bits, bool mirrored) {
    vu backwards = vu_lane_numbers() ^ (VEC_LANES - 1);
    for (size_t later = 0; later < blocks; later++) {
        if (later < (later ^ bits))
            continue;
        UNROLL(16)
        for (size_t i = 0; i < BLOCK_VECTORS; i++) {
            vu *low = keys + (later ^ bits) * BLOCK_VECTORS + i;
            vu *high = keys + later * BLOCK_VECTORS + (mirrored ? BLOCK_VECTORS - 1 - i : i);
            vu a = *low;
            vu b = mirrored ? vu_permute(*high, backwards) : *high;
            *low = vu_min(a, b);
            *high = mirrored ? vu_permute(vu_max(a, b), backwards) : vu_max(a, b);
        }
    }
}

/* Sorts each block, then merges runs of 1, 2, 4 ... blocks. */
VEC_INLINE void sort_blocks(vu *keys, size_t blocks) {
    for (size_t i = 0; i < blocks; i++)
        sort_block(keys + i * BLOCK_VECTORS);
    for (size_t sorted = 1; sorted < blocks; sorted *= 2) {
        /* A last run with no other to merge with is left as it is. */
        size_t merged = blocks % (2 * sorted) > sorted ? blocks : blocks - blocks % (2 * sorted);
        order_blocks(keys, merged, 2 * sorted - 1, true);
        for (size_t apart = sorted / 2; apart > 0; apart /= 2)
            order_blocks(keys, merged, apart, false);
        for (size_t i = 0; i < merged; i++) {
            vu block[BLOCK_VECTORS];
            copy_block(block, keys + i * BLOCK_VECTORS);
            finish_merge(block, VEC_LANES, BLOCK_VECTORS);
            copy_block(keys + i * BLOCK_VECTORS, block);
        }
    }
}

#endif
