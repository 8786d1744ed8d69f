#include "harness/data/operations/parameters.h"

#include "core/name_lists.h"
#include "harness/util/text.h"

#include <glib.h>

const char *parameter_option(const struct tkp_parameter *parameter) {
    return g_strdelimit(format_text("--%s", parameter->name), "_", '-');
}

static bool is_given(const struct operation *operation, const char *name) {
    const struct given_parameter *given =
        &operation->parameters[tkp_find_parameter(name) - tkp_parameters];
    return given->values || given->lists || given->is_set;
}

/* An option that would do nothing is a mistake, and would otherwise go unnoticed. */
static bool check_options_act(const struct operation *operation, struct failure *failure) {
    bool has_prompt = is_given(operation, "prompt");
    bool has_history = is_given(operation, "history");
    bool scales = is_given(operation, "repetition_penalty");
    bool subtracts =
        is_given(operation, "frequency_penalty") || is_given(operation, "presence_penalty");
    const struct {
        bool is_broken;
        const char *message;
    } rules[] = {
        {operation->kind == OPERATION_TOP_K && !operation->listed, "expected --top-k K"},
        {operation->seed && operation->uniform, "give --seed or --uniform, not both"},
        {operation->step && !operation->seed, "--step needs --seed"},
        {operation->logprobs_of && !operation->listed, "--logprobs-of needs --logprobs"},
        {scales && !has_prompt && !has_history, "--repetition-penalty needs --prompt or --history"},
        {subtracts && !has_history, "--frequency-penalty and --presence-penalty need --history"},
        {has_prompt && !scales, "--prompt needs --repetition-penalty, the only one that reads it"},
        {has_history && !scales && !subtracts,
         "--history needs --repetition-penalty, --frequency-penalty or --presence-penalty"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (rules[i].is_broken)
            return fail_usage(failure, "%s", rules[i].message);
    return true;
}

static bool open_parameter(struct parameters *parameters, size_t index,
                           const struct operation *operation, const struct reader *logits,
                           struct failure *failure) {
    const struct tkp_parameter *parameter = &tkp_parameters[index];
    const struct given_parameter *given = &operation->parameters[index];
    if (given->lists)
        return edit_open(&parameters->edits[index], parameter, given->lists, logits,
                         (size_t)operation->threads, failure);
    struct value_option option = {parameter_option(parameter),
                                  parameter->choices                      ? VALUE_CHOICE
                                  : parameter->type == TKP_PARAMETER_REAL ? VALUE_REAL
                                                                          : VALUE_WHOLE,
                                  parameter->choices};
    return parse_row_values(option, given->is_set ? "1" : given->values, logits->layout.rows,
                            &parameters->scalars[index], failure);
}

static bool parse_listed(struct parameters *parameters, const struct operation *operation,
                         const struct layout *logits, struct failure *failure) {
    bool ranks = operation->kind == OPERATION_TOP_K;
    struct value_option option = {.name = ranks ? "--top-k" : "--logprobs", .type = VALUE_WHOLE};
    int least = ranks ? 1 : 0;
    if (!parse_row_values(option, operation->listed, logits->rows, &parameters->listed, failure))
        return false;
    parameters->most_listed = (size_t)least;
    FOR_EACH (listed, parameters->listed) {
        if (listed->number < least)
            return fail_usage(failure, "%s must be at least %d, not %g", option.name, least,
                              listed->number);
        listed->number = MIN(listed->number, (double)logits->vocab);
        parameters->most_listed = MAX(parameters->most_listed, (size_t)listed->number);
    }
    return true;
}

static bool parse_draw(struct parameters *parameters, const struct operation *operation,
                       size_t rows, struct failure *failure) {
    const struct value_option uniform = {.name = "--uniform", .type = VALUE_REAL};
    const struct value_option seed = {.name = "--seed", .type = VALUE_UINT64};
    const struct value_option step = {.name = "--step", .type = VALUE_UINT64};
    const struct value_option of = {"--logprobs-of", VALUE_CHOICE, tkp_logprobs_of_names};
    struct row_values logprobs_of;
    if (!parse_row_values(uniform, operation->uniform, rows, &parameters->uniforms, failure) ||
        !parse_row_values(seed, operation->seed, rows, &parameters->seeds, failure) ||
        !parse_row_values(step, operation->step, rows, &parameters->steps, failure) ||
        !parse_row_values(of, operation->logprobs_of, 1, &logprobs_of, failure))
        return false;
    if (logprobs_of.count > 0)
        parameters->logprobs_of = (tkp_logprobs_of)logprobs_of.items[0].number;
    /* A fresh seed has few enough bits for any JSON reader to keep them all. */
    if (operation->kind == OPERATION_SAMPLE && !operation->uniform && !operation->seed)
        APPEND(parameters->seeds, (union row_value){.uint64 = g_random_int()});
    FOR_EACH (value, parameters->uniforms)
        if (!(value->number >= 0 && value->number < 1))
            return fail_usage(failure, "--uniform must be at least 0 and below 1, not %.15g",
                              value->number);
    return true;
}

bool parameters_read(struct parameters *parameters, size_t first, size_t count,
                     struct failure *failure) {
    for (size_t index = 0; index < TKP_PARAMETER_COUNT; index++) {
        struct row_values values = parameters->scalars[index];
        struct edit *edit = &parameters->edits[index];
        if (!edit_read(edit, first, count, failure))
            return false;
        for (size_t row = 0; edit->row_count > 0 && row < count; row++)
            edit_set(edit, first + row, &parameters->params[row]);
        for (size_t row = 0; values.count > 0 && row < count; row++)
            tkp_parameter_set(&tkp_parameters[index], &parameters->params[row],
                              value_for_row(values, first + row).number);
    }
    return true;
}

/* `rows` is 1 if they are all alike. */
static bool check_rows(struct parameters *parameters, size_t rows, size_t vocab,
                       struct failure *failure) {
    for (size_t row = 0; row < rows; row++) {
        size_t index = row % parameters->window_rows;
        if (index == 0 &&
            !parameters_read(parameters, row, MIN(parameters->window_rows, rows - row), failure))
            return false;
        tkp_error error;
        if (tkp_check_row_params(&parameters->params[index], vocab, rows > 1 ? (int64_t)row : -1,
                                 &error) != TKP_OK)
            return fail_with_error(failure, &error);
    }
    return true;
}

bool parameters_open(struct parameters *parameters, const struct operation *operation,
                     const struct reader *logits, struct failure *failure) {
    *parameters = (struct parameters){.window_rows = logits->window_rows};
    if (!check_options_act(operation, failure))
        return false;
    size_t distinct_rows = 1;
    for (size_t index = 0; index < TKP_PARAMETER_COUNT; index++) {
        const struct edit *edit = &parameters->edits[index];
        if (!open_parameter(parameters, index, operation, logits, failure))
            return false;
        parameters->window_rows = MIN(parameters->window_rows, edit_window_rows(edit));
        if (parameters->scalars[index].count > 1 || edit->row_count > 1)
            distinct_rows = logits->layout.rows;
    }
    parameters->params = NEW(tkp_params, parameters->window_rows);
    for (size_t row = 0; row < parameters->window_rows; row++)
        parameters->params[row] = tkp_default_params;
    return check_rows(parameters, distinct_rows, logits->layout.vocab, failure) &&
           parse_listed(parameters, operation, &logits->layout, failure) &&
           parse_draw(parameters, operation, logits->layout.rows, failure);
}

double uniform_for_row(const struct parameters *parameters, size_t row) {
    if (parameters->uniforms.count > 0)
        return value_for_row(parameters->uniforms, row).number;
    uint64_t step =
        parameters->steps.count > 0 ? value_for_row(parameters->steps, row).uint64 : row;
    return tkp_uniform(value_for_row(parameters->seeds, row).uint64, step);
}

void parameters_close(struct parameters *parameters) {
    for (size_t index = 0; index < TKP_PARAMETER_COUNT; index++)
        edit_close(&parameters->edits[index]);
}
