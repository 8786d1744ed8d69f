#include "harness/analysis/naming.h"

#include "harness/support/dtypes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 3, 4))) static void mention(struct label *label, bool applies,
                                                          const char *format, ...) {
    if (!applies)
        return;
    char part[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(part, sizeof part, format, arguments);
    va_end(arguments);
    size_t used = strlen(label->text);
    snprintf(label->text + used, sizeof label->text - used, used ? ", %s" : "%s", part);
}

struct label name_job(enum job job) {
    struct label label = {""};
    mention(&label, true, "%s", job_names[job]);
    for (char *mark = label.text; (mark = strchr(mark, '_'));)
        *mark = '-';
    return label;
}

struct label name_contender(const struct cell *cell) {
    struct cell usual = cell_default(cell->job);
    struct label label = {""};
    mention(&label, true, "%s", cell->contender);
    mention(&label, cell->bucket_count != usual.bucket_count, "%zu buckets", cell->bucket_count);
    mention(&label, cell->bucket_low != usual.bucket_low || cell->bucket_high != usual.bucket_high,
            "over %.9g..%.9g", cell->bucket_low, cell->bucket_high);
    return label;
}

static void mention_parameters(struct label *label, const struct cell *cell) {
    mention(label, cell->k > 0 && cell->p < 1, "p %.9g", cell->p);
    mention(label, cell->min_p > 0, "min-p %.9g", cell->min_p);
    mention(label, cell->temperature != 1, "temperature %.9g", cell->temperature);
    mention(label, cell->half != HALF_TUNING, "%s half", half_names[cell->half]);
}

struct label name_setting(const struct cell *cell, const char *usual_isa) {
    struct label label = {""};
    mention_parameters(&label, cell);
    mention(&label, strcmp(cell->isa, usual_isa) != 0, "%s", cell->isa);
    mention(&label, cell->dtype != TKP_FLOAT32, "%s", dtype_name(cell->dtype));
    mention(&label, cell->cache != CACHE_WARM, "%s", cache_state_names[cell->cache]);
    mention(&label, cell->batch != 1, "batch %zu", cell->batch);
    mention(&label, cell->threads != 1, "%zu threads", cell->threads);
    return label;
}

const char *best_isa_of(const struct machine *machine) {
    const char *last_space = strrchr(machine->isas, ' ');
    return last_space ? last_space + 1 : machine->isas;
}

json_t *value_to_json(tkp_slot slot, double value) {
    return slot == TKP_SLOT_TOP_K && value < 0x1p63 ? json_integer((json_int_t)value)
                                                    : json_real(value);
}

json_t *estimate_to_json(struct estimate estimate) {
    return json_pack("{s:f, s:f, s:f}", "value", estimate.value, "low", estimate.low, "high",
                     estimate.high);
}

json_t *origin_to_json(const struct results *results) {
    return json_pack("{s:s, s:o, s:o, s:s, s:s, s:s, s:b, s:I}", "name", results->label, "machine",
                     machine_to_json(&results->machine), "build", build_to_json(&results->build),
                     "best_isa", best_isa_of(&results->machine), "date", results->date, "command",
                     results->command, "complete", results->complete, "cell_count",
                     (json_int_t)results->count);
}

json_t *fault_to_json(const struct measurement *item) {
    char name[CELL_NAME_SIZE];
    cell_name(&item->cell, name);
    return json_pack("{s:s, s:s, s:s}", "kernel", item->cell.contender, "cell", name, "fault",
                     item->fault);
}

json_t *task_to_json(const struct cell *cell, const char *usual_isa) {
    struct label parameters = {""};
    mention_parameters(&parameters, cell);
    return json_pack("{s:s, s:I, s:s, s:s, s:s, s:s, s:I, s:I, s:s, s:s}", "job",
                     name_job(cell->job).text, "vocab", (json_int_t)cell->vocab, "dist", cell->dist,
                     "isa", cell->isa, "dtype", dtype_name(cell->dtype), "cache",
                     cache_state_names[cell->cache], "batch", (json_int_t)cell->batch, "threads",
                     (json_int_t)cell->threads, "parameters", parameters.text, "setting",
                     name_setting(cell, usual_isa).text);
}

json_t *crossing_to_json(tkp_slot slot, const struct crossing *crossing,
                         const char *const names[2]) {
    bool second_above = crossing->above == SECOND_IS_FASTER;
    return json_pack("{s:s, s:s, s:o, s:o, s:o, s:o, s:o}", "below", names[!second_above], "above",
                     names[second_above], "threshold", value_to_json(slot, crossing->at.value),
                     "low", value_to_json(slot, crossing->at.low), "high",
                     value_to_json(slot, crossing->at.high), "tie_low",
                     value_to_json(slot, crossing->tie_low), "tie_high",
                     value_to_json(slot, crossing->tie_high));
}

void append_json(json_t **array, json_t *item) {
    if (json_array_append_new(*array, item) != 0) {
        json_decref(*array);
        *array = NULL;
    }
}

json_t *merge_json(json_t *object, json_t *more) {
    if (json_object_update_new(object, more) == 0)
        return object;
    json_decref(object);
    return NULL;
}
