#include "core/logprobs.h"

#include "core/batch.h"
#include "core/distribution.h"
#include "core/error.h"

#include <inttypes.h>

tkp_status tkp_check_logprobs(const tkp_batch *batch, const tkp_logprobs *logprobs,
                              tkp_error *error) {
    if (logprobs->of != TKP_LOGPROBS_RAW && logprobs->of != TKP_LOGPROBS_SAMPLED)
        return OUT_OF_RANGE(error, NO_ROW, "logprobs_of must be raw or sampled, not %d",
                            (int)logprobs->of);
    if (logprobs->width > TKP_MAX_VOCAB)
        return BAD_ARGUMENT(error, "the logprobs' width must be at most %d, not %zu", TKP_MAX_VOCAB,
                            logprobs->width);
    TRY(tkp_check_array(batch, logprobs->drawn, sizeof(float), "drawn", error));
    if (logprobs->width > 0) {
        TRY(tkp_check_array(batch, logprobs->top_ids, sizeof(int32_t), "top_ids", error));
        TRY(tkp_check_array(batch, logprobs->top_logprobs, sizeof(float), "top_logprobs", error));
    }
    if (!logprobs->wanted)
        return TKP_OK;
    TRY(tkp_check_array(batch, logprobs->wanted, sizeof(int32_t), "wanted", error));
    for (size_t row = 0; row < batch->rows; row++) {
        int32_t wanted = logprobs->wanted[row];
        if (wanted < -1 || wanted > (int32_t)logprobs->width)
            return OUT_OF_RANGE(error, row,
                                "wanted must be from -1 to the width, %zu, not %" PRId32,
                                logprobs->width, wanted);
    }
    return TKP_OK;
}

/* One row's part of the output. */
struct report {
    size_t wanted, listed;
    int32_t *ids;
    float *logprobs;
    struct weighing weighing;
    double log_total;
    float drawn_logit;
};

/* From the logit, not from its weight, so that it is accurate where exp underflows. */
static float logprob_of(const struct report *report, float logit) {
    struct weighing weighing = report->weighing;
    double below_best = logit == weighing.best ? 0 : (double)logit - weighing.best;
    return (float)(below_best * weighing.inverse_temperature - report->log_total);
}

static void take_total(struct report *report, const struct job *job,
                       struct distribution distribution) {
    report->weighing = distribution.weighing;
    report->log_total = same_log(tkp_denominator(job, distribution));
}

static void take_list(struct report *report, const struct tokens *ranked) {
    report->listed = smaller(report->wanted, ranked->count);
    for (size_t rank = 0; rank < report->listed; rank++) {
        report->ids[rank] = (int32_t)ranked->ids[rank];
        report->logprobs[rank] = logprob_of(report, ranked->logits[rank]);
    }
}

static tkp_status draw_raw(const tkp_context *context, struct job *job, const tkp_params *params,
                           double uniform, int32_t *token, struct report *report) {
    TRY(tkp_rank_best(context, job, smaller(larger(report->wanted, 1), job->row.vocab)));
    take_total(report, job,
               (struct distribution){true, {job->tokens.logits[0], 1}, TKP_TIES_EXACT, 0});
    take_list(report, &job->tokens);
    make_edits(job, params);
    TRY(tkp_filter_and_draw(context, job, params, uniform, token));
    report->drawn_logit = logit_at(&job->row, stored_dtype(&job->row), (size_t)*token);
    return TKP_OK;
}

static tkp_status draw_sampled(const tkp_context *context, struct job *job,
                               const tkp_params *params, double uniform, int32_t *token,
                               struct report *report) {
    struct distribution distribution;
    make_edits(job, params);
    TRY(tkp_find_distribution(context, job, params, &distribution));
    struct token drawn = tkp_draw(job, &distribution, uniform, true);
    *token = drawn.id;
    report->drawn_logit = drawn.logit;
    take_total(report, job, distribution);
    if (report->wanted > 0)
        tkp_rank_likeliest(context, job, distribution, report->wanted);
    take_list(report, &job->tokens);
    return TKP_OK;
}

tkp_status tkp_draw_with_logprobs(const tkp_context *context, struct job *job,
                                  const tkp_params *params, double uniform, int32_t *token,
                                  const tkp_logprobs *logprobs, size_t index) {
    int32_t wanted = logprobs->wanted ? logprobs->wanted[index] : (int32_t)logprobs->width;
    struct report report = {0};
    if (logprobs->width > 0) {
        report.wanted = wanted > 0 ? (size_t)wanted : 0;
        report.ids = logprobs->top_ids + index * logprobs->width;
        report.logprobs = logprobs->top_logprobs + index * logprobs->width;
    }
    bool is_raw = logprobs->of == TKP_LOGPROBS_RAW;
    tkp_status status;
    if (wanted < 0) {
        make_edits(job, params);
        status = tkp_filter_and_draw(context, job, params, uniform, token);
    } else {
        status = (is_raw ? draw_raw : draw_sampled)(context, job, params, uniform, token, &report);
    }
    bool has_logprobs = status == TKP_OK && wanted >= 0;
    logprobs->drawn[index] = has_logprobs ? logprob_of(&report, report.drawn_logit) : NAN;
    for (size_t rank = has_logprobs ? report.listed : 0; rank < logprobs->width; rank++) {
        report.ids[rank] = -1;
        report.logprobs[rank] = -INFINITY;
    }
    return status;
}
