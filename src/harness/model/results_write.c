/* Writes Google Benchmark's JSON, an entry a line, with topkp's own facts under "topkp" keys. */
#include "harness/model/fields.h"
#include "harness/model/results_file.h"
#include "harness/util/output.h"
#include "harness/util/text.h"

#include <inttypes.h>
#include <math.h>

/* Twelve digits keep every value of an axis as it was typed. */
enum { DUMP_FLAGS = JSON_REAL_PRECISION(12) };

json_t *cell_to_json(const struct cell *cell) { return fields_to_json(cell_fields(), cell); }
json_t *build_to_json(const struct build *build) { return fields_to_json(build_fields, build); }

json_t *machine_to_json(const struct machine *machine) {
    return fields_to_json(machine_fields, machine);
}

json_t *descriptions_to_json(struct descriptions descriptions) {
    json_t *list = json_array();
    FOR_EACH (description, descriptions)
        json_array_append_new(list, fields_to_json(description_fields, description));
    return list;
}

static json_t *caches_to_json(const struct machine *machine) {
    json_t *caches = json_array();
    for (int level = 1; level <= 3; level++)
        if (machine->cache_bytes[level - 1])
            json_array_append_new(
                caches, json_pack("{ss si sI sI}", "type", level == 1 ? "Data" : "Unified", "level",
                                  level, "size", (json_int_t)machine->cache_bytes[level - 1],
                                  "num_sharing", (json_int_t)machine->cache_sharing[level - 1]));
    return caches;
}

static json_t *context_to_json(const struct results *results) {
    json_t *own = json_pack("{si}", "format", RESULTS_FORMAT);
    json_object_update_new(own, fields_to_json(results_fields, results));
    /* The seed is text, since JSON readers round integers above 2^53. */
    json_object_update_new(
        own,
        json_pack(
            "{ss so so so so so so*}", "seed", format_text("%" PRIu64, results->seed), "machine",
            machine_to_json(&results->machine), "build", build_to_json(&results->build),
            "interference", fields_to_json(interference_fields, &results->interference),
            "contenders", descriptions_to_json(results->contenders), "distributions",
            descriptions_to_json(results->distributions), "crossover",
            *results->question.first ? fields_to_json(question_fields, &results->question) : NULL));
    return json_pack("{ss ss ss sI so so}", "date", results->date, "host_name",
                     results->machine.host, "executable", "topkp", "num_cpus",
                     (json_int_t)results->machine.cpus, "caches", caches_to_json(&results->machine),
                     "topkp", own);
}

/* Google Benchmark's compare.py reads both times, so both hold the measured one. */
static json_t *entry(const char *name, const char *run_name, const char *run_type,
                     json_int_t iterations, double microseconds, json_t *more) {
    double time = fmax(round(microseconds * 1e4) / 1e4, microseconds > 0 ? 1e-4 : 0);
    json_t *object = json_pack("{ss ss ss si sI sf sf ss}", "name", name, "run_name", run_name,
                               "run_type", run_type, "threads", 1, "iterations", iterations,
                               "real_time", time, "cpu_time", time, "time_unit", "us");
    json_object_update_new(object, more);
    return object;
}

static json_t *entries_of(const struct measurement *measurement) {
    const char *name = cell_name(&measurement->cell);
    json_int_t count = (json_int_t)measurement->samples.count;
    json_t *own = cell_to_json(&measurement->cell);
    json_object_update_new(own, fields_to_json(measurement_fields, measurement));
    if (measurement->fault)
        return json_pack("[o]",
                         entry(name, name, "iteration", 0, 0,
                               json_pack("{sb ss so}", "error_occurred", true, "error_message",
                                         measurement->fault, "topkp", own)));
    json_t *entries = json_array();
    FOR_EACH (sample, measurement->samples)
        json_array_append_new(
            entries, entry(name, name, "iteration", measurement->calls, sample->time,
                           json_pack("{sI sI sI}", "repetitions", count, "repetition_index",
                                     (json_int_t)(sample - measurement->samples.items), "round",
                                     (json_int_t)sample->round)));
    json_array_append_new(entries,
                          entry(format_text("%s_median", name), name, "aggregate", count,
                                measurement->median,
                                json_pack("{sI ss ss so}", "repetitions", count, "aggregate_name",
                                          "median", "aggregate_unit", "time", "topkp", own)));
    return entries;
}

bool results_write(const char *file, const struct results *results, struct failure *failure) {
    struct output output;
    if (!output_open(&output, file, 0, failure))
        return false;
    json_t *context = context_to_json(results);
    fputs("{\"context\": ", output.stream);
    json_dumpf(context, output.stream, DUMP_FLAGS | JSON_INDENT(2));
    json_decref(context);
    fputs(",\n\"benchmarks\": [", output.stream);
    const char *separator = "\n";
    FOR_EACH (measurement, results->measurements) {
        size_t mark = mark_kept(); /* a long sweep is saved many times */
        json_t *entries = is_pending(*measurement) ? NULL : entries_of(*measurement);
        for (size_t i = 0; i < json_array_size(entries); i++, separator = ",\n") {
            fputs(separator, output.stream);
            json_dumpf(json_array_get(entries, i), output.stream, DUMP_FLAGS);
        }
        json_decref(entries);
        release_kept_since(mark, NULL);
    }
    fputs("\n]}\n", output.stream);
    return output_commit(&output, failure);
}
