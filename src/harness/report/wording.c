#include "harness/report/wording.h"

size_t size_in(const json_t *object, const char *key) {
    return json_array_size(json_object_get(object, key));
}

struct phrase value_in(const json_t *object, const char *key) {
    return value_text(number_in(object, key));
}

struct sentence rows_text(const json_t *task) {
    struct sentence sentence;
    const char *setting = text_in(task, "setting");
    snprintf(sentence.text, sizeof sentence.text, "%s%s%s", text_in(task, "dist"),
             *setting ? ", " : "", setting);
    return sentence;
}

struct sentence task_text(const json_t *task) {
    struct sentence sentence;
    snprintf(sentence.text, sizeof sentence.text, "%s, %s logits, %.512s", text_in(task, "job"),
             value_in(task, "vocab").text, rows_text(task).text);
    return sentence;
}

void add_task_cells(struct document *document, const json_t *task) {
    add_cell(document, "%s", text_in(task, "job"));
    add_cell(document, "%s", value_in(task, "vocab").text);
    add_cell(document, "%s", rows_text(task).text);
}

void add_crossing_cells(struct document *document, const json_t *crossing, const char *axis) {
    add_cell(document, "%s", text_in(crossing, "below"));
    add_cell(document, "%s", text_in(crossing, "above"));
    add_cell(document, "%s = %s", axis, value_in(crossing, "threshold").text);
    add_cell(document, "%s–%s", value_in(crossing, "low").text, value_in(crossing, "high").text);
    add_cell(document, "%s–%s", value_in(crossing, "tie_low").text,
             value_in(crossing, "tie_high").text);
}

void add_place_cell(struct document *document, const char *axis, const json_t *point) {
    if (*axis)
        add_cell(document, "%s = %s", axis, value_in(point, "value").text);
    else
        add_cell(document, "%s", "");
}

void add_ratio_cells(struct document *document, const json_t *estimate) {
    add_cell(document, "%s", ratio_in(estimate, "value").text);
    add_cell(document, "%s%s%s", ratio_in(estimate, "low").text,
             json_is_object(estimate) ? "–" : "", ratio_in(estimate, "high").text);
}

struct phrase ratio_in(const json_t *object, const char *key) {
    const json_t *ratio = json_object_get(object, key);
    return json_is_number(ratio) ? ratio_text(json_number_value(ratio)) : (struct phrase){""};
}

bool flag_in(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

void add_origin_cells(struct document *document, const json_t *origin) {
    const json_t *build = json_object_get(origin, "build");
    add_cell(document, "%s%s", text_in(origin, "name"),
             flag_in(origin, "complete") ? "" : " (cut short)");
    add_cell(document, "%s", text_in(json_object_get(origin, "machine"), "cpu"));
    add_cell(document, "%s", text_in(origin, "best_isa"));
    add_cell(document, "%s", text_in(build, "compiler"));
    add_cell(document, "%s %.8s", text_in(build, "version"), text_in(build, "id"));
    add_cell(document, "%.10s", text_in(origin, "date"));
}
