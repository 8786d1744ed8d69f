#include "harness/analysis/crossover.h"

#include "harness/analysis/axis.h"

#include <math.h>

enum bound { CENTRE, LOWER, UPPER, BOUND_COUNT };

/* A duel reduced to one line: above zero, the second contender is faster. */
struct curve {
    size_t count;
    double position[MAX_DUEL_POINTS];
    double log_ratio[BOUND_COUNT][MAX_DUEL_POINTS];
    double best_time[MAX_DUEL_POINTS];
    enum verdict verdict[MAX_DUEL_POINTS];
};

struct estimate duel_ratio(const struct duel *duel, size_t point) {
    const struct duel_point *at = &duel->points[point];
    return duel->is_paired ? estimate_paired_ratio(at->first, at->second)
                           : estimate_ratio(at->first, at->second);
}

/* Of a few dozen points one may lead by chance, so a slim lead needs a neighbour's support. */
static bool is_supported(const struct duel *duel, size_t point, enum verdict verdict) {
    return judge_strictly(duel_ratio(duel, point)) == verdict ||
           (point > 0 && judge_ratio(duel_ratio(duel, point - 1)) == verdict) ||
           (point + 1 < duel->count && judge_ratio(duel_ratio(duel, point + 1)) == verdict);
}

static void trace(const struct duel *duel, struct curve *curve) {
    *curve = (struct curve){.count = duel->count};
    for (size_t i = 0; i < duel->count; i++) {
        const struct duel_point *point = &duel->points[i];
        struct estimate ratio = duel_ratio(duel, i);
        curve->position[i] = axis_position(duel->slot, point->value);
        curve->log_ratio[CENTRE][i] = log(ratio.value);
        curve->log_ratio[LOWER][i] = log(ratio.low);
        curve->log_ratio[UPPER][i] = log(ratio.high);
        curve->best_time[i] = fmin(summarize(point->first).median, summarize(point->second).median);
        curve->verdict[i] = is_supported(duel, i, judge_ratio(ratio)) ? judge_ratio(ratio) : TIE;
    }
}

/* Where the line through points i and i + 1 reaches `level`, held between them. */
static double reach(const struct curve *curve, enum bound bound, size_t i, double level) {
    const double *y = curve->log_ratio[bound];
    return curve->position[i] + (curve->position[i + 1] - curve->position[i]) *
                                    zero_fraction(y[i] - level, y[i + 1] - level);
}

/* Of the flips between two points with opposite leads, the one that loses least time. */
static double best_flip(const struct curve *curve, enum bound bound, size_t from, size_t to) {
    const double *y = curve->log_ratio[bound];
    double sign = curve->verdict[to];
    double lost = 0; /* by staying with the earlier leader up to point i */
    double least = INFINITY;
    double best = curve->position[from];
    for (size_t i = from; i < to; i++) {
        double here = sign * y[i] * curve->best_time[i];
        double next = sign * y[i + 1] * curve->best_time[i + 1];
        if (here <= 0 && next > 0) {
            double flip = reach(curve, bound, i, 0);
            double lost_at_flip = lost + here * (flip - curve->position[i]) / 2;
            if (lost_at_flip < least) {
                least = lost_at_flip;
                best = flip;
            }
        }
        lost += (here + next) * (curve->position[i + 1] - curve->position[i]) / 2;
    }
    return best;
}

/* The interval runs between the places where the two ends of the ratio's own interval flip. */
static struct crossing locate(const struct curve *curve, tkp_slot slot, size_t from, size_t to) {
    double centre = best_flip(curve, CENTRE, from, to);
    double one_end = best_flip(curve, LOWER, from, to);
    double other_end = best_flip(curve, UPPER, from, to);
    double low = fmin(centre, fmin(one_end, other_end));
    double high = fmax(centre, fmax(one_end, other_end));
    double margin = curve->verdict[to] * log1p(TIE_MARGIN);

    struct crossing crossing = {.above = curve->verdict[to]};
    /* The threshold is the last value that the earlier leader keeps. */
    crossing.at =
        (struct estimate){axis_round_at(slot, centre, floor), axis_round_at(slot, low, floor),
                          axis_round_at(slot, high, ceil)};
    crossing.tie_low =
        fmin(crossing.at.low, axis_round_at(slot, reach(curve, CENTRE, from, -margin), floor));
    crossing.tie_high =
        fmax(crossing.at.high, axis_round_at(slot, reach(curve, CENTRE, to - 1, margin), ceil));
    return crossing;
}

/* Time lost to real leads only: at large k the noise in a tie can outweigh all that small k gain.
 */
static double time_lost(const struct curve *curve, double threshold, enum verdict above) {
    double lost = 0;
    for (size_t i = 0; i < curve->count; i++) {
        int used = curve->position[i] > threshold ? above : -above;
        double width =
            curve->position[i + 1 < curve->count ? i + 1 : i] - curve->position[i > 0 ? i - 1 : i];
        if (curve->verdict[i] == -used)
            lost += curve->best_time[i] * expm1(fabs(curve->log_ratio[CENTRE][i])) * width;
    }
    return lost;
}

static void choose_threshold(const struct curve *curve, tkp_slot slot, struct crossover *result) {
    double first_only = time_lost(curve, -INFINITY, FIRST_IS_FASTER);
    double second_only = time_lost(curve, -INFINITY, SECOND_IS_FASTER);
    double least = fmin(first_only, second_only);
    result->overall = first_only <= second_only ? FIRST_IS_FASTER : SECOND_IS_FASTER;
    for (size_t i = 0; i < result->crossing_count; i++) {
        const struct crossing *crossing = &result->crossings[i];
        double lost = time_lost(curve, axis_position(slot, crossing->at.value), crossing->above);
        if (lost < least) {
            least = lost;
            result->has_threshold = true;
            result->chosen = i;
        }
    }
}

void find_crossover(const struct duel *duel, struct crossover *crossover) {
    struct curve curve;
    trace(duel, &curve);
    *crossover = (struct crossover){.overall = TIE};
    size_t last_lead = 0;
    for (size_t i = 0; i < curve.count; i++) {
        if (curve.verdict[i] == TIE)
            continue;
        if (curve.verdict[i] == -crossover->overall)
            crossover->crossings[crossover->crossing_count++] =
                locate(&curve, duel->slot, last_lead, i);
        crossover->overall = curve.verdict[i];
        last_lead = i;
    }
    if (crossover->crossing_count > 0)
        choose_threshold(&curve, duel->slot, crossover);
}

/* Adds a stretch of the axis along which the log of (time used / other's time) is a straight line.
 */
static void add_stretch(struct switch_cost *cost, const double ends[2], const double excess[2]) {
    enum { STEPS = 32 };
    for (int step = 0; step <= STEPS; step++) {
        double fraction = (double)step / STEPS;
        double extra = expm1(fmax(excess[0] + (excess[1] - excess[0]) * fraction, 0));
        cost->mean += extra * (ends[1] - ends[0]) / STEPS / (step % STEPS == 0 ? 2 : 1);
        if (extra > cost->worst) {
            cost->worst = extra;
            cost->worst_at = ends[0] + (ends[1] - ends[0]) * fraction;
        }
    }
}

struct switch_cost cost_of_switch(const struct duel *duel, double threshold, enum verdict above) {
    struct curve curve;
    trace(duel, &curve);
    const double *x = curve.position;
    const double *y = curve.log_ratio[CENTRE];
    double cut = axis_position(duel->slot, threshold);
    struct switch_cost cost = {.worst_at = x[0]};
    for (size_t i = 0; i + 1 < curve.count; i++) {
        if (x[i + 1] <= x[i])
            continue;
        double split = fmin(fmax(cut, x[i]), x[i + 1]);
        double y_split = y[i] + (y[i + 1] - y[i]) * (split - x[i]) / (x[i + 1] - x[i]);
        if (split > x[i])
            add_stretch(&cost, (double[]){x[i], split}, (double[]){above * y[i], above * y_split});
        if (split < x[i + 1])
            add_stretch(&cost, (double[]){split, x[i + 1]},
                        (double[]){-above * y_split, -above * y[i + 1]});
    }
    if (x[curve.count - 1] > x[0])
        cost.mean /= x[curve.count - 1] - x[0];
    else
        cost.mean = cost.worst = expm1(fmax((x[0] > cut ? -above : above) * y[0], 0));
    cost.worst_at = axis_round(duel->slot, axis_value(duel->slot, cost.worst_at));
    return cost;
}
