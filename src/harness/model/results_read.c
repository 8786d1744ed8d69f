/* Reads a results file, which someone may have edited, filtered or saved with another tool. */
#include "core/name_lists.h"
#include "harness/model/fields.h"
#include "harness/model/results_file.h"
#include "harness/util/output.h"
#include "harness/util/text.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_FILE_MEGABYTES = 256 };

struct reader {
    struct results *results;
    GHashTable *by_run_name; /* each measurement, under the name that its entries share */
};

static const char *string_in(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static bool read_descriptions(const json_t *list, struct descriptions *descriptions,
                              struct failure *failure) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        APPEND(*descriptions, (struct description){"", "", "", "", "", ""});
        if (!fields_from_json(description_fields, json_array_get(list, i), &LAST(*descriptions),
                              failure))
            return false;
    }
    return true;
}

static bool read_context(const json_t *root, struct results *results, struct failure *failure) {
    const json_t *own = json_object_get(json_object_get(root, "context"), "topkp");
    const json_t *format = json_object_get(own, "format");
    if (!json_is_number(format) || json_number_value(format) < 1)
        return fail(failure, "not a topkp sweep: it has no number at context.topkp.format");
    if (json_number_value(format) > RESULTS_FORMAT)
        return fail(failure, "format %g is from a newer topkp; this one reads up to %d",
                    json_number_value(format), RESULTS_FORMAT);
    const json_t *seed = json_object_get(own, "seed");
    results->seed = json_is_string(seed) ? strtoull(json_string_value(seed), NULL, 10)
                                         : (uint64_t)json_integer_value(seed);
    const struct {
        const struct field *fields;
        const json_t *object;
        void *record;
    } parts[] = {
        {results_fields, own, results},
        {machine_fields, json_object_get(own, "machine"), &results->machine},
        {build_fields, json_object_get(own, "build"), &results->build},
        {interference_fields, json_object_get(own, "interference"), &results->interference},
        {question_fields, json_object_get(own, "crossover"), &results->question},
    };
    bool ok =
        read_descriptions(json_object_get(own, "contenders"), &results->contenders, failure) &&
        read_descriptions(json_object_get(own, "distributions"), &results->distributions, failure);
    for (size_t i = 0; ok && i < G_N_ELEMENTS(parts); i++)
        ok = fields_from_json(parts[i].fields, parts[i].object, parts[i].record, failure);
    return ok || fail_about(failure, "context.topkp");
}

static bool read_time(const json_t *entry, double *microseconds, struct failure *failure) {
    static const char *const units[] = {"ns", "us", "ms", "s", NULL};
    static const double scales[] = {1e-3, 1, 1e3, 1e6};
    int unit = tkp_name_index(units, string_in(entry, "time_unit"));
    if (unit < 0)
        return fail(failure, "\"time_unit\" must be ns, us, ms or s");
    *microseconds = json_number_value(json_object_get(entry, "real_time")) * scales[unit];
    return (*microseconds >= 1e-6 && *microseconds <= 1e12) ||
           fail(failure, "\"real_time\" must be a positive time, as a number without quotes");
}

/* A cell is declared by its median's entry, or by its error's. */
static bool read_cell(struct reader *reader, const json_t *entry, struct failure *failure) {
    const json_t *own = json_object_get(entry, "topkp");
    if (!own)
        return true;
    if (reader->results->measurements.count == MAX_CELLS)
        return fail(failure, "past the limit of %d cells", MAX_CELLS);
    struct cell cell = usual_cell(JOB_LIMIT);
    if (!fields_from_json(cell_fields(), own, &cell, failure))
        return false;
    if (axis_applies(&axes[AXIS_k], &cell) && cell.k == 0)
        return fail(failure, "\"k\" must be at least 1 for this job");
    char *run_name = format_text("%s", string_in(entry, "run_name"));
    if (results_find(reader->results, &cell) ||
        g_hash_table_contains(reader->by_run_name, run_name))
        return fail(failure, "this cell, or its \"run_name\", appears twice");

    struct measurement *measurement = results_add(reader->results, &cell);
    g_hash_table_insert(reader->by_run_name, run_name, measurement);
    if (json_is_true(json_object_get(entry, "error_occurred")))
        measurement->fault = printable(string_in(entry, "error_message"));
    return fields_from_json(measurement_fields, own, measurement, failure) &&
           (measurement->fault || read_time(entry, &measurement->median, failure));
}

static bool read_sample(struct reader *reader, const json_t *entry, struct failure *failure) {
    const char *run_type = string_in(entry, "run_type");
    if (json_object_get(entry, "topkp") || same_text(run_type, "aggregate"))
        return true;
    if (!same_text(run_type, "iteration"))
        return fail(failure, "\"run_type\" must be iteration or aggregate");
    struct measurement *measurement =
        g_hash_table_lookup(reader->by_run_name, string_in(entry, "run_name"));
    if (!measurement)
        return fail(failure, "no median entry has this repetition's \"run_name\"");
    if (measurement->fault)
        return true;
    if (measurement->samples.count == MAX_REPETITIONS)
        return fail(failure, "past the limit of %d repetitions", MAX_REPETITIONS);
    /* In format 1, each cell was in every round. */
    const json_t *round = json_object_get(entry, "round");
    round = round ? round : json_object_get(entry, "repetition_index");
    struct sample sample = {.round = (int64_t)measurement->samples.count};
    if (json_is_number(round))
        sample.round = (int64_t)CLAMP(json_number_value(round), 0, 1e9);
    if (!read_time(entry, &sample.time, failure))
        return false;
    APPEND(measurement->samples, sample);
    return true;
}

static bool read_entries(struct reader *reader, const json_t *entries,
                         bool (*read)(struct reader *, const json_t *, struct failure *),
                         struct failure *failure) {
    for (size_t index = 0; index < json_array_size(entries); index++) {
        const json_t *entry = json_array_get(entries, index);
        if (!read(reader, entry, failure))
            return fail_about(failure,
                              format_text("benchmarks[%zu] (%s)", index, string_in(entry, "name")));
    }
    return true;
}

static int order_rounds(const void *left, const void *right) {
    const struct sample *a = left;
    const struct sample *b = right;
    return (a->round > b->round) - (a->round < b->round);
}

static bool read_benchmarks(const json_t *root, struct results *results, struct failure *failure) {
    const json_t *entries = json_object_get(root, "benchmarks");
    if (!json_is_array(entries))
        return fail(failure, "\"benchmarks\" must be a list");
    struct reader reader = {results, keep_table(g_hash_table_new(g_str_hash, g_str_equal))};
    if (!read_entries(&reader, entries, read_cell, failure) ||
        !read_entries(&reader, entries, read_sample, failure))
        return false;
    /* The repetitions are the record. Where only a median was kept, it is its cell's one sample. */
    FOR_EACH (each, results->measurements) {
        struct measurement *measurement = *each;
        SORT(measurement->samples, order_rounds);
        if (is_timed(measurement))
            summarize_samples(measurement);
        else if (!measurement->fault)
            APPEND(measurement->samples, (struct sample){0, measurement->median});
    }
    return true;
}

static json_t *load_json(const char *text, size_t length, struct failure *failure) {
    if (length >= 2 && (memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0)) {
        fail(failure, "the file is UTF-16; save it as UTF-8");
        return NULL;
    }
    size_t mark = length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    json_error_t error = {0};
    json_t *root = json_loadb(text + mark, length - mark, JSON_REJECT_DUPLICATES, &error);
    if (!root)
        fail(failure, "not valid JSON: line %d, column %d: %s", error.line, error.column,
             printable(error.text));
    return root;
}

struct results *results_parse(const char *text, size_t length, struct failure *failure) {
    struct results *results = results_new();
    json_t *root = load_json(text, length, failure);
    bool ok =
        root && read_context(root, results, failure) && read_benchmarks(root, results, failure);
    json_decref(root);
    return ok ? results : NULL;
}

static bool load_file(const char *file, char **text, size_t *length, struct failure *failure) {
    struct stat status;
    g_autoptr(GError) error = NULL;
    if (stat(file, &status) != 0)
        return fail(failure, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(failure, "not a regular file");
    if (status.st_size > (off_t)MAX_FILE_MEGABYTES << 20)
        return fail(failure, "past the limit of %d MB", MAX_FILE_MEGABYTES);
    return g_file_get_contents(file, text, length, &error) || fail(failure, "%s", error->message);
}

const char *results_file_in(const char *folder) {
    return keep(g_build_filename(folder, RESULTS_FILE, NULL));
}

static const char *file_of(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_DIR) ? results_file_in(path) : path;
}

struct results *results_read(const char *path, struct failure *failure) {
    char *text = NULL;
    size_t length = 0;
    struct results *results = load_file(file_of(path), &text, &length, failure)
                                  ? results_parse(text ? text : "", length, failure)
                                  : NULL;
    g_free(text);
    if (!results)
        fail_about(failure, file_of(path));
    return results;
}

struct results *results_read_named(const char *path, struct failure *failure) {
    note_input(file_of(path));
    struct results *results = results_read(path, failure);
    if (results && !*results->label) {
        bool has_usual_name = g_str_has_suffix(path, "/" RESULTS_FILE);
        results->label = printable(
            keep(g_path_get_basename(has_usual_name ? keep(g_path_get_dirname(path)) : path)));
    }
    return results;
}
