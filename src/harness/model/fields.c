#include "harness/model/fields.h"

#include "core/name_lists.h"
#include "harness/model/results.h"
#include "harness/util/text.h"

#include <math.h>

#define FIELD(record, member, name, kind)                                                          \
    .key = (name), .type = FIELD_##kind, .offset = offsetof(struct record, member)
#define NAMED(record, member, kind) FIELD(record, member, #member, kind)

#define NOT_NEGATIVE .allowed = {0, 1e15}

const struct field measurement_fields[] = {
    {NAMED(measurement, kind, CHOICE), .is_required = true, .choices = contender_kind_names},
    {NAMED(measurement, calls, WHOLE), NOT_NEGATIVE},
    {NAMED(measurement, spread, REAL), NOT_NEGATIVE},
    {FIELD(measurement, tail, "tail_us", REAL), NOT_NEGATIVE},
    {0},
};

const struct field machine_fields[] = {
    {NAMED(machine, host, TEXT)},
    {NAMED(machine, cpu, TEXT)},
    {NAMED(machine, arch, TEXT)},
    {NAMED(machine, os, TEXT)},
    {NAMED(machine, isas, TEXT)},
    {NAMED(machine, core_kind, TEXT)},
    {NAMED(machine, cpus, WHOLE), NOT_NEGATIVE},
    {NAMED(machine, cpu_index, WHOLE), NOT_NEGATIVE},
    {NAMED(machine, pinned, BOOL)},
    {FIELD(machine, cache_bytes[0], "l1_bytes", WHOLE), NOT_NEGATIVE},
    {FIELD(machine, cache_bytes[1], "l2_bytes", WHOLE), NOT_NEGATIVE},
    {FIELD(machine, cache_bytes[2], "l3_bytes", WHOLE), NOT_NEGATIVE},
    {FIELD(machine, cache_sharing[0], "l1_cpus", WHOLE), NOT_NEGATIVE},
    {FIELD(machine, cache_sharing[1], "l2_cpus", WHOLE), NOT_NEGATIVE},
    {FIELD(machine, cache_sharing[2], "l3_cpus", WHOLE), NOT_NEGATIVE},
    {0},
};

const struct field build_fields[] = {
    {NAMED(build, version, TEXT)}, {NAMED(build, id, TEXT)},        {NAMED(build, compiler, TEXT)},
    {NAMED(build, flags, TEXT)},   {NAMED(build, libraries, TEXT)}, {0},
};

const struct field interference_fields[] = {
    {NAMED(interference, seconds, REAL), NOT_NEGATIVE},
    {NAMED(interference, lost_seconds, REAL), NOT_NEGATIVE},
    {NAMED(interference, calls, WHOLE), NOT_NEGATIVE},
    {NAMED(interference, preempted_calls, WHOLE), NOT_NEGATIVE},
    {0},
};

const struct field description_fields[] = {
    {NAMED(description, name, TEXT), .is_required = true},
    {NAMED(description, summary, TEXT)},
    {NAMED(description, group, TEXT)},
    {NAMED(description, checksum, TEXT)},
    {NAMED(description, compiler, TEXT)},
    {NAMED(description, flags, TEXT)},
    {0},
};

const struct field question_fields[] = {
    {NAMED(question, first, TEXT)},
    {NAMED(question, second, TEXT)},
    {NAMED(question, against, REAL), .allowed = {-1, TKP_MAX_VOCAB}},
    {0},
};

const struct field results_fields[] = {
    {NAMED(results, label, TEXT)},
    {NAMED(results, date, TEXT)},
    {NAMED(results, command, TEXT)},
    {NAMED(results, complete, BOOL)},
    {0},
};

const struct field *cell_fields(void) {
    static const enum field_type types[] = {[TYPE_CHOICE] = FIELD_CHOICE,
                                            [TYPE_NAME] = FIELD_TEXT,
                                            [TYPE_WHOLE] = FIELD_WHOLE,
                                            [TYPE_REAL] = FIELD_REAL,
                                            [TYPE_RANGE] = FIELD_REAL};
    static struct field fields[2 * AXIS_COUNT + 1];
    struct field *field = fields;
    FOR_EACH_AXIS (axis) {
        /* The usual value may lie below the option's range, and then turns the axis off. */
        struct range allowed = axis_range(axis);
        allowed.low = fmin(allowed.low, usual_value(axis).number);
        for (size_t end = 0; end < (axis->type == TYPE_RANGE ? 2 : 1); end++)
            *field++ = (struct field){axis->stored_as[end] ? axis->stored_as[end] : axis->key,
                                      types[axis->type],
                                      axis->offset + end * offsetof(struct range, high),
                                      axis->is_required,
                                      allowed,
                                      axis->choices};
    }
    return fields;
}

static json_t *field_to_json(const struct field *field, const void *member) {
    switch (field->type) {
    case FIELD_TEXT:
        return json_string(*(const char *const *)member ? *(const char *const *)member : "");
    case FIELD_BOOL:
        return json_boolean(*(const bool *)member);
    case FIELD_WHOLE:
        return json_integer(*(const int64_t *)member);
    case FIELD_REAL:
        return json_real(*(const double *)member);
    default:
        return json_string(field->choices[*(const unsigned *)member]);
    }
}

json_t *fields_to_json(const struct field *fields, const void *record) {
    json_t *object = json_object();
    for (const struct field *field = fields; field->key; field++)
        json_object_set_new(object, field->key,
                            field_to_json(field, (const char *)record + field->offset));
    return object;
}

static bool read_number(const struct field *field, const json_t *value, void *member,
                        struct failure *failure) {
    double number = json_number_value(value);
    bool whole = field->type == FIELD_WHOLE;
    if (!json_is_number(value) || number < field->allowed.low || number > field->allowed.high ||
        (whole && number != floor(number)))
        return fail(failure, "\"%s\" must be a %snumber from %.12g to %.12g, without quotes",
                    field->key, whole ? "whole " : "", field->allowed.low, field->allowed.high);
    if (whole)
        *(int64_t *)member = (int64_t)number;
    else
        *(double *)member = number + 0.0; /* -0 is 0 */
    return true;
}

static bool read_text(const struct field *field, const char *text, void *member,
                      struct failure *failure) {
    if (!text)
        return fail(failure, "\"%s\" must be a string", field->key);
    if (field->type == FIELD_TEXT) {
        *(const char **)member = printable(text);
        return true;
    }
    int choice = tkp_name_index(field->choices, text);
    if (choice < 0)
        return fail(failure, "\"%s\" has the unknown value \"%.40s\"", field->key, text);
    *(unsigned *)member = (unsigned)choice;
    return true;
}

static bool read_field(const struct field *field, const json_t *value, void *member,
                       struct failure *failure) {
    if (!value || json_is_null(value))
        return !field->is_required || fail(failure, "\"%s\" is missing", field->key);
    if (field->type == FIELD_TEXT || field->type == FIELD_CHOICE)
        return read_text(field, json_string_value(value), member, failure);
    if (field->type != FIELD_BOOL)
        return read_number(field, value, member, failure);
    *(bool *)member = json_is_true(value);
    return json_is_boolean(value) || fail(failure, "\"%s\" must be true or false", field->key);
}

bool fields_from_json(const struct field *fields, const json_t *object, void *record,
                      struct failure *failure) {
    for (const struct field *field = fields; field->key; field++)
        if (!read_field(field, json_object_get(object, field->key), (char *)record + field->offset,
                        failure))
            return false;
    return true;
}
