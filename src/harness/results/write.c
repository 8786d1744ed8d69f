/* Writes Google Benchmark's JSON, an entry a line, with topkp's own facts under "topkp" keys. */
#include "harness/analysis/naming.h"
#include "harness/results/fields.h"
#include "harness/results/results.h"
#include "harness/support/output.h"

#include <inttypes.h>
#include <math.h>

/* Twelve digits keep every value of an axis as it was typed. */
enum { DUMP_FLAGS = JSON_REAL_PRECISION(12) };

json_t *cell_to_json(const struct cell *cell) { return fields_to_json(cell_fields, cell); }
json_t *build_to_json(const struct build *build) { return fields_to_json(build_fields, build); }

json_t *machine_to_json(const struct machine *machine) {
    return fields_to_json(machine_fields, machine);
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
    char seed[24]; /* as text, since JSON readers round integers above 2^53 */
    snprintf(seed, sizeof seed, "%" PRIu64, results->seed);
    json_t *own = merge_json(json_pack("{si}", "format", RESULTS_FORMAT),
                             fields_to_json(results_fields, results));
    own = merge_json(own, json_pack("{ss so so}", "seed", seed, "machine",
                                    machine_to_json(&results->machine), "build",
                                    build_to_json(&results->build)));
    return json_pack("{ss ss ss sI so so}", "date", results->date, "host_name",
                     results->machine.host, "executable", "topkp", "num_cpus",
                     (json_int_t)results->machine.cpus, "caches", caches_to_json(&results->machine),
                     "topkp", own);
}

/* compare.py reads both times, so both hold the measured one. */
static json_t *entry(const char *name, const char *run_name, const char *run_type,
                     size_t iterations, double microseconds, json_t *more) {
    double time = fmax(round(microseconds * 1e4) / 1e4, microseconds > 0 ? 1e-4 : 0);
    return merge_json(json_pack("{ss ss ss si sI sf sf ss}", "name", name, "run_name", run_name,
                                "run_type", run_type, "threads", 1, "iterations",
                                (json_int_t)iterations, "real_time", time, "cpu_time", time,
                                "time_unit", "us"),
                      more);
}

static bool put_entry(json_t *value, FILE *stream, bool *first) {
    fputs(*first ? "\n" : ",\n", stream);
    *first = false;
    bool made = value != NULL;
    if (made && json_dumpf(value, stream, DUMP_FLAGS) != 0)
        made = ferror(stream); /* which committing the file reports */
    json_decref(value);
    return made;
}

static bool put_measurement(const struct measurement *item, FILE *stream, bool *first) {
    char run_name[CELL_NAME_SIZE];
    char median_name[CELL_NAME_SIZE + sizeof "_median"];
    cell_name(&item->cell, run_name);
    snprintf(median_name, sizeof median_name, "%s_median", run_name);
    json_int_t count = (json_int_t)item->sample_count;
    for (json_int_t index = 0; index < count; index++) {
        json_t *more = json_pack("{sI sI}", "repetitions", count, "repetition_index", index);
        if (!put_entry(
                entry(run_name, run_name, "iteration", item->calls, item->samples[index], more),
                stream, first))
            return false;
    }
    json_t *own = merge_json(cell_to_json(&item->cell), fields_to_json(measurement_fields, item));
    if (item->outcome == OUTCOME_WRONG)
        return put_entry(entry(run_name, run_name, "iteration", 0, 0,
                               json_pack("{sb ss so}", "error_occurred", true, "error_message",
                                         item->fault, "topkp", own)),
                         stream, first);
    return put_entry(entry(median_name, run_name, "aggregate", item->sample_count, item->median,
                           json_pack("{sI ss ss so}", "repetitions", count, "aggregate_name",
                                     "median", "aggregate_unit", "time", "topkp", own)),
                     stream, first);
}

bool results_write(const char *file, const struct results *results, struct failure *failure) {
    struct output output;
    if (!output_open(&output, file, 0, failure))
        return false;
    json_t *context = context_to_json(results);
    fputs("{\"context\": ", output.stream);
    bool ok = context && (json_dumpf(context, output.stream, DUMP_FLAGS | JSON_INDENT(2)) == 0 ||
                          ferror(output.stream));
    json_decref(context);
    fputs(",\n\"benchmarks\": [", output.stream);
    bool first = true;
    for (size_t index = 0; ok && index < results->count; index++) {
        const struct measurement *item = &results->items[index];
        if (item->outcome == OUTCOME_TIMED || item->outcome == OUTCOME_WRONG)
            ok = put_measurement(item, output.stream, &first);
    }
    fputs("\n]}\n", output.stream);
    if (ok)
        return output_commit(&output, failure);
    output_discard(&output);
    return fail(failure, "out of memory");
}
