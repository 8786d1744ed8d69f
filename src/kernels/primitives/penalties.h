/* The arithmetic of a bias and of the three penalties. */
#ifndef TKP_PENALTIES_H
#define TKP_PENALTIES_H

#include "kernels/primitives/primitives.h"

/* For one logit or a vector of them. A bias of -inf bans even +inf and NaN. */
#define WITH_BIAS(logits, bias, minus_infinity)                                                    \
    ((bias) == immediate_float(-INFINITY) ? (minus_infinity) : (logits) + (bias))

/* A token's tally is its count in the history. This flag says that the repetition penalty reaches
 * it even at a count of 0. */
#define PENALISED 0x40000000U

/* Changes the listed logits in place, and returns whether a new logit is NaN. */
VEC_INLINE bool take_penalties(float *listed, uint32_t *their_tallies, size_t count,
                               const tkp_params *params) {
    float repetition = (float)params->repetition_penalty;
    float frequency = counts_matter(params) ? (float)params->frequency_penalty : 0;
    float presence = counts_matter(params) ? (float)params->presence_penalty : 0;
    vm numbers = vm_all();
    vf_store(listed + count, vf_splat(0));
    vu_store(their_tallies + count, vu_zero());
    UNROLL(1)
    for (size_t i = 0; i < count; i += VEC_LANES) {
        vu tallies = vu_load(their_tallies + i);
        vf counts = vf_of_integers(tallies & ~PENALISED);
        vf logits = vf_load(listed + i);
        vf scaled =
            vf_select(vf_greater(logits, vf_splat(0)), logits / repetition, logits * repetition);
        scaled -= vf_or_zero(vf_greater(counts, vf_splat(0)), counts * frequency + presence);
        logits = vf_select(vf_greater(vf_of_integers(tallies), vf_splat(0)), scaled, logits);
        /* The sign of the NaN that inf - inf gives depends on the processor. */
        vm is_number = vm_unless_nan(vm_all(), logits, logits);
        vf_store(listed + i, vf_select(is_number, logits, vf_splat(NAN)));
        numbers = vm_and(numbers, is_number);
    }
    return vm_lanes(numbers) != ALL_LANES;
}

#endif
