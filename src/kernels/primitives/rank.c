/* Sorts a list into rank order, stably and without branching on the logits.
 *
 * A short list counts, for each token, the tokens above it. A long one takes two radix passes over
 * logits quantised finely enough that few collide, and insertion mends those. If too many do,
 * further passes over the exact keys finish the job, so the worst case is linear. */
#include "kernels/keys.h"
#include "kernels/primitives/counting.h"

#define SHORT_LIST ((size_t)(VEC_LANES > 1 ? 12 * VEC_LANES + 32 : 24))

/* A radix pass moves one word a token: its high digit and id in the top half, its logit below. */
#define ID_BITS 22
#define MOST_HIGH_BITS (32 - ID_BITS)
#define MOST_LOW_BITS 12
#define MOST_BITS (MOST_HIGH_BITS + MOST_LOW_BITS)

static void rank_short(struct tokens *tokens) {
    size_t count = tokens->count;
    float logits[SHORT_LIST + LINE_SIZE];
    uint32_t ids[SHORT_LIST + LINE_SIZE];
    uint32_t above[SHORT_LIST + LINE_SIZE];
    uint8_t equal_before[SHORT_LIST] = {0};
    pad_list(tokens->logits, count, -INFINITY);
    for (size_t i = 0; i < count; i += VEC_LANES) {
        vf own = vf_load(tokens->logits + i);
        vu_store(above + i, count_above(tokens->logits, count, own));
        vf_store(logits + i, own);
        vu_store(ids + i, vu_load(tokens->ids + i));
    }
    for (size_t i = 0; i < count; i++) {
        size_t place = above[i] + equal_before[above[i]]++;
        tokens->logits[place] = logits[i];
        tokens->ids[place] = ids[i];
    }
}

static void counts_to_starts(uint32_t *counts, size_t length) {
    /* Counts stay below 2^24, so float32 adds them exactly. */
    vf before = vf_splat(0);
    for (size_t i = 0; i < length; i += VEC_LANES) {
        vf own = vf_from_bits(vu_load(counts + i) | tkp_float_bits(0x1p23F)) - 0x1p23F;
        vf sums = vf_running_sums(own);
        vu_store(counts + i, vf_bits((sums - own) + before + 0x1p23F) & 0x7FFFFFU);
        before += vf_splat_last(sums);
    }
}

/* Sorts by rising code: the `bits` bits from `shift` up. Few bits take one pass, more take two. */
static void sort_by_codes(struct job *job, uint32_t *restrict codes, unsigned shift,
                          unsigned bits) {
    float *restrict logits = job->tokens.logits;
    uint32_t *restrict ids = job->tokens.ids;
    uint64_t *restrict words = job->scratch[0];
    uint64_t *restrict by_low = job->scratch[1];
    size_t count = job->tokens.count;
    bool one_pass = bits <= MOST_LOW_BITS && (size_t)1 << bits <= 4 * count;
    unsigned high_bits = one_pass ? 0 : (unsigned)smaller(bits / 2, MOST_HIGH_BITS);
    unsigned low_bits = bits - high_bits;
    uint32_t high_starts[1 << MOST_HIGH_BITS];
    uint32_t low_starts[1 << MOST_LOW_BITS];
    size_t high_digits = larger((size_t)1 << high_bits, LINE_SIZE);
    size_t low_digits = larger((size_t)1 << low_bits, LINE_SIZE);
    memset(high_starts, 0, high_digits * sizeof *high_starts);
    memset(low_starts, 0, low_digits * sizeof *low_starts);

    for (size_t i = 0; i < count; i++) {
        uint32_t code = codes[i] >> shift & ((1U << bits) - 1);
        ids[i] |= code >> low_bits << ID_BITS;
        codes[i] = code & ((1U << low_bits) - 1);
    }
    UNROLL(4)
    for (size_t i = 0; i < count; i++) {
        low_starts[codes[i]]++;
        if (!one_pass)
            high_starts[ids[i] >> ID_BITS]++;
    }
    counts_to_starts(low_starts, low_digits);
    UNROLL(4)
    for (size_t i = 0; i < count; i++)
        by_low[low_starts[codes[i]]++] = (uint64_t)ids[i] << 32 | tkp_float_bits(logits[i]);
    if (!one_pass) {
        counts_to_starts(high_starts, high_digits);
        UNROLL(4)
        for (size_t i = 0; i < count; i++)
            words[high_starts[by_low[i] >> (32 + ID_BITS)]++] = by_low[i];
    }
    const uint64_t *sorted = one_pass ? by_low : words;
    for (size_t i = 0; i < count; i++) {
        logits[i] = tkp_bits_float((uint32_t)sorted[i]);
        ids[i] = (uint32_t)(sorted[i] >> 32) & ((1U << ID_BITS) - 1);
    }
}

/* Writes codes that never rise with the logit, and returns the union of their bits. They follow the
 * logarithm of its height over the lowest one, so they are finest where tokens crowd. Far
 * outliers share one code. */
static uint32_t quantise(const struct tokens *tokens, struct extent extent,
                         uint32_t *restrict codes) {
    const float *logits = tokens->logits;
    size_t count = tokens->count;
    float a = fmaxf(logits[count / 8], logits[count / 8 * 5]);
    float b = fmaxf(logits[count / 8 * 3], logits[count / 8 * 7]);
    float knee = 2 * fabsf(fminf(a, b) - extent.lowest); /* twice a typical height */
    float cap = knee > 0 ? 127 * knee : INFINITY;
    uint32_t top = tkp_float_bits(fminf(extent.highest - extent.lowest, cap) + knee);
    uint32_t used = 0;
    for (size_t i = 0; i < count; i++) {
        float height = logits[i] - extent.lowest;
        codes[i] = top - tkp_float_bits((height < cap ? height : cap) + knee);
        used |= codes[i];
    }
    return used;
}

/* Puts every other pair of neighbours in order, from `first` on, without a branch. */
static void order_pairs(struct tokens *tokens, size_t first) {
    float *logits = tokens->logits;
    uint32_t *ids = tokens->ids;
    /* Shifted up, so that a flushed denormal cannot hide it. */
    vm is_right = vf_greater(vf_from_bits((vu_lane_numbers() & 1) << 29), vf_splat(0));
    for (size_t i = first, count = tokens->count; i + VEC_LANES <= count; i += VEC_LANES) {
        vf own = vf_load(logits + i);
        vf other = vf_swap_neighbours(own);
        vf own_ids = vf_from_bits(vu_load(ids + i));
        vm swaps = vf_greater(vf_select(is_right, own, other), vf_select(is_right, other, own));
        vf_store(logits + i, vf_select(swaps, other, own));
        vu_store(ids + i, vf_bits(vf_select(swaps, vf_swap_neighbours(own_ids), own_ids)));
    }
}

/* Insertion sort for a list that is nearly in order. Gives up, stably, if it is not. */
static bool mend_order(struct tokens *tokens) {
    float *logits = tokens->logits;
    uint32_t *ids = tokens->ids;
    size_t moves = 0;
    pad_list(logits, tokens->count, -INFINITY);
    for (size_t first = 1; first < tokens->count; first += VEC_LANES) {
        if (!vm_lanes(vf_greater(vf_load(logits + first), vf_load(logits + first - 1))))
            continue;
        for (size_t i = first; i < first + VEC_LANES; i++) {
            float logit = logits[i];
            if (logit <= logits[i - 1])
                continue;
            uint32_t id = ids[i];
            size_t place = i;
            for (; place > 0 && logits[place - 1] < logit; place--) {
                logits[place] = logits[place - 1];
                ids[place] = ids[place - 1];
            }
            logits[place] = logit;
            ids[place] = id;
            moves += i - place;
        }
        if (moves > tokens->count)
            return false;
    }
    return true;
}

static bool rank_by_quantised(struct job *job, struct extent extent, uint32_t *codes) {
    uint32_t used = quantise(&job->tokens, extent, codes);
    if (used) {
        /* 256 codes a token make collisions rare. 16-bit logits leave the low bits unused. */
        size_t wanted = smaller(bit_length((uint32_t)job->tokens.count) + 8, MOST_BITS);
        unsigned bits = (unsigned)smaller(wanted, bit_length(used >> __builtin_ctz(used)));
        sort_by_codes(job, codes, bit_length(used) - bits, bits);
    }
    /* In a list this long collisions are common, and each would cost insertion a wrong guess. */
    if (VEC_LANES > 1 && job->tokens.count > (size_t)1 << (MOST_BITS - 7)) {
        for (size_t pass = 0; pass < 3; pass++)
            order_pairs(&job->tokens, pass % 2);
    }
    return mend_order(&job->tokens);
}

static void rank_by_key_bits(struct job *job, uint32_t *codes, unsigned shift, unsigned bits) {
    for (size_t i = 0; i < job->tokens.count; i++)
        codes[i] = ~key_of(job->tokens.logits[i]);
    sort_by_codes(job, codes, shift, bits);
}

static void rank_long(struct job *job) {
    uint32_t *codes = (uint32_t *)job->tokens.weights;
    struct extent extent = PER_ISA(tkp_extent)(&job->tokens);
    if (extent.lowest == extent.highest)
        return;
    bool has_codes_to_spare = job->tokens.count <= ((size_t)1 << MOST_BITS) / 12;
    if (has_codes_to_spare && rank_by_quantised(job, extent, codes))
        return;
    rank_by_key_bits(job, codes, 0, 32 - MOST_BITS);
    rank_by_key_bits(job, codes, 32 - MOST_BITS, MOST_BITS);
}

void PER_ISA(tkp_rank)(struct job *job) {
    if (job->tokens.count <= SHORT_LIST)
        rank_short(&job->tokens);
    else
        rank_long(job);
    job->tokens.ranked = true;
    job->tokens.weighing.inverse_temperature = 0;
}
