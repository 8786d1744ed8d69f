/* Sorts a list into rank order, stably and without branching on the logits.
 *
 * A short list counts, for each token, the tokens above it. A longer one is sorted by codes: logits
 * quantised finely enough that few collide. A sorting network does that, or radix passes where the
 * list is too long for it, or one such pass and then the network. Insertion mends the collisions.
 * If there are too many, radix passes over the exact keys finish the job, so the worst case is
 * linear. */
#include "kernels/keys.h"
#include "kernels/primitives/counting.h"
#include "kernels/primitives/network.h"

/* Past this, the network's further steps cost more than a radix pass. */
#define NETWORK_LIST (VEC_LANES * BLOCK_KEYS)

/* The most that the network is ever given, which keeps the whole sort linear. */
#define LARGEST_GROUP ((size_t)8192)

/* With this many buckets for each block, a group of whole buckets nearly fills one. */
#define BUCKETS_A_BLOCK 16

#define MOST_DIGIT_BITS 12

/* Two passes sort this many bits of a code. In a list longer than this, too many then collide. */
#define TWO_PASS_BITS 22
#define TWO_PASS_LIST (((size_t)1 << TWO_PASS_BITS) / 12)

#define WORDS_A_LINE (CACHE_LINE / sizeof(uint64_t))

VEC_INLINE void rank_short(struct tokens *tokens) {
    size_t count = tokens->count;
    float logits[SHORT_LIST + 2 * LINE_SIZE];
    uint32_t ids[SHORT_LIST + LINE_SIZE];
    uint32_t ranks[SHORT_LIST + LINE_SIZE];
    /* vf_loaded_once() keeps either copy from becoming a call of memcpy, which is in no cache. */
    UNROLL(1)
    for (size_t i = 0; i < count; i += VEC_LANES) {
        vf_store(logits + i, vf_load(tokens->logits + i));
        vu_store(ids + i, vf_bits(vf_loaded_once(vf_from_bits(vu_load(tokens->ids + i)))));
    }
    rank_by_counting(logits, count, ranks, tokens->logits);
    for (size_t i = 0; i < count; i++)
        tokens->ids[ranks[i]] = ids[i];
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

/* A token travels as one word, with its id above its logit. */
static uint64_t word_of(float logit, uint32_t id) {
    return (uint64_t)id << 32 | tkp_float_bits(logit);
}

static float logit_of_word(uint64_t word) { return tkp_bits_float((uint32_t)word); }

/* Goes on to a whole line. */
static void unpack_words(const uint64_t *restrict words, size_t count, float *restrict logits,
                         uint32_t *restrict ids) {
    for (size_t first = 0; first < count; first += LINE_SIZE) {
        UNROLL(1)
        for (size_t i = first; i < first + LINE_SIZE; i++) {
            logits[i] = logit_of_word(words[i]);
            ids[i] = (uint32_t)(words[i] >> 32);
        }
    }
}

/* Codes never rise with the logit. They follow the logarithm of its height over the lowest one, so
 * they are finest where tokens crowd. Far outliers share the code 0. */
struct quantiser {
    float lowest, knee, cap;
    uint32_t top;
};

static uint32_t code_of(struct quantiser quantiser, float logit) {
    return quantiser.top -
           tkp_float_bits(at_most(logit - quantiser.lowest, quantiser.cap) + quantiser.knee);
}

static struct quantiser quantiser_for(const struct tokens *tokens, struct extent extent) {
    const float *logits = tokens->logits;
    size_t eighth = tokens->count / 8;
    float a = (float)at_least(logits[eighth], logits[5 * eighth]);
    float b = (float)at_least(logits[3 * eighth], logits[7 * eighth]);
    float knee = 2 * fabsf(at_most(a, b) - extent.lowest); /* twice a typical height */
    float cap = knee > 0 ? 127 * knee : INFINITY;
    return (struct quantiser){extent.lowest, knee, cap,
                              tkp_float_bits(at_most(extent.highest - extent.lowest, cap) + knee)};
}

/* Even steps, for logits that lie close together between these two. */
static struct quantiser quantiser_between(float low, float high) {
    return (struct quantiser){low, high - low, high - low, tkp_float_bits(2 * (high - low))};
}

/* `bits` bits of a code or of an exact key, from `shift` up. */
struct digit {
    const struct quantiser *quantiser; /* NULL for the key */
    unsigned shift, bits;
};

static uint32_t digit_of(struct digit digit, float logit) {
    uint32_t whole = digit.quantiser ? code_of(*digit.quantiser, logit) : ~key_of(logit);
    return whole >> digit.shift & ((1U << digit.bits) - 1);
}

/* Writes the list to scratch[1] as words, in rising order of the digit, and where the bucket of
 * each digit ends. */
static void radix_pass(const struct job *job, struct digit digit, uint32_t *restrict ends) {
    const float *restrict logits = job->tokens.logits;
    const uint32_t *restrict ids = job->tokens.ids;
    uint16_t *restrict digits = job->scratch[0];
    uint64_t *restrict words = job->scratch[1];
    size_t count = job->tokens.count;
    size_t buckets = larger((size_t)1 << digit.bits, LINE_SIZE);
    memset(ends, 0, buckets * sizeof *ends);
    for (size_t i = 0; i < count; i++)
        digits[i] = (uint16_t)digit_of(digit, logits[i]);
    /* Scattered stores would each wait for their line, so those are fetched meanwhile. */
    size_t done = 0;
    for (; count - done >= WORDS_A_LINE; done += WORDS_A_LINE) {
        __builtin_prefetch(words + done, 1, 2);
        UNROLL(8)
        for (size_t i = 0; i < WORDS_A_LINE; i++)
            ends[digits[done + i]]++;
    }
    for (; done < count; done++)
        ends[digits[done]]++;
    counts_to_starts(ends, buckets);
    UNROLL(8)
    for (size_t i = 0; i < count; i++)
        words[ends[digits[i]]++] = word_of(logits[i], ids[i]);
}

/* Sorts by `bits` bits from `shift` up, in as few passes as can hold them. */
static void sort_by_digits(struct job *job, const struct quantiser *quantiser, unsigned shift,
                           unsigned bits) {
    for (unsigned passes = (bits + MOST_DIGIT_BITS - 1) / MOST_DIGIT_BITS; passes > 0; passes--) {
        struct digit digit = {quantiser, shift, bits / passes};
        uint32_t ends[1 << MOST_DIGIT_BITS];
        radix_pass(job, digit, ends);
        unpack_words(job->scratch[1], job->tokens.count, job->tokens.logits, job->tokens.ids);
        shift += digit.bits;
        bits -= digit.bits;
    }
}

static void sort_by_keys(struct job *job) { sort_by_digits(job, NULL, 0, 32); }

/* Writes `count` words of scratch[1] to their part of the list in order of code, and up to a block
 * of other tokens after it. A key is as much of the code as fits above the token's place, so equal
 * codes keep their order. */
OUT_OF_LINE static void sort_group(struct job *job, struct quantiser quantiser, size_t first,
                                   uint32_t count) {
    const uint64_t *restrict words = (const uint64_t *)job->scratch[1] + first;
    uint32_t *restrict keys = (uint32_t *)job->tokens.weights;
    uint32_t padded = (uint32_t)whole_blocks(count);
    unsigned place_bits = bit_length(padded - 1);
    unsigned code_bits = bit_length(code_of(quantiser, quantiser.lowest));
    unsigned dropped = (unsigned)larger(code_bits + place_bits, 32) - 32;
    for (uint32_t i = 0; i < padded; i++) {
        uint32_t code = code_of(quantiser, logit_of_word(words[i])) >> dropped;
        uint32_t past_the_end = 0U - ((count - 1 - i) >> 31);
        keys[i] = (code | past_the_end) << place_bits | i;
    }
    sort_blocks((vu *)keys, padded / BLOCK_KEYS);
    /* Volatile, or the compiler would build vectors of these one lane at a time, which is slower.
     */
    volatile uint64_t *sorted = job->scratch[0];
    uint32_t places = (1U << place_bits) - 1;
    for (const uint32_t *block = keys; block < keys + padded; block += BLOCK_KEYS) {
        UNROLL(1)
        for (size_t lane = 0; lane < VEC_LANES; lane++) {
            UNROLL(16)
            for (size_t i = 0; i < BLOCK_VECTORS; i++)
                *sorted++ = words[block[i * VEC_LANES + lane] & places];
        }
    }
    unpack_words(job->scratch[0], padded, job->tokens.logits + first, job->tokens.ids + first);
}

/* Splits the list into buckets, and sorts them in groups: as many at a time as fit in a block.
 * The list ends with the group that holds its k-th token. */
static void sort_in_groups(struct job *job, struct quantiser quantiser, unsigned code_bits,
                           size_t k) {
    const uint64_t *words = job->scratch[1];
    struct tokens list = job->tokens;
    unsigned bits = (unsigned)smaller(
        bit_length((uint32_t)(list.count * BUCKETS_A_BLOCK / BLOCK_KEYS)), MOST_DIGIT_BITS);
    struct digit digit = {&quantiser, code_bits - bits, bits};
    uint32_t ends[1 << MOST_DIGIT_BITS];
    radix_pass(job, digit, ends);
    size_t end = 0;
    for (size_t first = 0; first < smaller(k, list.count); first = end) {
        size_t first_end = ends[digit_of(digit, logit_of_word(words[first]))];
        size_t full = first + whole_blocks(first_end - first);
        end =
            full < list.count ? ends[digit_of(digit, logit_of_word(words[full])) - 1] : list.count;
        /* The tokens on either side of a group bound its logits, which gives it finer codes. */
        float low = end < list.count ? logit_of_word(words[end]) : quantiser.lowest;
        struct quantiser own =
            first > 0 ? quantiser_between(low, logit_of_word(words[first - 1])) : quantiser;
        if (end - first <= LARGEST_GROUP)
            sort_group(job, own, first, (uint32_t)(end - first));
        else /* usually ties, which are in order already */
            unpack_words(words + first, end - first, list.logits + first, list.ids + first);
    }
    job->tokens.count = end;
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

static void sort_by_codes(struct job *job, struct extent extent, size_t k) {
    const struct tokens *tokens = &job->tokens;
    size_t count = tokens->count;
    struct quantiser quantiser = quantiser_for(tokens, extent);
    if (VEC_LANES > 1 && count <= NETWORK_LIST) {
        uint64_t *restrict words = job->scratch[1];
        for (size_t i = 0; i < count; i++)
            words[i] = word_of(tokens->logits[i], tokens->ids[i]);
        sort_group(job, quantiser, 0, (uint32_t)count);
        return;
    }
    /* 16-bit logits leave the codes' low bits unused, as the first few show. One radix pass may
     * then be enough. */
    uint32_t used = code_of(quantiser, extent.lowest);
    for (size_t i = 0; i < smaller(count, TILE_SIZE); i++)
        used |= code_of(quantiser, tokens->logits[i]);
    unsigned length = bit_length(used);
    unsigned in_use = length - (unsigned)__builtin_ctz(used | 1U << (length - 1));
    /* Only the widest vectors sort a group faster than a second radix pass does. */
    if (VEC_LANES == 16 && in_use > MOST_DIGIT_BITS) {
        sort_in_groups(job, quantiser, length, k);
    } else if (count <= TWO_PASS_LIST || in_use <= MOST_DIGIT_BITS) {
        /* 256 codes a token make collisions rare. */
        size_t wanted = smaller(bit_length((uint32_t)count) + 8, TWO_PASS_BITS);
        unsigned bits = (unsigned)smaller(in_use, wanted);
        sort_by_digits(job, &quantiser, length - bits, bits);
        /* In a list this long collisions are common, and each would cost insertion a wrong guess.
         */
        if (VEC_LANES > 1 && in_use > bits && count > (size_t)1 << (TWO_PASS_BITS - 7)) {
            for (size_t pass = 0; pass < 3; pass++)
                order_pairs(&job->tokens, pass % 2);
        }
    } else {
        sort_by_keys(job);
    }
}

OUT_OF_LINE static void rank_long(struct job *job, size_t k) {
    struct extent extent = PER_ISA(tkp_extent)(&job->tokens);
    if (extent.lowest == extent.highest)
        return;
    sort_by_codes(job, extent, k);
    if (!mend_order(&job->tokens))
        sort_by_keys(job);
}

HOT_RANK void PER_ISA(tkp_rank_first)(struct job *job, size_t k) {
    if (USUALLY(job->tokens.count <= SHORT_LIST))
        rank_short(&job->tokens);
    else
        rank_long(job, k);
    job->tokens.ranked = true;
    job->tokens.weighing.inverse_temperature = 0;
}

void PER_ISA(tkp_rank)(struct job *job) { PER_ISA(tkp_rank_first)(job, job->tokens.count); }
