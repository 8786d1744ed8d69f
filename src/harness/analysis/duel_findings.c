#include "harness/analysis/duel_findings.h"

#include "harness/analysis/naming.h"

#include <math.h>

static json_t *price(const struct duel *duel, const char *const names[2], double threshold,
                     enum verdict above) {
    struct switch_cost cost = cost_of_switch(duel, threshold, above);
    bool second_above = above == SECOND_IS_FASTER;
    return json_pack("{s:o, s:s, s:s, s:f, s:f, s:o}", "threshold",
                     value_to_json(duel->slot, threshold), "below", names[!second_above], "above",
                     names[second_above], "mean_loss", cost.mean, "worst_loss", cost.worst,
                     "worst_at", value_to_json(duel->slot, cost.worst_at));
}

static json_t *list_points(const struct duel *duel) {
    json_t *points = json_array();
    for (size_t i = 0; i < duel->count; i++) {
        const struct duel_point *point = &duel->points[i];
        append_json(&points, json_pack("{s:o, s:f, s:f, s:o}", "value",
                                       value_to_json(duel->slot, point->value), "first",
                                       summarize(point->first).median, "second",
                                       summarize(point->second).median, "ratio",
                                       estimate_to_json(duel_ratio(duel, i))));
    }
    return points;
}

json_t *find_duel_findings(const struct duel *duel, const char *const names[2], double against) {
    struct crossover crossover;
    find_crossover(duel, &crossover);
    json_t *crossings = json_array();
    for (size_t i = 0; i < crossover.crossing_count; i++)
        append_json(&crossings, crossing_to_json(duel->slot, &crossover.crossings[i], names));
    const struct crossing *chosen =
        crossover.has_threshold ? &crossover.crossings[crossover.chosen] : NULL;
    const char *throughout =
        chosen || crossover.overall == TIE ? NULL : names[crossover.overall == SECOND_IS_FASTER];
    enum verdict above = chosen ? chosen->above : SECOND_IS_FASTER;
    return json_pack("{s:o, s:s?, s:o, s:o, s:o}", "crossover",
                     chosen ? merge_json(crossing_to_json(duel->slot, chosen, names),
                                         price(duel, names, chosen->at.value, above))
                            : json_null(),
                     "throughout", throughout, "against",
                     isnan(against) ? json_null() : price(duel, names, against, above), "crossings",
                     crossings, "points", list_points(duel));
}
