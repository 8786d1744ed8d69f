#include "harness/analysis/thresholds.h"

#include "harness/analysis/scale.h"

#include <math.h>

/* A difference that is no lead must not buy a switch. It counts only enough to place one. */
static const double weight_without_lead = 0.01;

/* What a line costs the optimiser at one value. */
static double cost_at(const struct series *series, const struct line *line,
                      const struct line *fastest, size_t index) {
    if (!has_point(line, index))
        return INFINITY;
    struct estimate ratio = ratio_at(line, fastest, index);
    return (ratio.value - 1) * (judge(ratio) == VERDICT_SLOWER ? 1 : weight_without_lead) *
           width_at(series->axis, series->values, index);
}

/* A tie's worth over one doubling, or over an eighth of a range that is shorter than eight. */
static double cost_of_switch(const struct series *series) {
    double width = position_of(series->axis, LAST(series->values)) -
                   position_of(series->axis, series->values.items[0]);
    return TIE_MARGIN * fmin(M_LN2, width / 8);
}

/* How far along a line from `start` to `end` zero lies, held between 0 and 1. */
static double zero_fraction(double start, double end) {
    return start == end ? 0.5 : fmin(fmax(start / (start - end), 0), 1);
}

static double position_between(const struct series *series, size_t from, size_t to,
                               double fraction) {
    double start = position_of(series->axis, series->values.items[from]);
    return start + (position_of(series->axis, series->values.items[to]) - start) * fraction;
}

/* The last value for `below`, which has the value `last`, while `above` has the next. */
static double place_threshold(const struct series *series, const struct line *below,
                              const struct line *above, size_t last) {
    /* A line is not trusted beyond where it was timed. */
    double fraction = !has_point(below, last + 1) ? 0
                      : !has_point(above, last)
                          ? 1
                          : zero_fraction(log(ratio_at(below, above, last).value),
                                          log(ratio_at(below, above, last + 1).value));
    double value =
        value_at(series->axis, position_between(series, last, last + 1, fraction), floor);
    return fmax(series->values.items[last],
                fmin(value, series->values.items[last + 1] - is_along_k(series->axis)));
}

/* The cheapest way to serve the values so far that ends on one line after so many switches. */
struct path {
    double cost;
    const struct line *line;
    size_t last;                /* the index of its last value */
    const struct path *earlier; /* up to the stretch before */
};

static const struct path *cheapest(const struct path *paths, size_t count) {
    const struct path *best = paths;
    for (size_t i = 1; i < count; i++)
        best = paths[i].cost < best->cost ? &paths[i] : best;
    return best;
}

static struct division trace_back(const struct series *series, const struct path *end) {
    size_t count = 0;
    for (const struct path *path = end; path; path = path->earlier)
        count++;
    struct division division = {NEW(struct stretch, count), count, count};
    double up_to = LAST(series->values);
    for (const struct path *path = end; path; path = path->earlier) {
        division.items[--count] = (struct stretch){path->line, up_to};
        if (path->earlier)
            up_to = place_threshold(series, path->earlier->line, path->line, path->earlier->last);
    }
    return division;
}

/* Viterbi's algorithm. With a limit on the stretches, each count of switches has its own layer. */
struct division divide_range(const struct series *series, size_t most_stretches) {
    size_t lines = series->lines.count;
    size_t layers = most_stretches == ANY_NUMBER ? 1 : most_stretches;
    if (lines == 0 || series->values.count == 0)
        return (struct division){0};
    const struct path *before = NULL;
    double switch_cost = cost_of_switch(series);
    for (size_t index = 0; index < series->values.count; index++) {
        struct path *paths = NEW(struct path, layers * lines);
        const struct line *fastest = fastest_at(series, index);
        for (size_t layer = 0; layer < layers; layer++) {
            bool may_switch = before && (layer > 0 || most_stretches == ANY_NUMBER);
            const struct path *from =
                may_switch ? cheapest(before + (layer > 0 ? layer - 1 : 0) * lines, lines) : NULL;
            for (size_t i = 0; i < lines; i++) {
                struct path path = before ? before[layer * lines + i] : (struct path){0};
                if (from && from->cost + switch_cost < path.cost)
                    path = (struct path){.cost = from->cost + switch_cost, .earlier = from};
                path.line = &series->lines.items[i];
                path.last = index;
                path.cost += cost_at(series, path.line, fastest, index);
                paths[layer * lines + i] = path;
            }
        }
        before = paths;
    }
    const struct path *best = cheapest(before, layers * lines);
    return isfinite(best->cost) ? trace_back(series, best) : (struct division){0};
}

struct division divide_at(const struct series *series, const struct line *below, double threshold,
                          const struct line *above) {
    struct division division = {0};
    APPEND(division, (struct stretch){below, above ? threshold : LAST(series->values)});
    if (above)
        APPEND(division, (struct stretch){above, fmax(threshold, LAST(series->values))});
    return division;
}

const struct line *line_for(struct division division, double value) {
    size_t i = 0;
    while (i + 1 < division.count && value > division.items[i].up_to)
        i++;
    return division.items[i].line;
}

enum edge { EDGE_OF_INTERVAL, EDGE_OF_TIE };

/* How far the pair's ratio is past the edge on one side of their threshold, as a logarithm. */
static double past_edge(struct estimate ratio, enum edge edge, int side) {
    if (edge == EDGE_OF_TIE)
        return side * log(ratio.value) - log1p(TIE_MARGIN);
    return side * log(side > 0 ? ratio.low : ratio.high);
}

/* Walks down (side -1) or up (side 1) from the threshold, to where that side's line is ahead. */
static double find_edge(const struct series *pair, double threshold, enum edge edge, int side) {
    const struct line *lines = pair->lines.items;
    size_t count = pair->values.count;
    double found = threshold;
    for (size_t step = 0; step < count; step++) {
        size_t i = side > 0 ? step : count - 1 - step;
        if ((pair->values.items[i] > threshold) != (side > 0))
            continue;
        found = pair->values.items[i];
        struct estimate ratio = ratio_at(lines, lines + 1, i);
        if (past_edge(ratio, EDGE_OF_INTERVAL, side) <= 0 || past_edge(ratio, edge, side) <= 0)
            continue;
        if (step == 0)
            break;
        size_t inner = side > 0 ? i - 1 : i + 1;
        double fraction = zero_fraction(past_edge(ratio_at(lines, lines + 1, inner), edge, side),
                                        past_edge(ratio, edge, side));
        found = value_at(pair->axis, position_between(pair, inner, i, fraction),
                         side > 0 ? ceil : floor);
        break;
    }
    return side > 0 ? fmax(found, threshold) : fmin(found, threshold);
}

struct crossings crossings_of(const struct series *series, struct division division) {
    struct crossings crossings = {0};
    for (size_t i = 0; i + 1 < division.count; i++) {
        struct crossing crossing = {.below = division.items[i].line,
                                    .above = division.items[i + 1].line};
        struct series pair = pair_series(series, crossing.below, crossing.above);
        double at = division.items[i].up_to;
        crossing.threshold = (struct estimate){at, find_edge(&pair, at, EDGE_OF_INTERVAL, -1),
                                               find_edge(&pair, at, EDGE_OF_INTERVAL, 1)};
        crossing.tie_low = fmin(crossing.threshold.low, find_edge(&pair, at, EDGE_OF_TIE, -1));
        crossing.tie_high = fmax(crossing.threshold.high, find_edge(&pair, at, EDGE_OF_TIE, 1));
        APPEND(crossings, crossing);
    }
    return crossings;
}

double loss_at(const struct series *series, const struct line *line, size_t index) {
    if (!has_point(line, index))
        return INFINITY;
    return fmax(ratio_at(line, fastest_at(series, index), index).value - 1, 0);
}

/* Adds the loss of one line over a part of the gap after the value `index`. */
static void add_loss(struct loss *loss, const struct series *series, const struct line *used,
                     size_t index, struct range part) {
    enum { STEPS = 16 };
    double excess[STEPS + 1] = {0}; /* the logarithm of its time over the fastest's */
    double start = position_between(series, index, index + 1, 0);
    double gap = position_between(series, index, index + 1, 1) - start;
    FOR_EACH (line, series->lines) {
        if (!has_point(line, index) || !has_point(line, index + 1) || !has_point(used, index) ||
            !has_point(used, index + 1))
            continue;
        double first = log(ratio_at(used, line, index).value);
        double last = log(ratio_at(used, line, index + 1).value);
        for (int step = 0; step <= STEPS; step++) {
            double position = part.low + (part.high - part.low) * step / STEPS;
            excess[step] = fmax(excess[step], first + (last - first) * (position - start) / gap);
        }
    }
    for (int step = 0; step <= STEPS; step++) {
        double extra = expm1(excess[step]);
        loss->mean += extra * (part.high - part.low) / STEPS / (step % STEPS == 0 ? 2 : 1);
        if (extra > loss->worst) {
            loss->worst = extra;
            loss->worst_at =
                value_at(series->axis, part.low + (part.high - part.low) * step / STEPS, round);
        }
    }
}

struct loss loss_of(const struct series *series, struct division division) {
    double first = series->values.items[0];
    double width =
        position_of(series->axis, LAST(series->values)) - position_of(series->axis, first);
    if (!(width > 0)) {
        double loss = loss_at(series, line_for(division, first), 0);
        return (struct loss){loss, loss, first};
    }
    struct loss loss = {.worst_at = first};
    for (size_t index = 0; index + 1 < series->values.count; index++) {
        double low = series->values.items[index];
        FOR_EACH (stretch, division) {
            double high = series->values.items[index + 1];
            high = stretch == &LAST(division) ? high : fmin(high, stretch->up_to);
            struct range part = {position_of(series->axis, low), position_of(series->axis, high)};
            if (high > low && part.high > part.low)
                add_loss(&loss, series, stretch->line, index, part);
            low = fmax(low, high);
        }
    }
    loss.mean /= width;
    return loss;
}
