#include "harness/model/axis.h"

#include "core/name_lists.h"
#include "core/parameters.h"
#include "harness/model/published.h"
#include "harness/util/dtypes.h"
#include "harness/util/text.h"

static const char *const bucket_contenders[] = {BUCKET_KERNEL, PUBLISHED_BUCKETS, NULL};

const struct axis axes[AXIS_COUNT] = {
#define AXIS(c_type, member, type_name, role_name, ...)                                            \
    {.key = #member,                                                                               \
     .offset = offsetof(struct cell, member),                                                      \
     .type = TYPE_##type_name,                                                                     \
     .role = ROLE_##role_name,                                                                     \
     __VA_ARGS__},
#include "harness/model/axis_table.h"
#undef AXIS
};

axis_set axes_with_role(enum axis_role role) {
    axis_set found = 0;
    FOR_EACH_AXIS (axis)
        found |= axis->role == role ? axis_bit(axis) : 0;
    return found;
}

axis_set setting_axes(void) {
    axis_set found = 0;
    FOR_EACH_AXIS (axis)
        found |= axis->role == ROLE_CONTENDER && axis->type != TYPE_NAME ? axis_bit(axis) : 0;
    return found;
}

struct value cell_get(const struct cell *cell, const struct axis *axis) {
    const void *member = (const char *)cell + axis->offset;
    const struct range *range = member;
    switch (axis->type) {
    case TYPE_NAME:
        return (struct value){.name = *(const char *const *)member};
    case TYPE_CHOICE:
        return (struct value){.number = *(const unsigned *)member};
    case TYPE_WHOLE:
        return (struct value){.number = (double)*(const int64_t *)member};
    case TYPE_REAL:
        return (struct value){.number = *(const double *)member};
    default:
        return (struct value){.number = range->low, .high = range->high};
    }
}

void cell_set(struct cell *cell, const struct axis *axis, struct value value) {
    void *member = (char *)cell + axis->offset;
    switch (axis->type) {
    case TYPE_NAME:
        *(const char **)member = value.name;
        break;
    case TYPE_CHOICE:
        *(unsigned *)member = (unsigned)value.number;
        break;
    case TYPE_WHOLE:
        *(int64_t *)member = (int64_t)value.number;
        break;
    case TYPE_REAL:
        *(double *)member = value.number;
        break;
    default:
        *(struct range *)member = (struct range){value.number, value.high};
    }
}

void cell_copy_axes(struct cell *to, const struct cell *from, axis_set which) {
    FOR_EACH_AXIS_IN (axis, which)
        cell_set(to, axis, cell_get(from, axis));
}

bool axis_applies(const struct axis *axis, const struct cell *cell) {
    return (!axis->jobs || job_is_in(cell->job, axis->jobs)) &&
           (!axis->contenders || tkp_name_index(axis->contenders, cell->contender) >= 0);
}

axis_set axes_that_apply(const struct cell *cell) {
    axis_set found = 0;
    FOR_EACH_AXIS (axis)
        found |= axis_applies(axis, cell) ? axis_bit(axis) : 0;
    return found;
}

struct value usual_value(const struct axis *axis) {
    struct value value = axis->usual;
    if (axis->parameter)
        value.number = tkp_parameter_get(tkp_find_parameter(axis->parameter), &tkp_default_params);
    for (size_t index = 0; axis == &axes[AXIS_isa] && tkp_isa_name(index); index++)
        value.name = tkp_isa_name(index);
    return value;
}

struct range axis_range(const struct axis *axis) {
    if (axis->max > 0 || !axis->parameter)
        return (struct range){axis->min, axis->max};
    const struct tkp_parameter *parameter = tkp_find_parameter(axis->parameter);
    return (struct range){parameter->allows_zero ? 0 : parameter->lowest, parameter->highest};
}

int order_values(struct value a, struct value b) {
    if (a.name && b.name)
        return strcmp(a.name, b.name);
    if (a.number != b.number)
        return a.number < b.number ? -1 : 1;
    return (a.high > b.high) - (a.high < b.high);
}

int order_cells(const struct cell *a, const struct cell *b, axis_set which) {
    FOR_EACH_AXIS_IN (axis, which) {
        int order = order_values(cell_get(a, axis), cell_get(b, axis));
        if (order != 0)
            return order;
    }
    return 0;
}

axis_set axes_that_differ(const struct cell *a, const struct cell *b) {
    axis_set found = 0;
    FOR_EACH_AXIS (axis)
        found |= order_values(cell_get(a, axis), cell_get(b, axis)) ? axis_bit(axis) : 0;
    return found;
}

const char *value_text(const struct axis *axis, struct value value) {
    if (axis->type == TYPE_NAME)
        return value.name;
    if (axis->type == TYPE_CHOICE)
        return axis->choices[(size_t)value.number];
    return axis->type == TYPE_RANGE ? format_text("%.15g..%.15g", value.number, value.high)
                                    : format_text("%.15g", value.number);
}

const char *value_title(const struct axis *axis, struct value value) {
    return axis->type == TYPE_WHOLE ? number_text(value.number) : value_text(axis, value);
}

static const char *value_phrase(const struct axis *axis, struct value value) {
    const char *text = value_title(axis, value);
    if (!axis->phrase)
        return text;
    struct names around = split_text(axis->phrase, "%s");
    return format_text("%s%s%s", around.items[0], text, LAST(around));
}

const char *phrases_of(const struct cell *cell, axis_set which) {
    struct names phrases = {0};
    FOR_EACH_AXIS_IN (axis, which)
        APPEND(phrases, value_phrase(axis, cell_get(cell, axis)));
    return join_text(", ", phrases);
}

axis_set unusual_axes(const struct cell *cell, const char *usual_isa) {
    struct cell usual = {0};
    FOR_EACH_AXIS (axis)
        cell_set(&usual, axis, usual_value(axis));
    usual.isa = usual_isa;
    return axes_that_differ(cell, &usual);
}

const char *unusual_phrases(const struct cell *cell, axis_set which, const char *usual_isa) {
    return phrases_of(cell, which & unusual_axes(cell, usual_isa));
}
