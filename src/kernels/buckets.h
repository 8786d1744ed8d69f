/* The steps of llama.cpp's bucket sort that do not depend on what is being sorted. The bucket128
 * kernel and the harness's llama_bucket contender both use them. Valid C and C++. */
#ifndef TKP_BUCKETS_H
#define TKP_BUCKETS_H

#include <stddef.h>
#include <stdint.h>

struct bucket_scale {
    float scale, offset, last;
    size_t count;
};

static inline struct bucket_scale bucket_scale_of(size_t count, float low, float high) {
    float scale = (float)count / (high - low);
    struct bucket_scale buckets = {scale, -low * scale, (float)(count - 1), count};
    return buckets;
}

/* Clamps before it converts: 1e9 and +inf would overflow the integer. NaN goes to bucket 0. */
static inline uint16_t bucket_of(struct bucket_scale buckets, float logit) {
    float position = buckets.scale * logit + buckets.offset;
    position = position > 0 ? position : 0;
    position = position < buckets.last ? position : buckets.last;
    return (uint16_t)(int32_t)position;
}

/* The highest bucket that, with those above it, holds k tokens; 0 if there are fewer in all. */
static inline size_t bucket_cut(const uint32_t *histogram, size_t count, size_t k) {
    size_t cut = count - 1;
    for (size_t held = histogram[cut]; held < k && cut > 0;)
        held += histogram[--cut];
    return cut;
}

/* Lays the buckets from `cut` up out best first: where each starts, and how many tokens in all. */
static inline size_t bucket_starts(const uint32_t *histogram, size_t count, size_t cut,
                                   uint32_t *starts) {
    uint32_t total = 0;
    for (size_t bucket = count; bucket-- > cut;) {
        starts[bucket] = total;
        total += histogram[bucket];
    }
    return total;
}

#endif
