/* The JSON values that the views share. Each function returns a new reference. */
#ifndef HARNESS_RENDER_JSON_H
#define HARNESS_RENDER_JSON_H

#include "harness/analysis/settings.h"
#include "harness/analysis/steadiness.h"
#include "harness/model/results_file.h"

/* An array of `value` for each `item` of a list. A NULL value is left out. */
#define JSON_ARRAY_OF(item, list, value)                                                           \
    __extension__({                                                                                \
        json_t *array_of_##item = json_array();                                                    \
        FOR_EACH (item, list)                                                                      \
            json_array_append_new(array_of_##item, value);                                         \
        array_of_##item;                                                                           \
    })

/* Adds the members of `more` to `object`, and takes over both. */
json_t *merged(json_t *object, json_t *more);

/* JSON has no NaN or infinity, so those are null. */
json_t *real_to_json(double number);
json_t *count_to_json(size_t count);

/* A number on an axis, or on none: whole where the axis is. */
json_t *number_to_json(const struct axis *axis, double number);

/* A number, a name, or a range's two ends. */
json_t *value_to_json(const struct axis *axis, struct value value);

/* An object of the cell's values on these axes. */
json_t *axes_to_json(const struct cell *cell, axis_set which);

/* The contender, and the settings that it has. */
json_t *contender_to_json(const struct cell *cell);

json_t *estimate_to_json(struct estimate estimate);
json_t *steadiness_to_json(const struct steadiness *steadiness);
json_t *measurement_to_json(const struct measurement *measurement);

/* The machine, the build, and how steady the machine was. */
json_t *setup_to_json(const struct results *results, const struct steadiness *steadiness);

/* Those, with the results' name, date and command. */
json_t *origin_to_json(const struct results *results, const struct steadiness *steadiness);

/* The cells that gave a wrong answer. */
json_t *faults_to_json(const struct results *results);

json_t *task_to_json(const struct results *results, const struct cell *cell);
json_t *crossing_to_json(const struct axis *axis, const struct crossing *crossing);
json_t *division_to_json(const struct axis *axis, struct division division);
json_t *best_settings_to_json(const struct results *results, struct best_settings best);

#endif
