#include "core/parameters.h"

#include "core/error.h"
#include "core/name_lists.h"
#include "kernels/hot.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

const tkp_params tkp_default_params = TKP_PARAMS_INIT;

#define PARAMETER(member, kind)                                                                    \
    .name = #member, .offset = offsetof(tkp_params, member), .type = TKP_PARAMETER_##kind
#define RANGE(from, to, in_words) .lowest = (from), .highest = (to), .valid = (in_words)
#define FINITE_FLOAT RANGE(-FLT_MAX, FLT_MAX, "a finite float32")

const struct tkp_parameter tkp_parameters[TKP_PARAMETER_COUNT] = {
    {PARAMETER(top_k, INTEGER), RANGE(-INFINITY, INFINITY, "an integer"),
     .help = "keep the best k tokens; 0 is off"},
    {PARAMETER(top_p, REAL), RANGE(0, 1, "from 0 to 1"),
     .help = "keep the fewest tokens whose probabilities reach p; 1 is off"},
    {PARAMETER(min_p, REAL), RANGE(0, 1, "from 0 to 1"),
     .help = "keep the tokens at least this many times as likely as the best; 0 is off"},
    {PARAMETER(temperature, REAL), RANGE(1e-30, 1e30, "0, or from 1e-30 to 1e30"),
     .allows_zero = true, .help = "divide the logits by this; 0 is greedy"},
    {PARAMETER(min_keep, INTEGER), RANGE(1, INFINITY, "at least 1"),
     .help = "no filter keeps fewer tokens"},
    {PARAMETER(ties, CHOICE), RANGE(TKP_TIES_EXACT, TKP_TIES_KEEP, "exact or keep"),
     .choices = tkp_ties_names,
     .help = "whether top-k keeps exactly k, or all that tie with the last"},
    {PARAMETER(temperature_last, FLAG), RANGE(0, 1, "true or false"),
     .help = "filter at temperature 1, as llama.cpp does"},
    {PARAMETER(logit_bias, BIASES), .is_edit = true, .valid = "finite or -inf",
     .help = "values to add to tokens' logits; -inf bans a token"},
    {PARAMETER(repetition_penalty, REAL), .is_edit = true,
     RANGE(FLT_TRUE_MIN, FLT_MAX, "a finite float32 above 0"),
     .help = "scale down the logits of the prompt's and history's tokens; 1 is off"},
    {PARAMETER(frequency_penalty, REAL), .is_edit = true, FINITE_FLOAT,
     .help = "take this off a logit for each time that its token is in the history"},
    {PARAMETER(presence_penalty, REAL), .is_edit = true, FINITE_FLOAT,
     .help = "take this off the logit of each token in the history"},
    {PARAMETER(prompt, IDS), .is_edit = true, .valid = "token ids",
     .help = "the prompt's tokens, for the repetition penalty"},
    {PARAMETER(history, IDS), .is_edit = true, .valid = "token ids",
     .help = "the tokens generated so far, for all three penalties"},
    {PARAMETER(allowed, BITMASK), .is_edit = true, .valid = "a bitmask of int32 words",
     .help = "the only tokens that may be drawn"},
};

_Static_assert(sizeof(tkp_ties) == sizeof(int), "a choice is stored as an int");

const struct tkp_parameter *tkp_find_parameter(const char *name) {
    for (size_t i = 0; i < TKP_PARAMETER_COUNT; i++) {
        if (strcmp(tkp_parameters[i].name, name) == 0)
            return &tkp_parameters[i];
    }
    return NULL;
}

static const void *member_of(const struct tkp_parameter *parameter, const tkp_params *params) {
    return (const char *)params + parameter->offset;
}

double tkp_parameter_get(const struct tkp_parameter *parameter, const tkp_params *params) {
    const void *member = member_of(parameter, params);
    switch (parameter->type) {
    case TKP_PARAMETER_INTEGER:
        return (double)*(const int64_t *)member;
    case TKP_PARAMETER_CHOICE:
        return *(const int *)member;
    case TKP_PARAMETER_FLAG:
        return *(const bool *)member;
    default:
        return *(const double *)member;
    }
}

void tkp_parameter_set(const struct tkp_parameter *parameter, tkp_params *params, double value) {
    void *member = tkp_parameter_member(parameter, params);
    switch (parameter->type) {
    case TKP_PARAMETER_INTEGER:
        *(int64_t *)member = value >= 0x1p63 ? INT64_MAX : (int64_t)at_least(value, -0x1p63);
        break;
    case TKP_PARAMETER_CHOICE:
        *(int *)member = value >= INT32_MAX ? INT32_MAX : (int)at_least(value, INT32_MIN);
        break;
    case TKP_PARAMETER_FLAG:
        *(bool *)member = value != 0;
        break;
    default:
        *(double *)member = value;
    }
}

ALWAYS_INLINE bool in_range(const struct tkp_parameter *parameter, double value) {
    return (USUALLY(value >= immediate_double(parameter->lowest)) &&
            USUALLY(value <= immediate_double(parameter->highest))) ||
           (parameter->allows_zero && value == 0);
}

bool tkp_parameter_accepts(const struct tkp_parameter *parameter, double value) {
    return in_range(parameter, value) &&
           (parameter->type == TKP_PARAMETER_REAL || value == floor(value));
}

/* What every check of a row needs. */
struct check {
    size_t vocab;
    int64_t row;
    tkp_error *error;
};

static tkp_status check_array(struct check check, const char *name, const void *array,
                              size_t count) {
    if (!array || (uintptr_t)array % sizeof(int32_t) != 0)
        return FAIL_ROW(check.error, TKP_ERROR_ARGUMENT, check.row,
                        "%s has %zu entries, but its pointer is %s", name, count,
                        array ? "not aligned to 4 bytes" : "NULL");
    return TKP_OK;
}

HOT_EDITS static tkp_status check_ids(struct check check, const char *name, const int32_t *ids,
                                      size_t count) {
    if (count > TKP_MAX_LIST)
        return OUT_OF_RANGE(check.error, check.row, "%s may have at most %d entries, not %zu", name,
                            TKP_MAX_LIST, count);
    TRY(check_array(check, name, ids, count));
    /* Without an early exit, this vectorises. Either term is negative only for a bad id. */
    uint32_t last = (uint32_t)check.vocab - 1;
    uint32_t signs = 0;
    for (size_t i = 0; i < count; i++)
        signs |= ((uint32_t)ids[i] + 1) | (last - (uint32_t)ids[i]);
    if (signs >> 31 == 0)
        return TKP_OK;
    while (*ids >= -1 && *ids <= (int32_t)last)
        ids++;
    return OUT_OF_RANGE(check.error, check.row,
                        "%s holds the id %" PRId32 ", outside the vocabulary of %zu tokens", name,
                        *ids, check.vocab);
}

static tkp_status check_biases(struct check check, const struct tkp_parameter *parameter,
                               const tkp_bias_list *biases) {
    TRY(check_ids(check, parameter->name, biases->ids, biases->count));
    TRY(check_array(check, parameter->name, biases->values, biases->count));
    for (size_t i = 0; i < biases->count; i++) {
        if (!(biases->values[i] < INFINITY) && biases->ids[i] >= 0)
            return OUT_OF_RANGE(check.error, check.row, "%s must be %s, not %g for token %" PRId32,
                                parameter->name, parameter->valid, (double)biases->values[i],
                                biases->ids[i]);
    }
    return TKP_OK;
}

static size_t entries_in(const struct tkp_parameter *parameter, const tkp_params *params) {
    const void *member = member_of(parameter, params);
    switch (parameter->type) {
    case TKP_PARAMETER_IDS:
        return ((const tkp_id_list *)member)->count;
    case TKP_PARAMETER_BIASES:
        return ((const tkp_bias_list *)member)->count;
    case TKP_PARAMETER_BITMASK:
        return ((const tkp_bitmask *)member)->count;
    default:
        return 0;
    }
}

ALWAYS_INLINE tkp_status check_list(struct check check, const struct tkp_parameter *parameter,
                                    const tkp_params *params) {
    const void *member = member_of(parameter, params);
    size_t count = entries_in(parameter, params);
    if (count == 0)
        return TKP_OK;
    if (parameter->type == TKP_PARAMETER_IDS)
        return check_ids(check, parameter->name, ((const tkp_id_list *)member)->ids, count);
    if (parameter->type == TKP_PARAMETER_BIASES)
        return check_biases(check, parameter, member);
    return check_array(check, parameter->name, ((const tkp_bitmask *)member)->words, count);
}

ALWAYS_INLINE bool is_out_of_range(const struct tkp_parameter *parameter,
                                   const tkp_params *params) {
    return tkp_parameter_is_scalar(parameter) &&
           !in_range(parameter, tkp_parameter_get(parameter, params));
}

OUT_OF_LINE static tkp_status check_each(const tkp_params *params, size_t vocab, int64_t row,
                                         tkp_error *error) {
    for (size_t i = 0; i < TKP_PARAMETER_COUNT; i++) {
        const struct tkp_parameter *parameter = &tkp_parameters[i];
        if (is_out_of_range(parameter, params))
            return OUT_OF_RANGE(error, row, "%s must be %s, not %.15g", parameter->name,
                                parameter->valid, tkp_parameter_get(parameter, params));
        TRY(check_list((struct check){vocab, row, error}, parameter, params));
    }
    return TKP_OK;
}

HOT_EDITS static tkp_status check_lists(const tkp_params *params, size_t vocab, int64_t row,
                                        tkp_error *error) {
#pragma GCC unroll 32
    for (size_t i = 0; i < TKP_PARAMETER_COUNT; i++)
        TRY(check_list((struct check){vocab, row, error}, &tkp_parameters[i], params));
    return TKP_OK;
}

/* Unrolled, the table folds into a few comparisons, and a valid call does not have to fetch it. */
HOT tkp_status tkp_check_row_params(const tkp_params *params, size_t vocab, int64_t row,
                                    tkp_error *error) {
    size_t entries = 0;
#pragma GCC unroll 32
    for (size_t i = 0; i < TKP_PARAMETER_COUNT; i++) {
        if (RARELY(is_out_of_range(&tkp_parameters[i], params)))
            return check_each(params, vocab, row, error);
        entries |= entries_in(&tkp_parameters[i], params);
    }
    if (USUALLY(entries == 0))
        return TKP_OK;
    TOUCH_SECTION(hot_edits);
    return check_lists(params, vocab, row, error);
}
