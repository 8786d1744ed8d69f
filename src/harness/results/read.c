/* Reads a results file, which someone may have edited, filtered or saved with another tool. */
#include "harness/analysis/series.h"
#include "harness/results/fields.h"
#include "harness/results/results.h"
#include "harness/support/text.h"
#include "harness/workload/label.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_FILE_MEGABYTES = 256 };

struct reader {
    struct results *results;
    json_t *by_run_name; /* each cell's index, under the name that its entries share */
    json_t *cell_names;  /* the set of the cells so far */
};

/* Says where the failure was. */
static bool blame(struct failure *failure, const char *place) {
    struct failure cause = *failure;
    fail(failure, "%.400s: %.1600s", place, cause.message);
    make_printable(failure->message);
    return false;
}

static const char *string_in(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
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
    return (fields_from_json(results_fields, own, results, failure) &&
            fields_from_json(machine_fields, json_object_get(own, "machine"), &results->machine,
                             failure) &&
            fields_from_json(build_fields, json_object_get(own, "build"), &results->build,
                             failure)) ||
           blame(failure, "context.topkp");
}

static bool read_time(const json_t *entry, double *microseconds, struct failure *failure) {
    static const char *const units[] = {"ns", "us", "ms", "s", NULL};
    static const double scales[] = {1e-3, 1, 1e3, 1e6};
    int unit = name_index(units, string_in(entry, "time_unit"));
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
    struct results *results = reader->results;
    if (results->count == MAX_CELLS)
        return fail(failure, "past the limit of %d cells", MAX_CELLS);
    struct measurement *item = &results->items[results->count];
    item->cell = cell_default(JOB_LIMIT);
    if (!fields_from_json(cell_fields, own, &item->cell, failure) ||
        !fields_from_json(measurement_fields, own, item, failure))
        return false;
    if (job_uses_k(item->cell.job) && item->cell.k == 0)
        return fail(failure, "\"k\" must be at least 1 for this job");

    bool wrong = json_is_true(json_object_get(entry, "error_occurred"));
    item->outcome = wrong ? OUTCOME_WRONG : OUTCOME_TIMED;
    copy_label(item->fault, sizeof item->fault, string_in(entry, "error_message"));
    if (!wrong && !read_time(entry, &item->median, failure))
        return false;

    char name[CELL_NAME_SIZE];
    cell_name(&item->cell, name);
    const char *run_name = string_in(entry, "run_name");
    if (json_object_get(reader->cell_names, name) || json_object_get(reader->by_run_name, run_name))
        return fail(failure, "this cell, or its \"run_name\", appears twice");
    return (json_object_set_new(reader->cell_names, name, json_true()) == 0 &&
            json_object_set_new(reader->by_run_name, run_name,
                                json_integer((json_int_t)results->count++)) == 0) ||
           fail(failure, "out of memory");
}

static bool read_sample(struct reader *reader, const json_t *entry, struct failure *failure) {
    const char *run_type = string_in(entry, "run_type");
    if (json_object_get(entry, "topkp") || strcmp(run_type, "aggregate") == 0)
        return true;
    if (strcmp(run_type, "iteration") != 0)
        return fail(failure, "\"run_type\" must be iteration or aggregate");
    const json_t *index = json_object_get(reader->by_run_name, string_in(entry, "run_name"));
    if (!index)
        return fail(failure, "no median entry has this repetition's \"run_name\"");
    struct measurement *item = &reader->results->items[json_integer_value(index)];
    if (item->outcome == OUTCOME_WRONG)
        return true;
    if (item->sample_count == MAX_REPETITIONS)
        return fail(failure, "past the limit of %d repetitions", MAX_REPETITIONS);
    return read_time(entry, &item->samples[item->sample_count++], failure);
}

static bool read_entries(struct reader *reader, const json_t *entries,
                         bool (*read)(struct reader *, const json_t *, struct failure *),
                         struct failure *failure) {
    for (size_t index = 0; index < json_array_size(entries); index++) {
        const json_t *entry = json_array_get(entries, index);
        if (!read(reader, entry, failure)) {
            char place[CELL_NAME_SIZE];
            snprintf(place, sizeof place, "benchmarks[%zu] (%s)", index, string_in(entry, "name"));
            return blame(failure, place);
        }
    }
    return true;
}

/* The repetitions are the record. Where only the medians were kept, each is its cell's sample. */
static void summarize_samples(struct measurement *item) {
    if (item->outcome != OUTCOME_TIMED)
        return;
    if (item->sample_count == 0) {
        item->samples[item->sample_count++] = item->median;
        return;
    }
    struct summary summary = summarize(samples_of(item));
    item->median = summary.median;
    item->spread = summary.spread;
}

static bool read_benchmarks(const json_t *root, struct results *results, struct failure *failure) {
    const json_t *entries = json_object_get(root, "benchmarks");
    if (!json_is_array(entries))
        return fail(failure, "\"benchmarks\" must be a list");
    size_t most = json_array_size(entries) < MAX_CELLS ? json_array_size(entries) : MAX_CELLS;
    results->items = calloc(most + 1, sizeof *results->items);
    struct reader reader = {results, json_object(), json_object()};
    bool ok = results->items ? read_entries(&reader, entries, read_cell, failure) &&
                                   read_entries(&reader, entries, read_sample, failure)
                             : fail(failure, "out of memory");
    json_decref(reader.by_run_name);
    json_decref(reader.cell_names);
    for (size_t index = 0; ok && index < results->count; index++)
        summarize_samples(&results->items[index]);
    return ok;
}

bool results_parse(const char *text, size_t length, struct results *results,
                   struct failure *failure) {
    *results = (struct results){0};
    if (length >= 2 && (memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0))
        return fail(failure, "the file is UTF-16; save it as UTF-8");
    size_t mark = length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    json_error_t error = {0};
    json_t *root = json_loadb(text + mark, length - mark, JSON_REJECT_DUPLICATES, &error);
    if (!root) {
        fail(failure, "line %d, column %d: %s", error.line, error.column, error.text);
        return error.text[0] ? blame(failure, "not valid JSON") : fail(failure, "out of memory");
    }
    bool ok = read_context(root, results, failure) && read_benchmarks(root, results, failure);
    json_decref(root);
    if (!ok)
        results_free(results);
    return ok;
}

static bool read_stream(FILE *stream, struct results *results, struct failure *failure) {
    struct stat status;
    if (fstat(fileno(stream), &status) != 0 || !S_ISREG(status.st_mode))
        return fail(failure, "not a regular file");
    if (status.st_size > (off_t)MAX_FILE_MEGABYTES << 20)
        return fail(failure, "past the limit of %d MB", MAX_FILE_MEGABYTES);
    char *text = malloc((size_t)status.st_size + 1);
    if (!text)
        return fail(failure, "out of memory");
    size_t length = fread(text, 1, (size_t)status.st_size, stream);
    bool ok = ferror(stream) ? fail(failure, "%s", strerror(errno))
                             : results_parse(text, length, results, failure);
    free(text);
    return ok;
}

bool results_read(const char *path, struct results *results, struct failure *failure) {
    *results = (struct results){0};
    struct stat status;
    bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    char *file = format_text("%s%s", path, is_folder ? "/" RESULTS_FILE : "");
    if (!file)
        return fail(failure, "out of memory");
    FILE *stream = fopen(file, "rb");
    bool ok =
        (stream ? read_stream(stream, results, failure) : fail(failure, "%s", strerror(errno))) ||
        blame(failure, file);
    if (stream)
        fclose(stream);
    free(file);
    return ok;
}

void results_free(struct results *results) {
    free(results->items);
    results->items = NULL;
    results->count = 0;
}

const struct measurement *measurement_find(const struct measurement *items, size_t count,
                                           const struct cell *cell) {
    for (size_t index = 0; index < count; index++)
        if (cell_equal(&items[index].cell, cell))
            return &items[index];
    return NULL;
}
