#include "harness/analysis/leaders.h"

#include "harness/analysis/axis.h"

#include <math.h>

static double time_at(const struct timetable *table, size_t point, size_t rival) {
    return table->times[point * table->rival_count + rival];
}

static double best_time(const struct timetable *table, size_t point) {
    double best = INFINITY;
    for (size_t rival = 0; rival < table->rival_count; rival++)
        best = fmin(best, time_at(table, point, rival));
    return best;
}

double loss_at(const struct timetable *table, size_t point, size_t rival) {
    return time_at(table, point, rival) / best_time(table, point) - 1;
}

static double place_switch(const struct timetable *table, const struct span *below,
                           const struct span *above) {
    double log_ratio[2];
    for (size_t end = 0; end < 2; end++)
        log_ratio[end] = log(time_at(table, below->last + end, below->rival) /
                             time_at(table, below->last + end, above->rival));
    double low = table->values[below->last];
    double high = table->values[above->first];
    /* Where one of them was not timed, it is not trusted beyond its last point. */
    double fraction = isinf(log_ratio[1])   ? 0
                      : isinf(log_ratio[0]) ? 1
                                            : zero_fraction(log_ratio[0], log_ratio[1]);
    double from = axis_position(table->slot, low);
    double value = axis_round_at(
        table->slot, from + (axis_position(table->slot, high) - from) * fraction, floor);
    return fmax(low, fmin(value, table->slot == TKP_SLOT_TOP_K ? high - 1 : high));
}

/* ending[n] becomes the last span of the best division of the first n points. */
static void divide(const struct timetable *table, struct span *ending) {
    double best[MAX_DUEL_POINTS];
    double least[MAX_DUEL_POINTS + 1] = {0};
    for (size_t end = 1; end <= table->count; end++) {
        best[end - 1] = best_time(table, end - 1);
        least[end] = INFINITY;
        ending[end] = (struct span){.first = end - 1, .last = end - 1};
        for (size_t rival = 0; rival < table->rival_count; rival++) {
            double lost = TIE_MARGIN;
            for (size_t first = end; first-- > 0 && isfinite(lost);) {
                lost += time_at(table, first, rival) / best[first] - 1;
                if (least[first] + lost < least[end]) {
                    least[end] = least[first] + lost;
                    ending[end] = (struct span){rival, first, end - 1, table->values[end - 1]};
                }
            }
        }
    }
}

size_t choose_spans(const struct timetable *table, struct span *spans) {
    struct span ending[MAX_DUEL_POINTS + 1];
    divide(table, ending);
    size_t count = 0;
    for (size_t end = table->count; end > 0; end = ending[end].first)
        count++;
    for (size_t end = table->count, i = count; end > 0; end = ending[end].first)
        spans[--i] = ending[end];
    for (size_t i = 0; i + 1 < count; i++)
        spans[i].up_to = place_switch(table, &spans[i], &spans[i + 1]);
    return count;
}

size_t rival_at(const struct span *spans, size_t count, double value) {
    size_t i = 0;
    while (i + 1 < count && value > spans[i].up_to)
        i++;
    return spans[i].rival;
}
