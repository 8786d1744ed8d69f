/* The rows that cells run on. */
#include "harness/data/workload.h"
#include "kernels/half.h"

#include <stdio.h>
#include <unistd.h>

#include "testing.h"

static struct failure failure;

static struct cell cell_on(const char *dist, int64_t vocab) {
    struct cell cell = usual_cell(JOB_TOP_P);
    cell.dist = dist;
    cell.vocab = find_dist(dist)->vocab ? find_dist(dist)->vocab : vocab;
    return cell;
}

static struct rows *rows_of(struct cell cell, uint64_t seed) {
    struct rows *rows = rows_for(&cell, seed, &failure);
    if (!rows)
        fail_msg("%s", failure.message);
    return rows;
}

static bool same_row(const struct rows *a, size_t in_a, const struct rows *b, size_t in_b) {
    return memcmp(row_at(a, in_a), row_at(b, in_b), a->vocab * sizeof(float)) == 0;
}

TEST(rows_follow_the_seed_and_differ) {
    for (const struct dist **dist = known_dists().items; !(*dist)->vocab; dist++) {
        struct cell cell = cell_on((*dist)->description.name, 501);
        struct rows *rows = rows_of(cell, 1);
        assert_int_equal(rows->count, MIN_ROWS);
        assert_ptr_equal(rows, rows_of(cell, 1));
        assert_false(same_row(rows, 3, rows_of(cell, 2), 3));
        cell.half = HALF_VALIDATION;
        assert_false(same_row(rows, 3, rows_of(cell, 1), 3));
        for (size_t row = 1; row < rows->count; row++)
            assert_false(same_row(rows, 0, rows, row));
        cell.vocab = 1;
        assert_int_equal(ranked_row(rows_of(cell, 1), 0)->status, TKP_OK);
    }
}

/* Results from different releases are compared cell by cell. The tolerance is for other libms. */
TEST(a_seed_gives_the_rows_that_it_always_has) {
    static const struct {
        const char *dist;
        double fingerprint;
    } pinned[] = {
        {"model", 118.683},   {"confident", 134.666},       {"flat", 170.546},
        {"normal", 562.612},  {"uniform", 499.452},         {"unit", 24.973},
        {"zipf", -83.462},    {"ascending", 1280.499},      {"descending", -1280.499},
        {"equal", 0.000},     {"few_values", 152.000},      {"spikes", 102.612},
        {"narrow", 0.025},    {"outlier", -3999999458.289}, {"masked", -3205.682},
        {"shifted", 562.612},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(pinned); index++) {
        const struct rows *rows = rows_of(cell_on(pinned[index].dist, 1001), 1);
        double sum = 0;
        for (size_t place = 0; place < rows->count * rows->vocab; place++)
            sum +=
                fmax(((const float *)rows->logits)[place], -200) * (double)((int)(place % 7) - 3);
        assert_between(sum - pinned[index].fingerprint, -0.002, 0.002);
    }
}

TEST(other_dtypes_are_the_same_rows_rounded) {
    struct cell cell = cell_on("model", 777);
    cell.dtype = TKP_BFLOAT16;
    const uint16_t *narrow = row_at(rows_of(cell, 5), 15);
    cell.dtype = TKP_FLOAT32;
    const float *wide = row_at(rows_of(cell, 5), 15);
    for (size_t id = 0; id < 777; id++)
        assert_int_equal(narrow[id], tkp_float_to_bf16(wide[id]));
}

TEST(trimming_drops_the_rows_used_longest_ago) {
    struct cell small = cell_on("unit", 9);
    ranked_row(rows_of(small, 1), 0);
    trim_rows();
    assert_int_equal(rows_of(small, 1)->ranked[0].vocab, 9);
    struct cell large = cell_on("unit", 1 << 20);
    const struct rows *newest = rows_of(large, 1);
    trim_rows();
    assert_ptr_equal(rows_of(large, 1), newest);
    assert_int_equal(rows_of(small, 1)->ranked[0].vocab, 0);
    trim_rows();
}

static void assert_nuclei(const char *dist, size_t smallest_from, size_t smallest_to,
                          size_t largest_from, size_t largest_to) {
    struct rows *rows = rows_of(cell_on(dist, 128256), 1);
    tkp_params params = TKP_PARAMS_INIT;
    params.top_p = 0.9;
    size_t smallest = SIZE_MAX;
    size_t largest = 0;
    for (size_t row = 0; row < rows->count; row++) {
        struct ref_expectation expected;
        assert_true(ref_expect(&expected, ranked_row(rows, row), &params, &ref_promised));
        smallest = MIN(expected.kept, smallest);
        largest = MAX(expected.kept, largest);
        ref_expectation_free(&expected);
    }
    trim_rows();
    assert_in_range(smallest, smallest_from, smallest_to);
    assert_in_range(largest, largest_from, largest_to);
}

TEST(nuclei_are_as_described) {
    assert_nuclei("confident", 1, 10, 2, 15);
    assert_nuclei("flat", 2000, 9000, 2000, 9000);
    assert_nuclei("model", 1, 3, 1000, 4000);
}

static double entropy_of(const struct rows *rows, size_t index) {
    const float *logits = row_at(rows, index);
    float best = -INFINITY;
    for (size_t id = 0; id < rows->vocab; id++)
        if (logits[id] > best)
            best = logits[id];
    double mass = 0;
    double mean_gap = 0;
    for (size_t id = 0; id < rows->vocab; id++) {
        double gap = fmin((double)best - logits[id], 1000);
        mass += exp(-gap);
        mean_gap += exp(-gap) * gap;
    }
    return log(mass) + mean_gap / mass;
}

TEST(generated_rows_get_their_entropy_or_say_that_they_cannot) {
    static const double entropies[] = {0.01, 0.5, 2.5, 5.5, 8, 9};
    size_t reached = 0;
    for (const struct dist **dist = known_dists().items; !(*dist)->vocab; dist++) {
        for (size_t index = 0; index < G_N_ELEMENTS(entropies); index++) {
            struct cell cell = cell_on((*dist)->description.name, 4000);
            cell.entropy = entropies[index];
            if (!has_rows(&cell)) {
                assert_null(rows_for(&cell, 1, &failure));
                continue;
            }
            reached++;
            for (size_t row = 0; row < MIN_ROWS; row++)
                assert_between(entropy_of(rows_of(cell, 1), row) - cell.entropy, -0.001, 0.001);
        }
    }
    assert_in_range(reached, 60, 70);
}

TEST(model_like_rows_keep_their_body_at_any_entropy) {
    struct cell cell = cell_on("model", 32000);
    const float *usual = rows_of(cell, 1)->logits;
    for (int nats = 0; nats < 7; nats += 2) {
        cell.entropy = nats + 0.5;
        const float *moved = rows_of(cell, 1)->logits;
        size_t changed = 0;
        for (size_t place = 0; place < (size_t)MIN_ROWS * 32000; place++) {
            changed += moved[place] != usual[place];
            assert_between(moved[place], -20, 50);
        }
        assert_in_range(changed, MIN_ROWS, 32000);
    }
}

TEST(entropies_a_nat_apart_share_out_the_real_rows) {
    struct cell cell = cell_on("gpt2", 0);
    const struct rows *all = rows_of(cell, 1);
    size_t found = 0;
    for (int nats = 0; nats < 12; nats++) {
        cell.entropy = nats + 0.5;
        const struct rows *picked = rows_for(&cell, 1, &failure);
        assert_int_equal(has_rows(&cell), picked != NULL);
        for (size_t row = 0; picked && row < picked->count; row++) {
            assert_true(picked->count >= MIN_ROWS);
            assert_between(entropy_of(picked, row), nats, nats + 1);
            for (size_t original = 0; original < all->count; original++)
                found += same_row(picked, row, all, original);
        }
    }
    assert_int_equal(found, all->count);
}

TEST(every_dataset_has_two_halves_whatever_the_seed) {
    struct dists dists = known_dists();
    size_t seen = 0;
    FOR_EACH (dist, dists) {
        if ((*dist)->kind != DIST_DATASET)
            continue;
        struct cell cell = cell_on((*dist)->description.name, 0);
        const struct rows *tuning = rows_of(cell, 1);
        assert_ptr_equal(tuning, rows_of(cell, 2));
        cell.half = HALF_VALIDATION;
        assert_false(same_row(tuning, 0, rows_of(cell, 1), 0));
        seen++;
    }
    assert_int_equal(seen, 3);
}

/* Rows of two logits. */
static const struct dist *add_dump(const float *logits, size_t rows) {
    assert_true(g_file_set_contents("ro\tws.bin", (const char *)logits,
                                    (gssize)(rows * 2 * sizeof *logits), NULL));
    const struct logits_hints hints = {.vocab = "2", .dtype = "float32"};
    const struct dist *dist = add_logits_file("./ro\tws.bin", &hints, &failure);
    assert_int_equal(unlink("ro\tws.bin"), 0);
    return dist;
}

TEST(a_file_is_known_by_the_rows_that_are_used) {
    float logits[128][2] = {{0}};
    for (int row = 0; row < 128; row++)
        logits[row][0] = (float)row;
    const struct description *first = &add_dump(*logits, 128)->description;
    assert_string_equal(first->name, "ro?ws.bin");
    struct cell cell = cell_on(first->name, 0);
    cell.half = HALF_VALIDATION;
    assert_int_equal(rows_of(cell, 1)->count, MAX_ROWS);
    assert_memory_equal(row_at(rows_of(cell, 1), 31), logits[126], sizeof *logits);
    cell.dtype = TKP_FLOAT16;
    assert_string_equal(row_title(rows_of(cell, 1), 31), "row 126");

    logits[1][1] = NAN; /* of 128 rows, the even ones are used */
    const struct description *same = &add_dump(*logits, 128)->description;
    assert_string_equal(same->name, "ro?ws.bin#2");
    assert_string_equal(same->checksum, first->checksum);
    logits[126][1] = 1;
    assert_string_not_equal(add_dump(*logits, 128)->description.checksum, first->checksum);
    const struct rows *copies = rows_of(cell_on(add_dump(logits[2], 1)->description.name, 0), 1);
    assert_string_equal(row_title(copies, 15), "row 0 rotated left by 1");
    assert_memory_equal(row_at(copies, 15), ((float[]){0, 2}), sizeof *logits);
    assert_null(add_dump(*logits, 3));
    assert_non_null(strstr(failure.message, "row 1 holds a NaN"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_follow_the_seed_and_differ),
        cmocka_unit_test(a_seed_gives_the_rows_that_it_always_has),
        cmocka_unit_test(other_dtypes_are_the_same_rows_rounded),
        cmocka_unit_test(trimming_drops_the_rows_used_longest_ago),
        cmocka_unit_test(nuclei_are_as_described),
        cmocka_unit_test(generated_rows_get_their_entropy_or_say_that_they_cannot),
        cmocka_unit_test(model_like_rows_keep_their_body_at_any_entropy),
        cmocka_unit_test(entropies_a_nat_apart_share_out_the_real_rows),
        cmocka_unit_test(every_dataset_has_two_halves_whatever_the_seed),
        cmocka_unit_test(a_file_is_known_by_the_rows_that_are_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
