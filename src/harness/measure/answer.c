#include "harness/measure/answer.h"

#include "harness/data/workload.h"
#include "harness/model/axis.h"
#include "harness/util/text.h"

#include <fenv.h>
#include <stdlib.h>

/* Peers sum probabilities in float, rank ties as they please, and draw in rank order. */
static const struct ref_tolerance peer_tolerance = {
    .top_p = 5e-3, .min_p = 1e-3, .uniform = 1, .any_tie_order = true};

/* What the reference expects of the task that was checked last. */
static struct {
    struct cell task;
    const struct rows *rows;
    const struct ref_tolerance *tolerance;
    struct ref_row edited[MAX_ROWS]; /* a request's rows */
    struct ref_expectation expected[MAX_ROWS];
} latest;

void spoil_answer(const struct call *call) {
    memset(call->ids, 0x7F, call->batch.rows * call_ids_per_row(call) * sizeof *call->ids);
    memset(call->out, 0x7F, call->batch.rows * call_out_bytes_per_row(call));
}

static void turn_to_task(const struct call *call, const struct ref_tolerance *tolerance) {
    axis_set task = axes_with_role(ROLE_ROWS) | axes_with_role(ROLE_TASK) | AXIS_BIT(dtype);
    bool is_same = latest.rows == call->rows && order_cells(&latest.task, call->cell, task) == 0;
    for (size_t index = 0; index < MAX_ROWS; index++) {
        if (!is_same)
            ref_row_free(&latest.edited[index]);
        if (!is_same || latest.tolerance != tolerance)
            ref_expectation_free(&latest.expected[index]);
    }
    latest.task = *call->cell;
    latest.rows = call->rows;
    latest.tolerance = tolerance;
}

static const struct ref_expectation *expect(const struct call *call, size_t place) {
    size_t index = call_row_index(call, place);
    const struct ref_row *row = ranked_row(call->rows, index);
    const tkp_params *params = &call->params[place % call->params_count];
    if (call->cell->job == JOB_REQUEST) {
        struct ref_row *edited = &latest.edited[index];
        if (!edited->logits && !ref_rank_edited(edited, row, params))
            out_of_memory();
        row = edited;
    }
    struct ref_expectation *expected = &latest.expected[index];
    if (!expected->row && !ref_expect(expected, row, params, latest.tolerance))
        out_of_memory();
    return expected;
}

static bool check_library(const struct call *call, size_t place, struct ref_fault *fault) {
    const struct ref_row *row = ranked_row(call->rows, call_row_index(call, place));
    const int32_t *ids = call->ids + place * call_ids_per_row(call);
    const void *out = (const char *)call->out + place * call_out_bytes_per_row(call);
    switch (call->cell->job) {
    case JOB_TOP_K:
        return ref_check_top_k(row, &ref_promised, call->cell->k, call->width, ids, out, fault);
    case JOB_APPLY:
        return ref_check_apply(expect(call, place), out, fault);
    case JOB_SOFTMAX:
        return ref_check_softmax(row, &ref_promised, out, fault);
    case JOB_CUMSUM:
        return ref_check_cumsum(row, &ref_promised, out, fault);
    default:
        return ref_check_draw(expect(call, place), call->uniforms[place], *ids, fault);
    }
}

static bool check_rank(const struct ref_row *row, size_t rank, int32_t id, bool *is_listed,
                       struct ref_fault *fault) {
    float wanted = row->logits[row->order[TKP_TIES_EXACT][rank]];
    if (id < 0 || (size_t)id >= row->vocab)
        return ref_reject(fault, "rank %zu holds no token's id, but should have logit %.9g", rank,
                          wanted);
    if (row->logits[id] != wanted)
        return ref_reject(fault, "rank %zu holds id %d with logit %.9g, but should have logit %.9g",
                          rank, id, row->logits[id], wanted);
    if (is_listed[id])
        return ref_reject(fault, "rank %zu repeats id %d, with logit %.9g", rank, id, wanted);
    is_listed[id] = true;
    return true;
}

/* Equal logits may come in any order, and masked tokens fill the places that the library pads. */
static bool check_peer_top_k(const struct call *call, size_t place, struct ref_fault *fault) {
    const struct ref_row *row = ranked_row(call->rows, call_row_index(call, place));
    bool *is_listed = allocate(row->vocab, sizeof *is_listed);
    bool is_right = true;
    for (size_t rank = 0; is_right && rank < MIN(call->width, row->unmasked); rank++)
        is_right = check_rank(row, rank, call->ids[rank], is_listed, fault);
    free(is_listed);
    return is_right;
}

static bool check_peer(const struct call *call, size_t place, struct ref_fault *fault) {
    if (call->cell->job == JOB_TOP_K)
        return check_peer_top_k(call, place, fault);
    const struct ref_expectation *expected = expect(call, place);
    return ref_check_count(expected, MIN(call->kept, expected->row->unmasked), fault) &&
           ref_check_draw(expected, call->uniforms[place], call->ids[place], fault);
}

static const char *check_batch(const struct call *call, bool is_library) {
    turn_to_task(call, is_library ? &ref_promised : &peer_tolerance);
    for (size_t place = 0; place < call->batch.rows; place++) {
        struct ref_fault fault;
        if (!(is_library ? check_library : check_peer)(call, place, &fault))
            return format_text("%s: %s", row_title(call->rows, call_row_index(call, place)),
                               fault.message);
    }
    return NULL;
}

const char *find_fault(const struct contender *contender, void *state, struct call *call) {
    if (contender->kind == CONTENDER_LIMIT)
        return NULL;
    if (contender->collect)
        contender->collect(state, call);
    /* A plug-in may have told the processor to flush denormals, or to round another way. */
    fenv_t its_own;
    fegetenv(&its_own);
    fesetenv(FE_DFL_ENV);
    const char *fault = check_batch(call, contender->kind == CONTENDER_KERNEL);
    fesetenv(&its_own);
    return fault;
}
