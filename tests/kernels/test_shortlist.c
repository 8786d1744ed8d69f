/* tkp_shortlist_records lists every record that top-k could keep, or none. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <topkp.h>

#include <cmocka.h>

enum shape { DISTINCT, TIED, MOSTLY_MASKED, RISING, SHAPES };

struct records {
    float *floats; /* ends at the last logit, so that ASan sees any read past it */
    size_t stride, count;
};

static float *logit_at(struct records records, size_t position) {
    return records.floats + position * records.stride;
}

/* The other members are larger than any logit. */
static struct records make_records(enum shape shape, size_t stride, size_t count) {
    size_t floats = (count - 1) * stride + 1;
    struct records records = {malloc(floats * sizeof(float)), stride, count};
    assert_non_null(records.floats);
    for (size_t i = 0; i < floats; i++)
        records.floats[i] = 1e9F;
    for (size_t position = 0; position < count; position++) {
        float random = (float)tkp_uniform(count, position);
        float logits[SHAPES] = {random, floorf(random * 500), random < 0.001F ? random : -INFINITY,
                                (float)position};
        *logit_at(records, position) = logits[shape];
    }
    return records;
}

static size_t shortlist(tkp_context *context, struct records records, size_t k,
                        int32_t *positions) {
    size_t found = SIZE_MAX;
    assert_int_equal(tkp_shortlist_records(context, records.floats, records.stride * sizeof(float),
                                           records.count, k, positions, &found, NULL),
                     TKP_OK);
    return found;
}

/* It must be a whole prefix by logit, of at least k unless nothing else is unmasked. */
static void check_shortlist(struct records records, size_t k, const int32_t *positions,
                            size_t found) {
    assert_in_range(found, 1, records.count / 8);
    float lowest = INFINITY;
    for (size_t i = 0; i < found; i++) {
        assert_in_range(positions[i], i == 0 ? 0 : positions[i - 1] + 1, records.count - 1);
        lowest = fminf(lowest, *logit_at(records, (size_t)positions[i]));
    }
    size_t reaching = 0;
    size_t unmasked = 0;
    for (size_t position = 0; position < records.count; position++) {
        reaching += *logit_at(records, position) >= lowest;
        unmasked += *logit_at(records, position) > -INFINITY;
    }
    assert_int_equal(found, reaching);
    assert_true(found >= k || found == unmasked);
}

static void test_every_instruction_set(void **state) {
    (void)state;
    static int32_t positions[50000];
    static const size_t counts[] = {32000, 32001, 49999};
    tkp_options options = TKP_OPTIONS_INIT;
    for (size_t tier = 0; (options.isa = tkp_isa_name(tier)); tier++) {
        tkp_context *context = NULL;
        assert_int_equal(tkp_context_create(&options, &context, NULL), TKP_OK);
        for (size_t trial = 0; trial < (size_t)SHAPES * 2 * 3; trial++) {
            struct records records = make_records(trial / 6, 2 + trial % 2, counts[trial % 3]);
            for (size_t k = 1; k < 45; k += 13)
                check_shortlist(records, k, positions, shortlist(context, records, k, positions));
            assert_int_equal(shortlist(context, records, records.count / 2, positions), 0);
            *logit_at(records, trial % 4 ? trial * 499 : records.count - 1) = NAN;
            assert_int_equal(shortlist(context, records, 5, positions), 0);
            free(records.floats);
        }
        tkp_context_destroy(context);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_instruction_set)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
