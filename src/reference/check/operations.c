#include "reference/check/operations.h"

#include <string.h>

static size_t logit_size(const struct question *question) {
    return ref_dtype_size(question->batch.dtype);
}

/* The batch to run on: in place, a copy of the row in the output. */
static tkp_batch input_for(const struct question *question, const struct guarded *out) {
    tkp_batch batch = question->batch;
    if (question->settings.in_place && out->size == batch.vocab * logit_size(question))
        batch.logits = memcpy(out->data, batch.logits, out->size);
    return batch;
}

static bool judge_draw(const struct question *question, const struct answer *answer,
                       struct ref_fault *fault) {
    int32_t token = answer->facts.token;
    if (!ref_check_draw(&question->expected, question->settings.uniform, token, fault))
        return false;
    return question->token < 0 || token == question->token ||
           ref_reject(fault, "drew %d, but an earlier call drew %d", token, question->token);
}

static struct answer_sizes candidates_sizes(const struct question *question) {
    size_t width = question->settings.list_width;
    return (struct answer_sizes){width * sizeof(int32_t), width * sizeof(float)};
}

static tkp_status run_candidates(tkp_context *context, const struct question *question,
                                 struct answer *answer) {
    const struct settings *settings = &question->settings;
    tkp_candidate_list list = {
        .width = settings->list_width,
        .ids = (int32_t *)answer->exact.data,
        .probabilities = (float *)answer->rough.data,
        .counts = &answer->facts.count,
        .kept = &answer->facts.kept,
        .tokens = settings->omit_optional ? NULL : &answer->facts.token,
    };
    return tkp_candidates(context, &question->batch, &settings->params, 1,
                          settings->omit_optional ? NULL : &settings->uniform, &list, NULL);
}

static bool judge_candidates(const struct question *question, const struct answer *answer,
                             struct ref_fault *fault) {
    const int32_t *ids = (const int32_t *)answer->exact.data;
    const float *probabilities = (const float *)answer->rough.data;
    size_t width = question->settings.list_width;
    size_t kept = (size_t)answer->facts.kept;
    size_t count = kept < width ? kept : width;
    if ((size_t)answer->facts.count != count)
        return ref_reject(fault, "listed %d of %zu kept", answer->facts.count, kept);
    if (!is_untouched(ids + count, (width - count) * sizeof *ids) ||
        !is_untouched(probabilities + count, (width - count) * sizeof *probabilities))
        return ref_reject(fault, "wrote past its count of %zu", count);
    return ref_check_candidates(&question->expected, kept, count, ids, probabilities, fault) &&
           (question->settings.omit_optional || judge_draw(question, answer, fault));
}

static struct answer_sizes sample_sizes(const struct question *question) {
    (void)question;
    return (struct answer_sizes){0, 0};
}

static tkp_status run_sample(tkp_context *context, const struct question *question,
                             struct answer *answer) {
    return tkp_sample(context, &question->batch, &question->settings.params, 1,
                      &question->settings.uniform, &answer->facts.token, NULL);
}

/* All of it must have the same bits everywhere: the drawn token's, the ids, then their own. */
static struct answer_sizes logprobs_sizes(const struct question *question) {
    return (struct answer_sizes){(1 + 2 * question->settings.logprobs_width) * sizeof(float), 0};
}

static tkp_logprobs logprobs_in(const struct question *question, const struct answer *answer) {
    const struct settings *settings = &question->settings;
    float *floats = (float *)answer->exact.data;
    size_t width = settings->logprobs_width;
    return (tkp_logprobs){settings->logprobs_of,
                          floats,
                          width,
                          width ? (int32_t *)floats + 1 : NULL,
                          width ? floats + 1 + width : NULL,
                          settings->omit_optional ? NULL : &settings->logprobs_wanted};
}

static tkp_status run_logprobs(tkp_context *context, const struct question *question,
                               struct answer *answer) {
    tkp_logprobs logprobs = logprobs_in(question, answer);
    return tkp_sample_logprobs(context, &question->batch, &question->settings.params, 1,
                               &question->settings.uniform, &answer->facts.token, &logprobs, NULL);
}

static tkp_status row_status(const struct question *question) {
    return question->expected.row->status;
}

/* Raw log-probabilities need the row to be good before its edits too. */
static tkp_status logprobs_status(const struct question *question) {
    const struct settings *settings = &question->settings;
    bool reads_raw = settings->logprobs_of == TKP_LOGPROBS_RAW &&
                     (settings->omit_optional || settings->logprobs_wanted >= 0);
    return reads_raw && question->raw->status != TKP_OK ? question->raw->status
                                                        : row_status(question);
}

static bool judge_logprobs(const struct question *question, const struct answer *answer,
                           struct ref_fault *fault) {
    tkp_logprobs logprobs = logprobs_in(question, answer);
    int32_t token = answer->facts.token;
    bool drew_right = answer->facts.status == TKP_OK
                          ? judge_draw(question, answer, fault)
                          : token == -1 || ref_reject(fault, "a bad row drew %d, not -1", token);
    return drew_right &&
           ref_check_logprobs(&question->expected, question->raw, token, &logprobs, fault);
}

static struct answer_sizes apply_sizes(const struct question *question) {
    return (struct answer_sizes){question->batch.vocab * logit_size(question), 0};
}

static tkp_status run_apply(tkp_context *context, const struct question *question,
                            struct answer *answer) {
    tkp_batch batch = input_for(question, &answer->exact);
    return tkp_apply(context, &batch, &question->settings.params, 1, answer->exact.data, 0, NULL);
}

static bool judge_apply(const struct question *question, const struct answer *answer,
                        struct ref_fault *fault) {
    const struct ref_expectation *expected = &question->expected;
    return expected->row == question->raw ? ref_check_apply(expected, answer->exact.data, fault)
                                          : ref_check_rounded_apply(expected, answer->exact.data,
                                                                    question->batch.dtype, fault);
}

/* Sometimes wider than k, for the padding. */
static size_t top_k_width(const struct question *question) {
    const struct settings *settings = &question->settings;
    size_t vocab = question->batch.vocab;
    return (settings->k < (int64_t)vocab ? (size_t)settings->k : vocab) + 3 * settings->in_place;
}

static struct answer_sizes top_k_sizes(const struct question *question) {
    size_t width = top_k_width(question);
    return (struct answer_sizes){width * sizeof(int32_t), question->settings.omit_optional
                                                              ? 0
                                                              : width * logit_size(question)};
}

static void *top_k_values(const struct answer *answer) {
    return answer->rough.size ? answer->rough.data : NULL;
}

static tkp_status run_top_k(tkp_context *context, const struct question *question,
                            struct answer *answer) {
    return tkp_top_k(context, &question->batch, &question->settings.k, 1, top_k_width(question),
                     (int32_t *)answer->exact.data, top_k_values(answer), NULL);
}

static bool judge_top_k(const struct question *question, const struct answer *answer,
                        struct ref_fault *fault) {
    return ref_check_top_k(question->expected.row, &ref_promised, question->settings.k,
                           top_k_width(question), (const int32_t *)answer->exact.data,
                           top_k_values(answer), fault);
}

static struct answer_sizes float_row_sizes(const struct question *question) {
    return (struct answer_sizes){0, question->batch.vocab * sizeof(float)};
}

static tkp_status run_softmax(tkp_context *context, const struct question *question,
                              struct answer *answer) {
    tkp_batch batch = input_for(question, &answer->rough);
    return tkp_softmax(context, &batch, (float *)answer->rough.data, 0, NULL);
}

static bool judge_softmax(const struct question *question, const struct answer *answer,
                          struct ref_fault *fault) {
    return ref_check_softmax(question->expected.row, &ref_promised,
                             (const float *)answer->rough.data, fault);
}

/* No row is bad for cumsum, so its success stands for the status that the others must give. */
static tkp_status run_cumsum(tkp_context *context, const struct question *question,
                             struct answer *answer) {
    tkp_batch batch = input_for(question, &answer->rough);
    tkp_status status = tkp_cumsum(context, &batch, (float *)answer->rough.data, 0, NULL);
    return status == TKP_OK ? row_status(question) : TKP_ERROR_ARGUMENT;
}

static bool judge_cumsum(const struct question *question, const struct answer *answer,
                         struct ref_fault *fault) {
    return ref_check_cumsum(question->expected.row, &ref_promised,
                            (const float *)answer->rough.data, fault);
}

static const struct operation candidates = {"candidates",   USES_SLOT_OF_PARAMS, candidates_sizes,
                                            run_candidates, judge_candidates,    row_status};
static const struct operation sample = {"sample",   USES_SLOT_OF_PARAMS, sample_sizes,
                                        run_sample, judge_draw,          row_status};
static const struct operation logprobs = {"logprobs",   USES_SLOT_OF_PARAMS, logprobs_sizes,
                                          run_logprobs, judge_logprobs,      logprobs_status};
static const struct operation apply = {"apply",   USES_SLOT_OF_PARAMS, apply_sizes,
                                       run_apply, judge_apply,         row_status};
static const struct operation top_k = {"top_k",   USES_TOP_K_SLOT, top_k_sizes,
                                       run_top_k, judge_top_k,     row_status};
static const struct operation softmax = {"softmax",   USES_NO_KERNEL, float_row_sizes,
                                         run_softmax, judge_softmax,  row_status};
static const struct operation cumsum = {"cumsum",   USES_NO_KERNEL, float_row_sizes,
                                        run_cumsum, judge_cumsum,   row_status};

const struct operation *const plain_operations[] = {&candidates, &sample, &apply, &top_k,
                                                    &softmax,    &cumsum, NULL};
const struct operation *const request_operations[] = {&candidates, &sample, &apply, &logprobs,
                                                      NULL};
