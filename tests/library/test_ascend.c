/* apply with ties = keep against the formula of Ascend's aclnnApplyTopKTopP, written out. */
#include "support.h"

#include <math.h>
#include <stdlib.h>

struct entry {
    double value;
    size_t id;
};

static int ascending_and_stable(const void *left, const void *right) {
    const struct entry *a = left;
    const struct entry *b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return a->id < b->id ? -1 : 1;
}

/* A k of 0, or a p of 1 or more, is not given. */
static double *ascend_formula(const tkp_batch *row, size_t k, double p) {
    size_t vocab = row->vocab;
    struct entry *sorted = scratch(vocab, sizeof *sorted);
    for (size_t id = 0; id < vocab; id++)
        sorted[id] = (struct entry){ref_load(row->logits, row->dtype, id), id};
    qsort(sorted, vocab, sizeof *sorted, ascending_and_stable);

    double kth_largest = k ? sorted[vocab - k].value : -INFINITY;
    for (size_t index = 0; index < vocab; index++)
        if (sorted[index].value < kth_largest)
            sorted[index].value = -INFINITY;

    double largest = sorted[vocab - 1].value;
    double total = 0;
    for (size_t index = 0; index < vocab; index++)
        total += exp(sorted[index].value - largest);
    double running_sum = 0;
    for (size_t index = 0; p < 1 && index < vocab - 1; index++) {
        running_sum += exp(sorted[index].value - largest) / total;
        if (running_sum <= 1 - p)
            sorted[index].value = -INFINITY;
    }

    double *out = scratch(vocab, sizeof *out);
    for (size_t index = 0; index < vocab; index++)
        out[sorted[index].id] = sorted[index].value;
    return out;
}

struct bounds {
    tkp_batch row;
    tkp_params params;
    const double *fewest, *most; /* the formula at both ends of the top-p tolerance */
};

static void assert_between(tkp_context *context, const void *data) {
    const struct bounds *bounds = data;
    const tkp_batch *row = &bounds->row;
    void *out = scratch(row->vocab, ref_dtype_size(row->dtype));
    assert_int_equal(tkp_apply(context, row, &bounds->params, 1, out, 0, NULL), TKP_OK);
    for (size_t id = 0; id < row->vocab; id++) {
        double logit = ref_load(out, row->dtype, id);
        if (logit != bounds->fewest[id] && logit != bounds->most[id])
            fail_msg("id %zu is %g, not %g", id, logit, bounds->fewest[id]);
    }
}

/* The formula gives NaN for a row with +inf, and for a bad one. */
static bool is_in_scope(const tkp_batch *row) {
    bool any_finite = false;
    for (size_t id = 0; id < row->vocab; id++) {
        float logit = ref_load(row->logits, row->dtype, id);
        if (isnan(logit) || logit == INFINITY)
            return false;
        any_finite |= isfinite(logit);
    }
    return any_finite;
}

static void try_row(struct rng *rng, size_t vocab) {
    tkp_dtype dtype = (tkp_dtype)rng_below(rng, 3);
    void *logits = scratch(vocab, ref_dtype_size(dtype));
    struct bounds bounds = {{logits, dtype, 1, vocab, 0, NULL}, TKP_PARAMS_INIT, NULL, NULL};
    do
        make_row(rng, logits, dtype, vocab);
    while (!is_in_scope(&bounds.row));
    size_t k = rng_percent(rng, 70) ? rng_size(rng, vocab) : 0;
    double p = rng_percent(rng, 75) ? rng_unit(rng) : 1;
    double tolerance = p < 1 ? ref_promised.top_p : 0;
    bounds.params.ties = TKP_TIES_KEEP;
    bounds.params.top_k = (int64_t)k;
    bounds.params.top_p = p;
    bounds.fewest = ascend_formula(&bounds.row, k, p - tolerance);
    bounds.most = ascend_formula(&bounds.row, k, p + tolerance);
    now_trying("%zu logits of dtype %d, k %zu, p %.17g", vocab, dtype, k, p);
    for_each_kernel(assert_between, &bounds);
}

static void test_equals_the_formula(void **state) {
    (void)state;
    struct rng rng = {test_seed()};
    for (size_t count = scaled(300); count > 0; count--)
        try_row(&rng, rng_size(&rng, 4000));
    for (size_t count = scaled(6); count > 0; count--)
        try_row(&rng, count % 3 ? 32000 : 151936);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(test_equals_the_formula)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
