#include "harness/measure/answer.h"

#include "kernels/half.h"

#include <math.h>

/* Peers sum probabilities in float, rank ties as they please, and draw in rank order. */
static const struct ref_tolerance peer_tolerance = {
    .top_p = 5e-3, .min_p = 1e-3, .uniform = 1, .any_tie_order = true};

static size_t ids_per_row(const struct call *call) {
    return call->cell->job == JOB_TOP_K ? call->width : 1;
}

static size_t out_bytes_per_row(const struct call *call) {
    const struct cell *cell = call->cell;
    if (job_draws(cell->job))
        return 0;
    if (cell->job == JOB_SOFTMAX || cell->job == JOB_CUMSUM)
        return cell->vocab * sizeof(float);
    return (cell->job == JOB_TOP_K ? call->width : cell->vocab) * tkp_dtype_size(cell->dtype);
}

void spoil_answer(const struct trial *trial) {
    const struct call *call = &trial->call;
    memset(call->ids, 0x7F, call->batch.rows * ids_per_row(call) * sizeof *call->ids);
    memset(call->out, 0x7F, call->batch.rows * out_bytes_per_row(call));
}

void checker_clear(struct checker *checker) {
    for (size_t index = 0; index < MAX_ROWS; index++)
        ref_expectation_free(&checker->expected[index]);
}

/* A peer fills its k places with masked tokens, where the library pads. */
static bool check_peer_top_k(const struct call *call, const struct ref_row *row,
                             struct ref_fault *fault) {
    size_t width = call->width < row->unmasked ? call->width : row->unmasked;
    return ref_check_top_k(row, &peer_tolerance, call->cell->k, width, call->ids, NULL, fault);
}

static bool check_peer_draw(const struct call *call, const struct ref_expectation *expected,
                            struct ref_fault *fault) {
    size_t unmasked = expected->row->unmasked;
    return ref_check_count(expected, call->kept < unmasked ? call->kept : unmasked, fault) &&
           ref_check_draw(expected, call->uniforms[0], call->ids[0], fault);
}

static bool check_row(const struct trial *trial, size_t place, const struct ref_row *row,
                      const struct ref_expectation *expected, struct ref_fault *fault) {
    const struct call *call = &trial->call;
    const int32_t *ids = call->ids + place * ids_per_row(call);
    const void *out = (const char *)call->out + place * out_bytes_per_row(call);
    bool is_peer = trial->contender.kind == CONTENDER_PEER;
    switch (call->cell->job) {
    case JOB_TOP_K:
        return is_peer ? check_peer_top_k(call, row, fault)
                       : ref_check_top_k(row, &ref_promised, call->cell->k, call->width, ids, out,
                                         fault);
    case JOB_APPLY:
        return ref_check_apply(expected, out, fault);
    case JOB_SOFTMAX:
        return ref_check_softmax(row, &ref_promised, out, fault);
    case JOB_CUMSUM:
        return ref_check_cumsum(row, &ref_promised, out, fault);
    default:
        return is_peer ? check_peer_draw(call, expected, fault)
                       : ref_check_draw(expected, call->uniforms[place], *ids, fault);
    }
}

static bool expect(struct checker *checker, const struct trial *trial, size_t index) {
    const struct cell *cell = trial->call.cell;
    if (!cell_same_task(&checker->task, cell) || checker->kind != trial->contender.kind) {
        checker_clear(checker);
        checker->task = *cell;
        checker->kind = trial->contender.kind;
    }
    if (checker->expected[index].row || !(job_draws(cell->job) || cell->job == JOB_APPLY))
        return true;
    return ref_expect(&checker->expected[index], &trial->rows->ranked[index], &trial->call.params,
                      checker->kind == CONTENDER_PEER ? &peer_tolerance : &ref_promised);
}

enum answer check_answer(struct checker *checker, struct trial *trial, struct ref_fault *fault) {
    const struct cell *cell = trial->call.cell;
    if (cell->job == JOB_LIMIT)
        return ANSWER_RIGHT;
    if (trial->contender.collect)
        trial->contender.collect(trial->state, &trial->call);
    for (size_t place = 0; place < cell->batch; place++) {
        size_t index = (trial->next_row - cell->batch + place) % trial->rows->count;
        const struct ref_row *row = rows_ranked(trial->rows, index);
        if (!row || !expect(checker, trial, index))
            return ANSWER_OUT_OF_MEMORY;
        if (!check_row(trial, place, row, &checker->expected[index], fault))
            return ANSWER_WRONG;
    }
    return ANSWER_RIGHT;
}
