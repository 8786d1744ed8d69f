/* Philox4x32-10, from "Parallel random numbers: as easy as 1, 2, 3" (Salmon et al., 2011), with
 * the seed as its key and the step as the first half of its counter. */
#include "kernels/hot.h"

enum { PHILOX_ROUNDS = 10 };
static const uint64_t multipliers[2] = {0xD2511F53, 0xCD9E8D57};
static const uint32_t key_increments[2] = {0x9E3779B9, 0xBB67AE85};

HOT double tkp_uniform(uint64_t seed, uint64_t step) {
    uint32_t key[2] = {(uint32_t)seed, (uint32_t)(seed >> 32)};
    uint32_t words[4] = {(uint32_t)step, (uint32_t)(step >> 32), 0, 0};
#pragma GCC unroll 1
    for (int round = 0; round < PHILOX_ROUNDS; round++) {
        uint64_t first = multipliers[0] * words[0];
        uint64_t second = multipliers[1] * words[2];
        words[0] = (uint32_t)(second >> 32) ^ words[1] ^ key[0];
        words[1] = (uint32_t)second;
        words[2] = (uint32_t)(first >> 32) ^ words[3] ^ key[1];
        words[3] = (uint32_t)first;
        key[0] += key_increments[0];
        key[1] += key_increments[1];
    }
    /* The leading 53 bits fill a double. */
    return (double)(((uint64_t)words[0] << 32 | words[1]) >> 11) * immediate_double(0x1p-53);
}
