#include "harness/analysis/crossover.h"

static struct priced_switch price(const struct series *pair, const struct line *below,
                                  double threshold, const struct line *above) {
    return (struct priced_switch){below, above, threshold,
                                  loss_of(pair, divide_at(pair, below, threshold, above))};
}

/* Of a few dozen values one may lead by chance, so a slim lead counts only beside another. */
static enum verdict judge_throughout(const struct series *pair, const struct line *better,
                                     size_t inconclusive) {
    bool is_first = better == pair->lines.items;
    size_t leads = 0;
    for (size_t i = 0; i < pair->values.count; i++) {
        struct estimate ratio = ratio_at(is_first ? better + 1 : better - 1, better, i);
        leads += (judge(ratio) == VERDICT_SLOWER) + (ratio.low > 1 + TIE_MARGIN);
    }
    if (leads > 1)
        return is_first ? VERDICT_FASTER : VERDICT_SLOWER;
    return leads + inconclusive > 0 ? VERDICT_INCONCLUSIVE : VERDICT_TIE;
}

struct crossover find_crossover(struct series pair, double against) {
    struct crossover found = {
        .series = pair, .setting = pair.task, .overall = VERDICT_INCONCLUSIVE};
    if (pair.values.count == 0)
        return found;
    const struct line *below = &pair.lines.items[0];
    const struct line *above = &pair.lines.items[1];
    for (size_t i = 0; i < pair.values.count; i++)
        found.inconclusive += judge(ratio_at(below, above, i)) == VERDICT_INCONCLUSIVE;
    found.crossings = crossings_of(&pair, divide_range(&pair, ANY_NUMBER));

    struct division best = divide_range(&pair, 2);
    if (best.count == 2) {
        found.best = crossings_of(&pair, best).items;
        below = found.best->below;
        above = found.best->above;
        found.best_price = price(&pair, below, found.best->threshold.value, above);
    } else {
        found.overall = judge_throughout(&pair, best.items[0].line, found.inconclusive);
    }
    if (against >= 0) {
        struct priced_switch *priced = NEW(struct priced_switch, 1);
        *priced = price(&pair, below, against, above);
        found.against = priced;
    }
    return found;
}

struct study study_crossovers(const struct results *results) {
    struct study study = {.results = results, .steadiness = steadiness_of(results)};
    struct series_list pairs = pairs_in_question(results);
    FOR_EACH (pair, pairs) {
        APPEND(study.crossovers, find_crossover(*pair, results->question.against));
        study.varied |= axes_that_differ(&pairs.items[0].task, &pair->task) & ~axis_bit(pair->axis);
        for (size_t i = 0; i < pair->values.count; i++) {
            size_t samples = pair->lines.items[0].points[i].samples.count;
            study.processes = study.processes ? MIN(study.processes, samples) : samples;
        }
    }
    if (pairs.count > 0)
        study.best_settings = find_best_settings(results);
    return study;
}
