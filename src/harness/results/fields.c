#include "harness/results/fields.h"

#include "harness/results/results.h"
#include "harness/workload/label.h"

#include <math.h>
#include <string.h>

#define FIELD(record, member, name, kind)                                                          \
    .key = (name), .type = (kind), .offset = offsetof(struct record, member),                      \
    .size = sizeof(((struct record *)NULL)->member)
#define NAMED(record, member, kind) FIELD(record, member, #member, kind)

#define ANY_COUNT .min = 0, .max = 1e15

/* The file's own spellings: they stay, whatever the options come to accept. */
static const char *const dtypes[] = {"float32", "float16", "bfloat16", NULL};
static const char *const kinds[] = {"kernel", "peer", "limit", NULL};

const struct field cell_fields[] = {
    {NAMED(cell, job, FIELD_CHOICE), .required = true, .choices = job_names},
    {NAMED(cell, contender, FIELD_TEXT), .required = true},
    {NAMED(cell, isa, FIELD_TEXT), .required = true},
    {NAMED(cell, vocab, FIELD_SIZE), .required = true, .min = 1, .max = TKP_MAX_VOCAB},
    {NAMED(cell, k, FIELD_INT64), .required = true, .min = 0, .max = TKP_MAX_VOCAB},
    {NAMED(cell, p, FIELD_REAL), .required = true, .min = 0, .max = 1},
    {NAMED(cell, min_p, FIELD_REAL), .min = 0, .max = 1},
    {NAMED(cell, temperature, FIELD_REAL), .min = 0, .max = 1e30},
    {NAMED(cell, dist, FIELD_TEXT), .required = true},
    {NAMED(cell, half, FIELD_CHOICE), .choices = half_names},
    {NAMED(cell, dtype, FIELD_CHOICE), .choices = dtypes},
    {NAMED(cell, batch, FIELD_SIZE), .min = 1, .max = TKP_MAX_ROWS},
    {NAMED(cell, threads, FIELD_SIZE), .min = 1, .max = TKP_MAX_THREADS},
    {NAMED(cell, cache, FIELD_CHOICE), .choices = cache_state_names},
    {NAMED(cell, bucket_count, FIELD_SIZE), .min = 1, .max = TKP_MAX_BUCKETS},
    {NAMED(cell, bucket_low, FIELD_REAL), .min = -1e30, .max = 1e30},
    {NAMED(cell, bucket_high, FIELD_REAL), .min = -1e30, .max = 1e30},
    {0},
};

const struct field measurement_fields[] = {
    {NAMED(measurement, kind, FIELD_CHOICE), .required = true, .choices = kinds},
    {NAMED(measurement, calls, FIELD_SIZE), ANY_COUNT},
    {NAMED(measurement, spread, FIELD_REAL), .min = 0, .max = 1e30},
    {FIELD(measurement, tail, "tail_us", FIELD_REAL), .min = 0, .max = 1e30},
    {0},
};

const struct field machine_fields[] = {
    {NAMED(machine, host, FIELD_TEXT)},
    {NAMED(machine, cpu, FIELD_TEXT)},
    {NAMED(machine, arch, FIELD_TEXT)},
    {NAMED(machine, os, FIELD_TEXT)},
    {NAMED(machine, isas, FIELD_TEXT)},
    {NAMED(machine, core_kind, FIELD_TEXT)},
    {NAMED(machine, cpus, FIELD_SIZE), ANY_COUNT},
    {NAMED(machine, cpu_index, FIELD_SIZE), ANY_COUNT},
    {NAMED(machine, pinned, FIELD_BOOL)},
    {FIELD(machine, cache_bytes[0], "l1_bytes", FIELD_SIZE), ANY_COUNT},
    {FIELD(machine, cache_bytes[1], "l2_bytes", FIELD_SIZE), ANY_COUNT},
    {FIELD(machine, cache_bytes[2], "l3_bytes", FIELD_SIZE), ANY_COUNT},
    {FIELD(machine, cache_sharing[0], "l1_cpus", FIELD_SIZE), ANY_COUNT},
    {FIELD(machine, cache_sharing[1], "l2_cpus", FIELD_SIZE), ANY_COUNT},
    {FIELD(machine, cache_sharing[2], "l3_cpus", FIELD_SIZE), ANY_COUNT},
    {0},
};

const struct field build_fields[] = {
    {NAMED(build, version, FIELD_TEXT)},   {NAMED(build, id, FIELD_TEXT)},
    {NAMED(build, compiler, FIELD_TEXT)},  {NAMED(build, flags, FIELD_TEXT)},
    {NAMED(build, libraries, FIELD_TEXT)}, {0},
};

const struct field results_fields[] = {
    {NAMED(results, label, FIELD_TEXT)},
    {NAMED(results, date, FIELD_TEXT)},
    {NAMED(results, command, FIELD_TEXT)},
    {NAMED(results, complete, FIELD_BOOL)},
    {0},
};

static json_t *field_to_json(const struct field *field, const void *member) {
    switch (field->type) {
    case FIELD_TEXT:
        return json_string(member);
    case FIELD_BOOL:
        return json_boolean(*(const bool *)member);
    case FIELD_SIZE:
        return json_integer((json_int_t) * (const size_t *)member);
    case FIELD_INT64:
        return json_integer(*(const int64_t *)member);
    case FIELD_REAL:
        return json_real(*(const double *)member);
    default:
        return json_string(field->choices[*(const unsigned *)member]);
    }
}

json_t *fields_to_json(const struct field *fields, const void *record) {
    json_t *object = json_object();
    for (const struct field *field = fields; field->key; field++) {
        json_t *value = field_to_json(field, (const char *)record + field->offset);
        if (json_object_set_new(object, field->key, value) != 0) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

static bool read_number(const struct field *field, const json_t *value, void *member,
                        struct failure *failure) {
    double number = json_number_value(value);
    bool whole = field->type != FIELD_REAL;
    if (!json_is_number(value) || number < field->min || number > field->max ||
        (whole && number != floor(number)))
        return fail(failure, "\"%s\" must be a %snumber from %.12g to %.12g, without quotes",
                    field->key, whole ? "whole " : "", field->min, field->max);
    if (field->type == FIELD_SIZE)
        *(size_t *)member = (size_t)number;
    else if (field->type == FIELD_INT64)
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
        copy_label(member, field->size, text);
        return true;
    }
    int choice = name_index(field->choices, text);
    if (choice < 0)
        return fail(failure, "\"%s\" has the unknown value \"%.40s\"", field->key, text);
    *(unsigned *)member = (unsigned)choice;
    return true;
}

static bool read_field(const struct field *field, const json_t *value, void *member,
                       struct failure *failure) {
    if (!value || json_is_null(value))
        return !field->required || fail(failure, "\"%s\" is missing", field->key);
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
