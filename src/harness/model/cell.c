#include "harness/model/cell.h"

#include "core/parameters.h"
#include "harness/model/axis.h"
#include "harness/util/text.h"

#include <glib.h>

const char *const job_names[] = {"top_k", "top_p",   "chain",  "request", "min_p", "draw",
                                 "apply", "softmax", "cumsum", "limit",   NULL};
const char *const cache_state_names[] = {"warm", "cold", "engine", NULL};
const char *const half_names[] = {"tuning", "validation", NULL};

static const struct {
    const char *limit;
    struct cell usual; /* its members that are not zero replace the axes' usual values */
} jobs[JOB_COUNT] = {
    [JOB_TOP_K] = {"read", {.k = 40}},
    [JOB_TOP_P] = {"read", {.p = 0.9}},
    [JOB_CHAIN] = {"read", {.k = 40, .p = 0.95, .temperature = 0.8}},
    [JOB_REQUEST] = {"read", {.k = 40, .p = 0.95, .temperature = 0.8, .history = 64}},
    [JOB_MIN_P] = {"read", {.min_p = 0.05}},
    [JOB_DRAW] = {.limit = "exp"},
    [JOB_APPLY] = {"copy", {.k = 50, .p = 0.9}},
    [JOB_SOFTMAX] = {.limit = "exp"},
    [JOB_CUMSUM] = {.limit = "copy"},
    [JOB_LIMIT] = {.limit = "read"},
};

struct cell usual_cell(enum job job) {
    struct cell cell = {0};
    FOR_EACH_AXIS (axis) {
        struct value own = cell_get(&jobs[job].usual, axis);
        cell_set(&cell, axis, own.number != 0 ? own : usual_value(axis));
    }
    cell.job = job;
    return cell;
}

const char *job_limit(enum job job) { return jobs[job].limit; }

struct cell limit_cell(const struct cell *cell, const char *limit) {
    struct cell pass = usual_cell(JOB_LIMIT);
    pass.contender = limit;
    cell_copy_axes(&pass, cell,
                   axes_that_apply(&pass) & ~AXIS_BIT(job) & ~axes_with_role(ROLE_CONTENDER));
    return pass;
}

const char *cell_isa(const struct cell *cell) { return *cell->own_isa ? cell->own_isa : cell->isa; }

tkp_params cell_params(const struct cell *cell) {
    tkp_params params = TKP_PARAMS_INIT;
    FOR_EACH_AXIS (axis)
        if (axis->parameter)
            tkp_parameter_set(tkp_find_parameter(axis->parameter), &params,
                              cell_get(cell, axis).number);
    return params;
}

const char *cell_name(const struct cell *cell) {
    struct names parts = {0};
    axis_set unusual = unusual_axes(cell, "");
    FOR_EACH_AXIS (axis) {
        if (!(axis->is_required && axis_applies(axis, cell)) && !(unusual & axis_bit(axis)))
            continue;
        const char *text = value_text(axis, cell_get(cell, axis));
        APPEND(parts, axis->is_bare ? text : format_text("%s:%s", axis->key, text));
    }
    return join_text("/", parts);
}

const char *job_title(enum job job) {
    return g_strdelimit(format_text("%s", job_names[job]), "_", '-');
}

const char *contender_title(const struct cell *cell) {
    struct names parts = {0};
    APPEND(parts, cell->contender);
    axis_set carried =
        unusual_axes(cell, "") & axes_with_role(ROLE_CONTENDER) & ~AXIS_BIT(contender);
    FOR_EACH_AXIS_IN (axis, carried) {
        const char *text = value_text(axis, cell_get(cell, axis));
        APPEND(parts, axis->option ? format_text("%s=%s", axis->option, text) : text);
    }
    return join_text(":", parts);
}
