/* Words the result of `topkp crossover`. */
#include "harness/report/phrases.h"
#include "harness/report/wording.h"

static void add_advice(struct document *document, const json_t *duel, const char *axis) {
    const json_t *chosen = json_object_get(duel, "crossover");
    const json_t *points = json_object_get(duel, "points");
    struct phrase low = value_in(json_array_get(points, 0), "value");
    struct phrase high = value_in(json_array_get(points, json_array_size(points) - 1), "value");
    if (json_is_object(chosen))
        add_text(document,
                 "Use %s up to %s = %s, and %s above. The 95%% interval is %s to %s, and the two "
                 "tie from %s to %s.",
                 text_in(chosen, "below"), axis, value_in(chosen, "threshold").text,
                 text_in(chosen, "above"), value_in(chosen, "low").text,
                 value_in(chosen, "high").text, value_in(chosen, "tie_low").text,
                 value_in(chosen, "tie_high").text);
    else if (!*text_in(duel, "throughout"))
        add_text(document, "No crossover: the two tie from %s = %s to %s.", axis, low.text,
                 high.text);
    else
        add_text(document, "%s: use %s from %s = %s to %s.",
                 size_in(duel, "crossings") ? "No single switch pays" : "No crossover",
                 text_in(duel, "throughout"), axis, low.text, high.text);
}

static void add_price(struct document *document, const json_t *price, const char *axis) {
    if (json_is_object(price))
        add_text(document,
                 "Switching from %s to %s after %s = %s costs %s on average, and %s at worst (%s = "
                 "%s), over always using the faster.",
                 text_in(price, "below"), text_in(price, "above"), axis,
                 value_in(price, "threshold").text,
                 percent_text(number_in(price, "mean_loss")).text,
                 percent_text(number_in(price, "worst_loss")).text, axis,
                 value_in(price, "worst_at").text);
}

static void add_several_crossings(struct document *document, const json_t *duel, const char *axis) {
    if (size_in(duel, "crossings") < 2)
        return;
    add_text(document, "The lead changes %zu times:", size_in(duel, "crossings"));
    add_table(document, CROSSING_ALIGNMENT, CROSSING_TITLES);
    foreach (crossing, duel, "crossings")
        add_crossing_cells(document, crossing, axis);
    add_price(document, json_object_get(duel, "crossover"), axis);
}

static void add_points(struct document *document, const json_t *result, const json_t *duel) {
    add_table(document, "rrrrl", NULL);
    add_cell(document, "%s", text_in(result, "axis"));
    add_cell(document, "%s", text_in(result, "first"));
    add_cell(document, "%s", text_in(result, "second"));
    add_cell(document, "ratio");
    add_cell(document, "95%% interval");
    foreach (point, duel, "points") {
        add_cell(document, "%s", value_in(point, "value").text);
        add_cell(document, "%s", time_text(number_in(point, "first")).text);
        add_cell(document, "%s", time_text(number_in(point, "second")).text);
        add_ratio_cells(document, json_object_get(point, "ratio"));
    }
}

void word_duels(struct document *document, const json_t *result, bool with_points) {
    const char *axis = text_in(result, "axis");
    add_heading(document, "title", "%s against %s", text_in(result, "first"),
                text_in(result, "second"));
    add_text(document, "Measured in %.0f fresh processes a point, on %s.",
             number_in(result, "processes"), text_in(json_object_get(result, "machine"), "cpu"));
    foreach (duel, result, "duels") {
        add_heading(document, "duel", "%s", task_text(duel).text);
        add_advice(document, duel, axis);
        add_several_crossings(document, duel, axis);
        add_price(document, json_object_get(duel, "against"), axis);
        if (with_points)
            add_points(document, result, duel);
    }
}
