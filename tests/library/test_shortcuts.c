/* tkp_sample draws by estimates where it can, and edits only a short list. It must still give the
 * token of the exact steps, which tkp_candidates takes. */
#include "support.h"

#include <math.h>
#include <string.h>

enum { VOCAB = 2300, MOST_CASES = 64 };

struct draw {
    tkp_params params;
    double uniform;
    int32_t token;
};

struct draws {
    tkp_batch batch;
    size_t count;
    struct draw each[MOST_CASES];
};

struct exact {
    int32_t token, kept;
};

static struct exact draw_exactly(tkp_context *context, const tkp_batch *batch,
                                 const struct draw *draw) {
    struct exact exact;
    tkp_candidate_list list = {1,           &(int32_t){0}, &(float){0}, &(int32_t){0},
                               &exact.kept, &exact.token};
    assert_int_equal(tkp_candidates(context, batch, &draw->params, 1, &draw->uniform, &list, NULL),
                     TKP_OK);
    return exact;
}

static void add_draw(tkp_context *context, struct draws *draws, struct draw draw) {
    assert_true(draws->count < MOST_CASES);
    draw.token = draw_exactly(context, &draws->batch, &draw).token;
    draws->each[draws->count++] = draw;
}

/* Moves `*value`, a member of `draw`, towards `end` until the answer changes. Adds the draws on
 * both sides of that edge, from the last bit to well outside an estimate's error. Returns the edge.
 */
static double add_draws_at_edge(tkp_context *context, struct draws *draws, struct draw *draw,
                                double *value, double end) {
    double original = *value;
    double inside = *value;
    struct exact first = draw_exactly(context, &draws->batch, draw);
    for (int step = 0; step < 50; step++) {
        *value = (inside + end) / 2;
        struct exact now = draw_exactly(context, &draws->batch, draw);
        *(now.token == first.token && now.kept == first.kept ? &inside : &end) = *value;
    }
    static const double margins[] = {0, 3e-8, 2e-7, 1e-6, 2e-5, 1e-3};
    for (size_t i = 0; i < LENGTH_OF(margins); i++) {
        *value = inside * (1 + margins[i]);
        if (*value < 1)
            add_draw(context, draws, *draw);
        *value = end * (1 - margins[i]);
        add_draw(context, draws, *draw);
    }
    *value = original;
    return inside;
}

static void check_draws(tkp_context *context, const void *data) {
    const struct draws *draws = data;
    for (size_t i = 0; i < draws->count; i++) {
        const struct draw *draw = &draws->each[i];
        int32_t token;
        assert_int_equal(
            tkp_sample(context, &draws->batch, &draw->params, 1, &draw->uniform, &token, NULL),
            TKP_OK);
        assert_int_equal(token, draw->token);
    }
}

static tkp_params everyday_params(struct rng *rng) {
    static const int64_t ks[] = {0, 0, 2, 12, 40, 40, 90};
    static const double ps[] = {1, 0.95, 0.7};
    static const double min_ps[] = {0, 0, 0.05};
    static const double temperatures[] = {1, 0.8, 0.5, 1.3};
    tkp_params params = TKP_PARAMS_INIT;
    params.top_k = RNG_PICK(rng, ks);
    params.top_p = RNG_PICK(rng, ps);
    params.min_p = RNG_PICK(rng, min_ps);
    params.temperature = RNG_PICK(rng, temperatures);
    params.temperature_last = rng_percent(rng, 30);
    params.min_keep = rng_percent(rng, 15) ? 4 : 1;
    params.ties = rng_percent(rng, 25) ? TKP_TIES_KEEP : TKP_TIES_EXACT;
    return params;
}

/* The 16-bit rows have ties at most cuts. */
static tkp_batch any_row(struct rng *rng, size_t trial) {
    return batch_of(ordinary_logits(test_seed() + trial, VOCAB), (tkp_dtype)rng_below(rng, 3), 1,
                    VOCAB);
}

static void test_draws_at_the_edges_are_exact(void **state) {
    (void)state;
    tkp_context *context = test_context(NULL);
    struct rng rng = {test_seed()};
    for (size_t trial = 0; trial < 4 + scaled(50); trial++) {
        now_trying("trial %zu", trial);
        struct draws draws = {.batch = any_row(&rng, trial)};
        struct draw draw = {everyday_params(&rng), tkp_uniform(test_seed(), trial), 0};
        double edge = add_draws_at_edge(context, &draws, &draw, &draw.uniform, 0);
        if (draw.params.top_p < 1) {
            add_draws_at_edge(context, &draws, &draw, &draw.params.top_p, 0);
            /* Here one token more or less in the nucleus changes the draw. */
            draw.uniform = edge;
            add_draws_at_edge(context, &draws, &draw, &draw.params.top_p, 0);
        }
        if (draw.params.min_p > 0)
            add_draws_at_edge(context, &draws, &draw, &draw.params.min_p, 0);
        for_each_kernel(check_draws, &draws);
    }
}

struct edited_row {
    tkp_batch batch;
    tkp_params params;
    tkp_logprobs expected;
    int32_t token;
};

static tkp_logprobs sampled_logprobs(void) {
    enum { WIDTH = 100 };
    return (tkp_logprobs){TKP_LOGPROBS_SAMPLED,
                          scratch(1, sizeof(float)),
                          WIDTH,
                          scratch(WIDTH, sizeof(int32_t)),
                          scratch(WIDTH, sizeof(float)),
                          NULL};
}

static void check_edited_row(tkp_context *context, const void *data) {
    const struct edited_row *row = data;
    tkp_logprobs got = sampled_logprobs();
    int32_t tokens[2];
    assert_int_equal(
        tkp_sample(context, &row->batch, &row->params, 1, &(double){0.6}, tokens, NULL), TKP_OK);
    assert_int_equal(tkp_sample_logprobs(context, &row->batch, &row->params, 1, &(double){0.6},
                                         tokens + 1, &got, NULL),
                     TKP_OK);
    assert_true(tokens[0] == row->token && tokens[1] == row->token);
    assert_true(*got.drawn == *row->expected.drawn);
    assert_memory_equal(got.top_ids, row->expected.top_ids, got.width * sizeof(int32_t));
    assert_memory_equal(got.top_logprobs, row->expected.top_logprobs, got.width * sizeof(float));
}

/* Mostly of the best tokens, as a model's own text is, and some of them more than once. */
static tkp_id_list likely_ids(struct rng *rng, const int32_t *best, size_t best_count) {
    size_t count = rng_size(rng, 200);
    int32_t *ids = scratch(count, sizeof *ids);
    for (size_t i = 0; i < count; i++)
        ids[i] = rng_percent(rng, 70) ? best[rng_below(rng, best_count)]
                                      : (int32_t)rng_below(rng, 3) - 1;
    return (tkp_id_list){ids, count};
}

/* Ids repeat, so that only the sum of a token's biases may lift it among the best. */
static tkp_bias_list some_biases(struct rng *rng, const int32_t *best, size_t best_count) {
    static const float choices[] = {-INFINITY, -2, 0.1F, 1, 3, 3, 3, 6};
    size_t count = rng_size(rng, 70);
    int32_t *ids = scratch(count, sizeof *ids);
    float *values = scratch(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        ids[i] = rng_percent(rng, 30) ? best[rng_below(rng, best_count)]
                                      : (int32_t)rng_below(rng, 20) * 100 - 1;
        values[i] = ids[i] < 0 ? NAN : RNG_PICK(rng, choices);
    }
    return (tkp_bias_list){ids, values, count};
}

/* With no filter, tkp_apply edits the whole row. Sampling that must come to the same. */
static void test_edits_of_a_short_list(void **state) {
    (void)state;
    enum { BEST = 80 };
    tkp_context *context = test_context(NULL);
    struct rng rng = {test_seed()};
    for (size_t trial = 0; trial < 4 + scaled(150); trial++) {
        now_trying("trial %zu", trial);
        float *logits = ordinary_logits(test_seed() + trial, VOCAB);
        for (size_t id = 0; trial % 2 && id < VOCAB; id++)
            logits[id] = roundf(2 * logits[id]) / 2;
        struct edited_row row = {.batch = batch_of(logits, TKP_FLOAT32, 1, VOCAB),
                                 .params = TKP_PARAMS_INIT,
                                 .expected = sampled_logprobs()};
        int32_t best[BEST];
        assert_int_equal(
            tkp_top_k(context, &row.batch, &(int64_t){BEST}, 1, BEST, best, NULL, NULL), TKP_OK);
        tkp_params *params = &row.params;
        params->repetition_penalty = rng_percent(&rng, 60) ? 1.125 : 1;
        params->frequency_penalty = params->presence_penalty = rng_percent(&rng, 60) ? 0.5 : 0;
        params->history = likely_ids(&rng, best, BEST);
        if (rng_percent(&rng, 50))
            params->prompt = likely_ids(&rng, best, BEST);
        if (rng_percent(&rng, 60))
            params->logit_bias = some_biases(&rng, best, BEST);
        if (rng_percent(&rng, 30))
            params->allowed = (tkp_bitmask){memset(scratch(70, 4), 0xDF, 70 * sizeof(int32_t)), 70};

        tkp_batch edited = batch_of(logits, TKP_FLOAT32, 1, VOCAB);
        assert_int_equal(tkp_apply(context, &row.batch, params, 1, (void *)edited.logits, 0, NULL),
                         TKP_OK);
        tkp_params filters = everyday_params(&rng);
        memcpy(params, &filters, offsetof(tkp_params, logit_bias));
        assert_int_equal(tkp_sample_logprobs(context, &edited, &filters, 1, &(double){0.6},
                                             &row.token, &row.expected, NULL),
                         TKP_OK);
        for_each_kernel(check_edited_row, &row);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(test_draws_at_the_edges_are_exact),
                                       TEST(test_edits_of_a_short_list)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
