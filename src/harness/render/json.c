#include "harness/render/json.h"

#include "harness/render/wording.h"

#include <math.h>

json_t *merged(json_t *object, json_t *more) {
    if (json_object_update_new(object, more) != 0)
        out_of_memory();
    return object;
}

json_t *real_to_json(double number) { return isfinite(number) ? json_real(number) : json_null(); }

json_t *count_to_json(size_t count) { return json_integer((json_int_t)count); }

json_t *number_to_json(const struct axis *axis, double number) {
    bool is_whole = (!axis || axis->type == TYPE_WHOLE) && fabs(number) < 0x1p63;
    return is_whole ? json_integer((json_int_t)number) : real_to_json(number);
}

json_t *value_to_json(const struct axis *axis, struct value value) {
    if (axis->type == TYPE_RANGE)
        return json_pack("[ff]", value.number, value.high);
    if (axis->type == TYPE_NAME || axis->type == TYPE_CHOICE)
        return json_string(value_text(axis, value));
    return number_to_json(axis, value.number);
}

json_t *axes_to_json(const struct cell *cell, axis_set which) {
    json_t *object = json_object();
    FOR_EACH_AXIS_IN (axis, which)
        json_object_set_new(object, axis->key, value_to_json(axis, cell_get(cell, axis)));
    return object;
}

json_t *contender_to_json(const struct cell *cell) {
    return axes_to_json(cell, axes_with_role(ROLE_CONTENDER) & axes_that_apply(cell));
}

json_t *estimate_to_json(struct estimate estimate) {
    return json_pack("{so so so}", "value", real_to_json(estimate.value), "low",
                     real_to_json(estimate.low), "high", real_to_json(estimate.high));
}

json_t *steadiness_to_json(const struct steadiness *steadiness) {
    bool known = steadiness->knows_preemption;
    return json_pack("{ss so so so ss}", "state", machine_state_names[steadiness->state], "spread",
                     real_to_json(steadiness->spread), "lost_share",
                     real_to_json(known ? steadiness->lost_share : NAN), "preempted_share",
                     real_to_json(known ? steadiness->preempted_share : NAN), "summary",
                     steadiness_text(steadiness));
}

json_t *measurement_to_json(const struct measurement *measurement) {
    json_t *object = merged(json_pack("{ss}", "name", cell_name(&measurement->cell)),
                            cell_to_json(&measurement->cell));
    if (measurement->fault)
        return merged(object, json_pack("{ss}", "wrong", measurement->fault));
    if (!is_timed(measurement))
        return object;
    return merged(object, json_pack("{so so so}", "median_us", real_to_json(measurement->median),
                                    "spread", real_to_json(measurement->spread), "tail_us",
                                    real_to_json(measurement->tail)));
}

json_t *setup_to_json(const struct results *results, const struct steadiness *steadiness) {
    return json_pack("{so so so}", "machine", machine_to_json(&results->machine), "build",
                     build_to_json(&results->build), "steadiness", steadiness_to_json(steadiness));
}

json_t *origin_to_json(const struct results *results, const struct steadiness *steadiness) {
    return merged(json_pack("{ss ss ss ss sb so}", "name", results->label, "best_isa",
                            best_isa_of(&results->machine), "date", results->date, "command",
                            results->command, "complete", results->complete, "cell_count",
                            count_to_json(results->measurements.count)),
                  setup_to_json(results, steadiness));
}

static json_t *fault_to_json(const struct measurement *measurement) {
    return json_pack("{ss ss ss}", "kernel", measurement->cell.contender, "cell",
                     cell_name(&measurement->cell), "fault", measurement->fault);
}

json_t *faults_to_json(const struct results *results) {
    return JSON_ARRAY_OF(each, results->measurements, (*each)->fault ? fault_to_json(*each) : NULL);
}

json_t *task_to_json(const struct results *results, const struct cell *cell) {
    return merged(axes_to_json(cell, task_axes(cell)),
                  json_pack("{ss ss ss}", "job", job_title(cell->job), "parameters",
                            parameters_text(cell), "setting", conditions_text(results, cell)));
}

json_t *crossing_to_json(const struct axis *axis, const struct crossing *crossing) {
    return json_pack("{ss ss so so so so so}", "below", crossing->below->name, "above",
                     crossing->above->name, "threshold",
                     number_to_json(axis, crossing->threshold.value), "low",
                     number_to_json(axis, crossing->threshold.low), "high",
                     number_to_json(axis, crossing->threshold.high), "tie_low",
                     number_to_json(axis, crossing->tie_low), "tie_high",
                     number_to_json(axis, crossing->tie_high));
}

json_t *division_to_json(const struct axis *axis, struct division division) {
    return JSON_ARRAY_OF(stretch, division,
                         json_pack("{ss so}", "kernel", stretch->line->name, "up_to",
                                   number_to_json(axis, stretch->up_to)));
}

static json_t *setting_to_json(const struct axis *axis, struct setting setting) {
    return merged(json_pack("{ss so}", "name", setting.line->name, "ranges",
                            division_to_json(axis, setting.division)),
                  contender_to_json(&setting.line->cell));
}

json_t *best_settings_to_json(const struct results *results, struct best_settings best) {
    return JSON_ARRAY_OF(
        found, best,
        json_pack("{so so so so so ss}", "task",
                  found->series_count > 1 ? json_null() : task_to_json(results, &found->task),
                  "series_count", count_to_json(found->series_count), "best",
                  setting_to_json(found->axis, found->best), "baseline",
                  setting_to_json(found->axis, found->baseline), "speedup",
                  estimate_to_json(found->speedup), "verdict", verdict_names[found->verdict]));
}
