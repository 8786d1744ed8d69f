#include "parameters.h"

#include "columns.h"
#include "edits.h"

bool spread_params(struct call *call, size_t count) {
    if (count == 1 || count == call->params_count)
        return true;
    tkp_params *params = scratch(call, count, 1, sizeof *params);
    for (size_t row = 0; params && row < count; row++)
        params[row] = call->params[0];
    call->params = params;
    call->params_count = count;
    return params != NULL;
}

void share_member(struct call *call, size_t offset, size_t size) {
    for (size_t row = 1; row < call->params_count; row++)
        memcpy((char *)&call->params[row] + offset, (char *)call->params + offset, size);
}

/* Refuses only what the member's type cannot hold. */
static bool scalar_at(const struct tkp_parameter *parameter, const struct column *column,
                      size_t index, double *value) {
    int64_t integer = 0;
    switch (parameter->type) {
    case TKP_PARAMETER_INTEGER:
        if (!integer_at(column, index, &integer))
            return false;
        *value = (double)integer;
        return true;
    case TKP_PARAMETER_CHOICE:
        *value = column->items ? find_choice(parameter->choices, column->items[index]) : -1;
        return *value >= 0 || refuse_value(column, index, parameter->valid);
    case TKP_PARAMETER_FLAG:
        return number_at(column, index, value) &&
               (*value == 0 || *value == 1 || refuse_value(column, index, parameter->valid));
    default:
        return number_at(column, index, value) &&
               (!isnan(*value) || refuse_value(column, index, parameter->valid));
    }
}

static bool read_scalar(struct call *call, const struct tkp_parameter *parameter, PyObject *given) {
    struct column column;
    if (!read_column(call, parameter->name, given, &column) || !spread_params(call, column.count))
        return false;
    double value = 0;
    for (size_t row = 0; row < call->params_count; row++) {
        size_t index = column.count == 1 ? 0 : row;
        if (is_none_at(&column, index))
            continue;
        if (index == row && !scalar_at(parameter, &column, index, &value))
            return false;
        tkp_parameter_set(parameter, &call->params[row], value);
    }
    return true;
}

bool read_params(struct call *call) {
    call->params = scratch(call, 1, 1, sizeof *call->params);
    if (!call->params)
        return false;
    call->params[0] = (tkp_params)TKP_PARAMS_INIT;
    call->params_count = 1;
    for (int i = 0; i < TKP_PARAMETER_COUNT; i++) {
        const struct tkp_parameter *parameter = &tkp_parameters[i];
        PyObject *given = call->given[FIRST_PARAMETER + i];
        if (given && !(tkp_parameter_is_scalar(parameter) ? read_scalar(call, parameter, given)
                                                          : read_list(call, parameter, given)))
            return false;
    }
    return true;
}
