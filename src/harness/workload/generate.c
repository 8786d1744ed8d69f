#include "harness/workload/generate.h"

#include <math.h>

static double next_uniform(struct row_request *row) { return tkp_uniform(row->seed, row->step++); }

static size_t next_below(struct row_request *row, size_t bound) {
    return (size_t)(next_uniform(row) * (double)bound);
}

static void fill_uniform(struct row_request *row, double low, double high) {
    for (size_t id = 0; id < row->vocab; id++)
        row->logits[id] = (float)(low + (high - low) * next_uniform(row));
}

/* Box and Muller's transform, which gives two at a time. */
static void fill_normal(struct row_request *row, double mean, double deviation) {
    for (size_t id = 0; id < row->vocab; id += 2) {
        double radius = deviation * sqrt(-2 * log(1 - next_uniform(row)));
        double angle = 2 * M_PI * next_uniform(row);
        row->logits[id] = (float)(mean + radius * cos(angle));
        if (id + 1 < row->vocab)
            row->logits[id + 1] = (float)(mean + radius * sin(angle));
    }
}

static void normal(struct row_request *row) { fill_normal(row, 0, 3); }
static void uniform(struct row_request *row) { fill_uniform(row, -10, 10); }
static void unit(struct row_request *row) { fill_uniform(row, 0, 1); }
static void narrow(struct row_request *row) { fill_uniform(row, 1, 1.001); }
static void shifted(struct row_request *row) { fill_normal(row, -100, 3); }

/* Shuffles the ranks as it deals them. */
static void zipf(struct row_request *row) {
    for (size_t rank = 0; rank < row->vocab; rank++) {
        size_t id = next_below(row, rank + 1);
        row->logits[rank] = id < rank ? row->logits[id] : 0;
        row->logits[id] = (float)(10 - 1.1 * log((double)rank + 1));
    }
}

/* A normal body under a head whose probabilities fall as rank^-slope, the best being e^lead times
 * the whole body's. As in a real vocabulary, logits drift down as ids rise, and the likely tokens
 * gather at low ids. The constants are fitted to the tuning half of the real rows. */
static void fill_with_head(struct row_request *row, double lead, double slope) {
    const double deviation = 2.4;
    fill_normal(row, 0, deviation);
    for (size_t id = 0; id < row->vocab; id++)
        row->logits[id] -= 0.7F * (logf((float)(id + 1) / (float)row->vocab + 0.01F) + 1);
    double best = log((double)row->vocab) + deviation * deviation / 2 + lead;
    for (size_t rank = 0; rank <= row->vocab / 16; rank++) {
        size_t id = (size_t)(pow(next_uniform(row), 3) * (double)row->vocab);
        double logit = best - slope * log((double)rank + 0.5 + next_uniform(row));
        row->logits[id] = fmaxf(row->logits[id], (float)logit);
    }
}

static void confident(struct row_request *row) { fill_with_head(row, 6.5, 2.2); }
static void flat(struct row_request *row) { fill_with_head(row, 0, 1.05); }

/* Steps of the golden ratio, so that any few rows in a row run from unsure to sure. */
static void model(struct row_request *row) {
    double sureness = fmod(0.5 + 0.618034 * (double)row->index, 1);
    fill_with_head(row, 1.5 + 7 * sureness, 1.1 + 1.7 * sureness * sureness);
}

static void fill_ramp(struct row_request *row, double first, double last) {
    double step = (last - first) / (double)row->vocab;
    for (size_t id = 0; id < row->vocab; id++)
        row->logits[id] = (float)(first + step * ((double)id + next_uniform(row)));
}

static void ascending(struct row_request *row) { fill_ramp(row, -10, 10); }
static void descending(struct row_request *row) { fill_ramp(row, 10, -10); }

static void equal(struct row_request *row) {
    double value = 20 * next_uniform(row) - 10;
    fill_uniform(row, value, value);
}

static void few_values(struct row_request *row) {
    for (size_t id = 0; id < row->vocab; id++)
        row->logits[id] = (float)next_below(row, 8) - 4;
}

/* Powers of two put every spike in one vector lane, or at one place in a tile. */
static void spikes(struct row_request *row) {
    size_t stride = (size_t)16 << (row->index % 8);
    normal(row);
    for (size_t id = row->index < 8 ? 0 : next_below(row, stride); id < row->vocab; id += stride)
        row->logits[id] += 20;
}

static void outlier(struct row_request *row) {
    normal(row);
    row->logits[next_below(row, row->vocab)] = 1e9F;
}

static void masked(struct row_request *row) {
    size_t spared = next_below(row, row->vocab);
    normal(row);
    for (size_t id = 0; id < row->vocab; id++)
        if (id != spared && next_uniform(row) >= 0.001)
            row->logits[id] = -INFINITY;
}

const struct generator generators[] = {
    {"model", DIST_ORDINARY, model, "like a model's: the head varies from unsure to sure"},
    {"confident", DIST_ORDINARY, confident, "model-like, with a nucleus of a few tokens"},
    {"flat", DIST_ORDINARY, flat, "model-like, with a nucleus of thousands"},
    {"normal", DIST_ORDINARY, normal, "normal, with mean 0 and deviation 3"},
    {"uniform", DIST_ORDINARY, uniform, "uniform from -10 to 10"},
    {"unit", DIST_ORDINARY, unit, "uniform from 0 to 1"},
    {"zipf", DIST_ORDINARY, zipf, "probabilities that fall as rank^-1.1, shuffled"},
    {"ascending", DIST_AWKWARD, ascending, "rising from -10 to 10"},
    {"descending", DIST_AWKWARD, descending, "falling from 10 to -10"},
    {"equal", DIST_AWKWARD, equal, "all the same"},
    {"few_values", DIST_AWKWARD, few_values, "eight distinct values"},
    {"spikes", DIST_AWKWARD, spikes, "normal, with 20 added at a stride of 16 to 2,048"},
    {"narrow", DIST_AWKWARD, narrow, "uniform from 1 to 1.001"},
    {"outlier", DIST_AWKWARD, outlier, "normal, with one logit of 1e9"},
    {"masked", DIST_AWKWARD, masked, "normal, with 99.9% at -inf"},
    {"shifted", DIST_AWKWARD, shifted, "normal, centred on -100"},
    {NULL, DIST_ORDINARY, NULL, NULL},
};
