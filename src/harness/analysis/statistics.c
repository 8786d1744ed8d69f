#include "harness/analysis/statistics.h"

#include "harness/util/quantiles.h"

#include <math.h>

enum { FEWEST_FOR_INTERVAL = 5 };

static const double reach_of_few = 1.5;

const char *const verdict_names[] = {"faster", "slower", "tie", "inconclusive"};

/* The number of samples below the true median is binomial. This is how many may be dropped from
 * each end while the chance that the median lies beyond that end stays under 2.5%. */
static size_t droppable(size_t count) {
    double log_term = -(double)count * M_LN2;
    double chance = exp(log_term);
    for (size_t dropped = 0;; dropped++) {
        log_term += log((double)(count - dropped) / (double)(dropped + 1));
        chance += exp(log_term);
        if (chance > 0.025)
            return dropped;
    }
}

struct estimate estimate_median(struct numbers numbers) {
    double median = quantile(numbers, 0.5);
    size_t dropped = droppable(numbers.count);
    double reach = numbers.count < FEWEST_FOR_INTERVAL ? reach_of_few : 1;
    return (struct estimate){median, numbers.items[dropped] / reach,
                             numbers.items[numbers.count - 1 - dropped] * reach};
}

/* Moves both places on to the next round that the two share; false if there is none. */
static bool find_shared_round(struct samples a, size_t *in_a, struct samples b, size_t *in_b) {
    while (*in_a < a.count && *in_b < b.count && a.items[*in_a].round != b.items[*in_b].round)
        ++*(a.items[*in_a].round < b.items[*in_b].round ? in_a : in_b);
    return *in_a < a.count && *in_b < b.count;
}

struct estimate estimate_ratio(struct samples first, struct samples second) {
    struct numbers ratios = {NEW(double, first.count), 0, first.count};
    for (size_t i = 0, j = 0; find_shared_round(first, &i, second, &j); i++, j++)
        APPEND(ratios, first.items[i].time / second.items[j].time);
    bool share_no_round = ratios.count == 0;
    for (size_t i = 0; share_no_round && i < first.count && i < second.count; i++)
        APPEND(ratios, first.items[i].time / second.items[i].time);
    return estimate_median(ratios);
}

void add_to_mean(struct mean_of_samples *mean, struct samples part, double weight) {
    if (mean->weight == 0)
        FOR_EACH (sample, part)
            APPEND(mean->logs, (struct sample){sample->round, 0});
    size_t shared = 0;
    for (size_t i = 0, j = 0; find_shared_round(mean->logs, &i, part, &j); i++, j++)
        mean->logs.items[shared++] = (struct sample){
            part.items[j].round, mean->logs.items[i].time + weight * log(part.items[j].time)};
    mean->logs.count = shared;
    mean->weight += weight;
}

struct samples samples_of_mean(struct mean_of_samples mean) {
    struct samples samples = {NEW(struct sample, mean.logs.count), 0, mean.logs.count};
    FOR_EACH (sum, mean.logs)
        APPEND(samples, (struct sample){sum->round, exp(sum->time / mean.weight)});
    return samples;
}

enum verdict judge(struct estimate ratio) {
    const double margin = 1 + TIE_MARGIN;
    if (ratio.low > 1 && ratio.value > margin)
        return VERDICT_SLOWER;
    if (ratio.high < 1 && ratio.value < 1 / margin)
        return VERDICT_FASTER;
    return ratio.low >= 1 / margin && ratio.high <= margin ? VERDICT_TIE : VERDICT_INCONCLUSIVE;
}
