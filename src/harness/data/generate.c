#include "harness/data/generate.h"

#include "harness/data/entropy.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

struct row_request {
    float *logits;
    size_t vocab;
    size_t index;        /* of the row among its fellows */
    uint64_t seed, step; /* of the next random number */
    double entropy;      /* 0 for whatever comes */
    float *drift;        /* of a model-like body: the same for all rows, so made for the first */
};

static double next_uniform(struct row_request *row) { return tkp_uniform(row->seed, row->step++); }

static size_t next_below(struct row_request *row, size_t bound) {
    return (size_t)(next_uniform(row) * (double)bound);
}

static void fill_uniform(struct row_request *row, double low, double high) {
    for (size_t id = 0; id < row->vocab; id++)
        row->logits[id] = (float)(low + (high - low) * next_uniform(row));
}

struct direction {
    double x, y;
};

/* The cosine and sine of an angle from 0 to 2 pi, within 1e-15: a table's point, turned a little
 * further by Taylor's series. libm's branches mispredict, which was half of the time for a row. */
static struct direction on_unit_circle(double angle) {
    enum { STEPS = 256 };
    static struct direction table[STEPS + 1];
    const double step = 2 * M_PI / STEPS;
    int index = (int)(angle * (1 / step));
    struct direction *from = &table[index];
    if (from->x == 0)
        *from = (struct direction){cos(index * step), sin(index * step)};
    double rest = angle - index * step;
    double square = rest * rest;
    double cosine = 1 - square * (1.0 / 2 - square * (1.0 / 24 - square * (1.0 / 720)));
    double sine = rest * (1 - square * (1.0 / 6 - square * (1.0 / 120 - square * (1.0 / 5040))));
    return (struct direction){from->x * cosine - from->y * sine, from->y * cosine + from->x * sine};
}

/* mean + radius * exact(angle) as a float. `rough` decides it unless it is on a rounding edge. */
static float project(double mean, double radius, double rough, double (*exact)(double),
                     double angle) {
    float low = (float)(mean + radius * (rough - 1e-14));
    float high = (float)(mean + radius * (rough + 1e-14));
    return low == high ? low : (float)(mean + radius * exact(angle));
}

/* Box and Muller's transform, which gives two at a time. Each step is done for a block of them, so
 * that the processor can overlap the work. */
static void fill_normal(struct row_request *row, double mean, double deviation) {
    enum { BLOCK = 512 };
    double polar[BLOCK];
    for (size_t first = 0; first < row->vocab; first += BLOCK) {
        size_t count = MIN(BLOCK, row->vocab - first);
        for (size_t i = 0; i < count; i += 2) {
            polar[i] = next_uniform(row);
            polar[i + 1] = 2 * M_PI * next_uniform(row);
        }
        for (size_t i = 0; i < count; i += 2)
            polar[i] = deviation * sqrt(-2 * log(1 - polar[i]));
        for (size_t i = 0; i < count; i += 2) {
            struct direction direction = on_unit_circle(polar[i + 1]);
            row->logits[first + i] = project(mean, polar[i], direction.x, cos, polar[i + 1]);
            if (i + 1 < count)
                row->logits[first + i + 1] =
                    project(mean, polar[i], direction.y, sin, polar[i + 1]);
        }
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

/* As in a real vocabulary, logits drift down as ids rise. */
static void fill_body(struct row_request *row, double deviation) {
    if (!row->drift) {
        row->drift = allocate(row->vocab, sizeof *row->drift);
        for (size_t id = 0; id < row->vocab; id++)
            row->drift[id] = 0.7F * (logf((float)(id + 1) / (float)row->vocab + 0.01F) + 1);
    }
    fill_normal(row, 0, deviation);
    for (size_t id = 0; id < row->vocab; id++)
        row->logits[id] -= row->drift[id];
}

/* The likely tokens of a model-like row, whose probabilities fall as rank^-slope. */
struct head {
    double best, slope;
    size_t count;
    struct head_token {
        size_t id;
        double log_rank;
        float body; /* its logit without the head */
    } * tokens;
};

/* A tilt above 0 makes the head both higher and steeper, in the proportion in which `model` goes
 * from unsure to sure. */
static void place_head(float *logits, const void *context, double tilt) {
    const struct head *head = context;
    const struct head_token *tokens = head->tokens;
    double best = head->best + 7.5 * tilt;
    double steeper = head->slope * expm1(tilt);
    for (size_t rank = head->count; rank-- > 0;) { /* so that a token drawn twice ranks higher */
        float logit = (float)(best - head->slope * tokens[rank].log_rank -
                              steeper * (tokens[rank].log_rank - tokens[0].log_rank));
        logits[tokens[rank].id] = logit > tokens[rank].body ? logit : tokens[rank].body;
    }
}

/* A normal body under a head whose best token is e^lead times as likely as the whole body. The
 * likely tokens gather at low ids. The constants are fitted to the tuning half of the real rows. */
static void fill_with_head(struct row_request *row, double lead, double slope) {
    const double deviation = 2.4;
    fill_body(row, deviation);
    struct head head = {.best = log((double)row->vocab) + deviation * deviation / 2 + lead,
                        .slope = slope,
                        .count = row->vocab / 16 + 1};
    head.tokens = allocate(head.count, sizeof *head.tokens);
    for (size_t rank = 0; rank < head.count; rank++) {
        size_t id = (size_t)(pow(next_uniform(row), 3) * (double)row->vocab);
        double log_rank = log((double)rank + 0.5 + next_uniform(row));
        head.tokens[rank] = (struct head_token){id, log_rank, row->logits[id]};
    }
    place_head(row->logits, &head, 0);
    if (row->entropy > 0)
        seek_entropy(row->logits, row->vocab, row->entropy, place_head, &head,
                     (struct range){log(0.5 / slope), 8});
    free(head.tokens);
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

/* A model-like body alone has an entropy of about log(vocab) - 2.9, and a flat head adds little. */
#define MODEL_LIKE .likely_share = 0.082

const struct generator generators[] = {
    {"model", DIST_ORDINARY, model,
     .summary = "like a model's: the head varies from unsure to sure", MODEL_LIKE},
    {"confident", DIST_ORDINARY, confident, .summary = "model-like, with a nucleus of a few tokens",
     MODEL_LIKE},
    {"flat", DIST_ORDINARY, flat, .summary = "model-like, with a nucleus of thousands", MODEL_LIKE},
    {"normal", DIST_ORDINARY, normal, .summary = "normal, with mean 0 and deviation 3"},
    {"uniform", DIST_ORDINARY, uniform, .summary = "uniform from -10 to 10"},
    {"unit", DIST_ORDINARY, unit, .summary = "uniform from 0 to 1"},
    {"zipf", DIST_ORDINARY, zipf, .summary = "probabilities that fall as rank^-1.1, shuffled"},
    {"ascending", DIST_AWKWARD, ascending, .summary = "rising from -10 to 10"},
    {"descending", DIST_AWKWARD, descending, .summary = "falling from 10 to -10"},
    {"equal", DIST_AWKWARD, equal, .summary = "all the same", .tied_share = 1},
    {"few_values", DIST_AWKWARD, few_values, .summary = "eight distinct values",
     .tied_share = 1.0 / 8},
    {"spikes", DIST_AWKWARD, spikes, .summary = "normal, with 20 added at a stride of 16 to 2,048"},
    {"narrow", DIST_AWKWARD, narrow, .summary = "uniform from 1 to 1.001",
     .tied_share = FLT_EPSILON / 0.001},
    {"outlier", DIST_AWKWARD, outlier, .summary = "normal, with one logit of 1e9"},
    {"masked", DIST_AWKWARD, masked, .summary = "normal, with 99.9% at -inf",
     .likely_share = 0.001},
    {"shifted", DIST_AWKWARD, shifted, .summary = "normal, centred on -100"},
    {0},
};

/* The count of a share of the tokens varies with the seed, but hardly by four deviations. */
static double count_of(double share, int64_t vocab, double deviations) {
    return share * (double)vocab + deviations * sqrt(share * (1 - share) * (double)vocab);
}

bool reaches_entropy(const struct generator *generator, int64_t vocab, double entropy) {
    double likely_share = generator->likely_share > 0 ? generator->likely_share : 1;
    return exp(entropy) > count_of(generator->tied_share, vocab, 4) &&
           exp(entropy) < count_of(likely_share, vocab, -4);
}

bool generate_rows(const struct generator *generator, const struct cell *cell, uint64_t seed,
                   float *logits) {
    struct row_request row = {.vocab = (size_t)cell->vocab, .seed = seed, .entropy = cell->entropy};
    bool ok = true;
    for (; ok && row.index < MIN_ROWS; row.index++) {
        row.logits = logits + row.index * row.vocab;
        row.step = ((uint64_t)cell->half * MIN_ROWS + row.index + 1) << 32U;
        generator->fill(&row);
        ok = row.entropy == 0 || scale_to_entropy(row.logits, row.vocab, row.entropy);
    }
    free(row.drift);
    return ok;
}
