/* Each contender is right wherever it claims to run, and a wrong one is found out. */
#include "../testing.h"

#include "harness/data/workload.h"
#include "harness/measure/answer.h"
#include "harness/measure/placement.h"
#include "harness/util/text.h"

#include <stdlib.h>

enum { VOCAB = 2003 };

static struct cell small_cell(enum job job, const char *contender) {
    struct cell cell = usual_cell(job);
    cell.contender = contender;
    cell.vocab = VOCAB;
    return cell;
}

static struct rows *rows_of(const struct cell *cell) {
    struct failure failure;
    struct rows *rows = rows_for(cell, 1, &failure);
    assert_non_null(rows);
    return rows;
}

/* Stands in for a contender's run, which is `honest`. */
typedef void cheat(bool (*honest)(void *, struct call *), void *state, struct call *call);

static void play_fair(bool (*honest)(void *, struct call *), void *state, struct call *call) {
    assert_true(honest(state, call));
}

/* The first fault in this many calls, or NULL. */
static const char *fault_of(const struct cell *cell, size_t calls, cheat *run) {
    const struct contender *contender = find_contender(cell->contender);
    struct failure failure;
    struct call call;
    call_open(&call, cell, rows_of(cell));
    void *state = contender->open(contender, cell, &failure);
    assert_non_null(state);
    const char *fault = NULL;
    for (size_t number = 0; !fault && number < calls; number++) {
        call_choose_rows(&call, number * call.batch.rows);
        call_write_rows(&call);
        spoil_answer(&call);
        if (contender->prepare)
            contender->prepare(state, &call);
        run(contender->run, state, &call);
        fault = find_fault(contender, state, &call);
    }
    contender->close(state);
    call_close(&call);
    return fault;
}

static void assert_fault(const struct cell *cell, cheat *run, const char *words) {
    assert_null(fault_of(cell, MIN_ROWS, play_fair));
    const char *fault = fault_of(cell, MIN_ROWS, run);
    if (!fault || !strstr(fault, words))
        fail_msg("%s: expected '%s', not '%s'", cell_name(cell), words, fault ? fault : "");
}

/* Tries every contender on every instruction set, and returns how many ran. */
static size_t assert_all_right(struct cell cell) {
    size_t ran = 0;
    struct contenders contenders = known_contenders();
    FOR_EACH (contender, contenders) {
        cell.contender = (*contender)->description.name;
        /* llama.cpp's library loses a logit of 1e9. */
        if (same_text(cell.contender, "llama_cpp") && same_text(cell.dist, "outlier"))
            continue;
        for (size_t isa = 0; tkp_isa_name(isa); isa++) {
            cell.isa = tkp_isa_name(isa);
            if (!cell_is_supported(&cell))
                continue;
            const char *fault = fault_of(&cell, 3, play_fair);
            if (fault)
                fail_msg("%s: %s", cell_name(&cell), fault);
            ran++;
        }
    }
    return ran;
}

TEST(every_contender_is_right_on_every_distribution) {
    static const int64_t shapes[][2] = {{203, 1}, {203, 150}, {203, 203}, {1, 1}, {1, 150}};
    struct dists dists = known_dists();
    FOR_EACH (dist, dists) {
        for (size_t shape = 0; !(*dist)->vocab && shape < G_N_ELEMENTS(shapes); shape++) {
            for (int job = 0; job < JOB_COUNT; job++) {
                struct cell cell = usual_cell((enum job)job);
                cell.dist = (*dist)->description.name;
                cell.vocab = shapes[shape][0];
                cell.k = cell.k ? shapes[shape][1] : 0;
                assert_true(assert_all_right(cell) > 0);
            }
        }
    }
}

TEST(every_contender_honours_min_p_and_temperature_0) {
    for (int job = 0; job < JOB_COUNT; job++) {
        if (!job_is_in((enum job)job, DRAWING_JOBS))
            continue;
        struct cell cell = small_cell((enum job)job, "auto");
        cell.dist = "flat";
        cell.min_p = job == JOB_TOP_P || job == JOB_DRAW ? 0 : 0.5;
        assert_true(assert_all_right(cell) > 0);
        cell.temperature = 0;
        assert_true(assert_all_right(cell) > 0);
    }
}

TEST(a_batch_of_requests_has_a_history_for_each_row) {
    struct cell cell = small_cell(JOB_REQUEST, "auto");
    cell.batch = MIN_ROWS + 3;
    cell.dtype = TKP_BFLOAT16;
    for (cell.history = 0; cell.history < 10000; cell.history = 70 * cell.history + 1)
        assert_null(fault_of(&cell, 2, play_fair));
}

static void do_nothing(bool (*honest)(void *, struct call *), void *state, struct call *call) {
    (void)honest, (void)state, (void)call;
}

TEST(no_contender_passes_on_anothers_answer) {
    for (int job = 0; job < JOB_LIMIT; job++) {
        struct cell cell = small_cell((enum job)job, "auto");
        assert_fault(&cell, do_nothing, "row 0: ");
    }
}

static void err_in_row_7(bool (*honest)(void *, struct call *), void *state, struct call *call) {
    honest(state, call);
    if (call->first_row == 4)
        call->ids[4 * call->width - 1] ^= 1;
}

TEST(every_row_of_a_batch_is_checked) {
    struct cell cell = small_cell(JOB_TOP_K, "auto");
    cell.batch = 4;
    assert_fault(&cell, err_in_row_7, "row 7: rank 39");
}

static void keep_too_few(bool (*honest)(void *, struct call *), void *state, struct call *call) {
    tkp_params asked = *call->params;
    call->params->top_p = 0.5;
    honest(state, call);
    *call->params = asked;
}

TEST(a_peers_nucleus_is_checked) {
    struct cell cell = small_cell(JOB_TOP_P, "std_sort");
    assert_fault(&cell, keep_too_few, "tokens kept");
}

static void skip_biases(bool (*honest)(void *, struct call *), void *state, struct call *call) {
    tkp_params asked = *call->params;
    call->params->logit_bias.count = 0;
    honest(state, call);
    *call->params = asked;
}

static void skip_penalties(bool (*honest)(void *, struct call *), void *state, struct call *call) {
    tkp_params asked = *call->params;
    call->params->history.count = 0;
    honest(state, call);
    *call->params = asked;
}

TEST(a_request_is_judged_on_the_edited_row) {
    struct cell cell = small_cell(JOB_REQUEST, "auto");
    assert_fault(&cell, skip_biases, "drew");
    assert_fault(&cell, skip_penalties, "drew");
}

TEST(a_history_repeats_itself_and_holds_likely_tokens) {
    struct cell cell = usual_cell(JOB_REQUEST);
    cell.history = 64;
    struct call call;
    call_open(&call, &cell, rows_of(&cell));
    call_choose_rows(&call, 5);
    const struct ref_row *row = ranked_row(call.rows, 5);
    float fortieth = row->logits[row->order[TKP_TIES_EXACT][39]];
    tkp_id_list history = call.params->history;
    int likely = 0;
    int repeats = 0;
    for (size_t at = 0; at < history.count; at++) {
        size_t first = 0;
        while (history.ids[first] != history.ids[at])
            first++;
        repeats += first < at;
        likely += row->logits[history.ids[at]] >= fortieth;
    }
    assert_int_equal(history.count, 64);
    assert_between(likely, 16, 40);
    assert_between(repeats, 8, 32);
    call_close(&call);
}

TEST(nothing_is_timed_at_what_it_does_not_do) {
    struct cell cells[] = {
        small_cell(JOB_SOFTMAX, "radix"),    small_cell(JOB_MIN_P, "sort"),
        small_cell(JOB_TOP_P, "llama_heap"), small_cell(JOB_REQUEST, "std_sort"),
        small_cell(JOB_TOP_K, "read"),       small_cell(JOB_LIMIT, "auto"),
        small_cell(JOB_TOP_K, "unknown"),
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cells); index++)
        assert_false(cell_is_supported(&cells[index]));
}

TEST(a_library_that_was_not_admitted_is_never_loaded) {
    struct cell cell = small_cell(JOB_TOP_K, "auto");
    cell.library = "/from/a/results/file.so";
    assert_false(cell_is_supported(&cell));
    const struct contender *contender = find_contender("auto");
    struct failure failure;
    assert_null(contender->open(contender, &cell, &failure));
    assert_non_null(strstr(failure.message, "not named on the command line"));
}

TEST(a_flush_outgrows_a_last_cache_that_is_not_reported) {
    struct machine apple = {.cache_bytes = {128 << 10, 16 << 20, 0}};
    assert_true(flush_bytes(&apple) >= (size_t)(16 + 96) << 20);
    struct machine epyc = {.cache_bytes = {48 << 10, 1 << 20, 32 << 20}};
    assert_int_equal(flush_bytes(&epyc), 66 << 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_contender_is_right_on_every_distribution),
        cmocka_unit_test(every_contender_honours_min_p_and_temperature_0),
        cmocka_unit_test(a_batch_of_requests_has_a_history_for_each_row),
        cmocka_unit_test(no_contender_passes_on_anothers_answer),
        cmocka_unit_test(every_row_of_a_batch_is_checked),
        cmocka_unit_test(a_peers_nucleus_is_checked),
        cmocka_unit_test(a_request_is_judged_on_the_edited_row),
        cmocka_unit_test(a_history_repeats_itself_and_holds_likely_tokens),
        cmocka_unit_test(nothing_is_timed_at_what_it_does_not_do),
        cmocka_unit_test(a_library_that_was_not_admitted_is_never_loaded),
        cmocka_unit_test(a_flush_outgrows_a_last_cache_that_is_not_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
