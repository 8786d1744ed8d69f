/* Each way of ranking a list, at the lengths where one gives way to the next. */
#include "core/names.h"
#include "new_job.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { LONGEST = 40001 };

/* A logit from a uniform number, and from another that chooses among parts of the shape. */
typedef float (*shape)(float uniform, float choice);

static float tail(float uniform, float choice) {
    return 3 + choice / 8 - logf(1 - uniform * 0.99F);
}

static float bfloat16(float uniform, float choice) {
    return tkp_bf16_to_float(tkp_float_to_bf16(tail(uniform, choice)));
}

/* These fill one bucket past what the network takes: with ties, and with codes that collide. */
static float mostly_tied(float uniform, float choice) { return choice < 0.6F ? 0.5F : uniform; }

static float clustered(float uniform, float choice) {
    return choice < 0.6F ? uniform * 1e-9F : uniform * 200 - 100;
}

/* The first tokens may suggest that the low bits are unused. */
static float nearly_whole(float uniform, float choice) {
    return choice < 0.999F ? floorf(uniform * 50) : uniform * 50;
}

static float extreme(float uniform, float choice) {
    static const float ends[] = {INFINITY, FLT_MAX, -FLT_MAX, 0.0F, -0.0F, 1e-42F, -1e-42F};
    return choice < 0.1F ? ends[(size_t)(uniform * 6.99F)] : uniform - 0.5F;
}

static float logits[LONGEST];

static int by_rank(const void *one, const void *other) {
    uint32_t a = *(const uint32_t *)one;
    uint32_t b = *(const uint32_t *)other;
    if (logits[a] != logits[b])
        return logits[a] > logits[b] ? -1 : 1;
    return a < b ? -1 : 1;
}

static void check_ranking(struct job *job, const struct primitives *ops, const uint32_t *wanted,
                          size_t count, size_t k) {
    struct tokens *tokens = &job->tokens;
    for (uint32_t id = 0; id < count; id++) {
        tokens->logits[id] = logits[id];
        tokens->ids[id] = id;
    }
    tokens->count = count;
    ops->rank_first(job, k);
    assert_in_range(tokens->count, k, count);
    assert_memory_equal(tokens->ids, wanted, tokens->count * sizeof *wanted);
    size_t wrong_logits = 0;
    for (size_t i = 0; i < tokens->count; i++)
        wrong_logits += tkp_float_bits(tokens->logits[i]) != tkp_float_bits(logits[wanted[i]]);
    assert_int_equal(wrong_logits, 0);
}

static void check_shape(struct job *job, shape logit_from, size_t count) {
    static uint32_t wanted[LONGEST];
    for (uint32_t id = 0; id < count; id++) {
        logits[id] = logit_from((float)tkp_uniform(count, id), (float)tkp_uniform(count + 1, id));
        wanted[id] = id;
    }
    qsort(wanted, count, sizeof *wanted, by_rank);
    for (size_t isa = 0; tkp_isa_name(isa); isa++) {
        const struct primitives *ops = tkp_find_isa(tkp_isa_name(isa))->ops;
        check_ranking(job, ops, wanted, count, count);
        check_ranking(job, ops, wanted, count, count / 2);
    }
}

static void test_ranks_stably_at_every_length(void **state) {
    (void)state;
    static const shape shapes[] = {tail, bfloat16, mostly_tied, clustered, nearly_whole, extreme};
    static const size_t lengths[] = {24,  80,   128,  224,  256,   640,
                                     768, 1024, 1792, 4096, 20010, LONGEST - 1};
    struct job *job = new_job(LONGEST);
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        for (size_t j = 0; j < sizeof lengths / sizeof *lengths; j++) {
            check_shape(job, shapes[i], lengths[j]);
            check_shape(job, shapes[i], lengths[j] + 1);
        }
    }
    free(job);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_ranks_stably_at_every_length)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
