#include "reference/check/rows.h"

#include "kernels/half.h"

#include <float.h>
#include <math.h>

struct canvas {
    struct rng *rng;
    void *row;
    tkp_dtype dtype;
    size_t vocab;
    double scale, centre;
    size_t period, phase; /* of the periodic shapes */
    size_t span;          /* 1 to vocab */
    double depth;         /* 0 to 8 */
};

/* ---- Shapes: a logit before scale and centre ------------------------------------------- */

/* Piecewise linear, because libm's last bit differs between platforms. */
static double rough_log(double value) {
    int exponent;
    double fraction = frexp(value, &exponent);
    return 0.69 * (exponent + 2 * fraction - 2);
}

#define SHAPE(name)                                                                                \
    static double name(const struct canvas *c __attribute__((unused)),                             \
                       size_t id __attribute__((unused)))

static bool on_beat(const struct canvas *c, size_t id) { return id % c->period == c->phase; }

SHAPE(bell) { return rng_bell(c->rng); }
SHAPE(uniform) { return 6 * rng_unit(c->rng) - 3; }
SHAPE(long_tail) { return -0.5 * rough_log(1 - rng_unit(c->rng)); }
SHAPE(zipf) { return 0.1 * rng_bell(c->rng) - 0.4 * rough_log((double)id + 1); }
SHAPE(ascending) { return 6.0 * (double)id / (double)c->vocab; }
SHAPE(descending) { return -ascending(c, id); }
SHAPE(peak) { return -fabs(ascending(c, id) - 3); }
SHAPE(equal) { return 0; }
SHAPE(few_values) { return 0.25 * (double)rng_below(c->rng, 2 + (size_t)c->depth); }
SHAPE(signed_zeros) { return rng_percent(c->rng, 50) ? -0.0 : few_values(c, id) - 0.25; }
SHAPE(narrow) { return 1 + 0x1p-23 * (double)rng_below(c->rng, c->span); }
/* A strided sample sees only the high tokens, or none of them. */
SHAPE(spikes) { return 0.3 * rng_bell(c->rng) + (on_beat(c, id) ? 4 : 0); }
SHAPE(level_spikes) { return on_beat(c, id) ? c->depth : 0; }
SHAPE(dips) { return -spikes(c, id); }
SHAPE(sawtooth) { return 4.0 * (double)(id % c->period) / (double)c->period; }
/* The same against a sample of whole vectors or cache lines. */
SHAPE(bands) { return 0.3 * rng_bell(c->rng) + (on_beat(c, id / 16) ? c->depth - 4 : 0); }
/* All the best tokens in a few tiles. */
SHAPE(hot_block) { return 0.3 * rng_bell(c->rng) + (id - c->vocab / 3 < c->span ? 4 : 0); }
/* Every token has the same error under an approximate exp, so that none cancels. */
SHAPE(plateau) { return id == c->span - 1 ? c->depth : 0; }
/* However a histogram adapts its range, most tokens share one bucket. */
SHAPE(octaves) {
    double fraction = rng_bell(c->rng);
    return ldexp(fraction, -(int)rng_below(c->rng, 150));
}
SHAPE(any_magnitude) { return 0x1p124 * octaves(c, id); }
SHAPE(denormal) { return rng_bell(c->rng) * (c->dtype == TKP_FLOAT16 ? 0x1p-20 : 0x1p-131); }

#define NAMED(function)                                                                            \
    { #function, function }

/* The ordinary ones come twice as often. */
static const struct shape {
    const char *name;
    double (*logit)(const struct canvas *c, size_t id);
} shapes[] = {
    NAMED(bell),          NAMED(bell),    NAMED(long_tail),    NAMED(long_tail),
    NAMED(zipf),          NAMED(uniform), NAMED(ascending),    NAMED(descending),
    NAMED(peak),          NAMED(equal),   NAMED(few_values),   NAMED(signed_zeros),
    NAMED(narrow),        NAMED(spikes),  NAMED(level_spikes), NAMED(dips),
    NAMED(sawtooth),      NAMED(bands),   NAMED(hot_block),    NAMED(plateau),
    NAMED(any_magnitude), NAMED(octaves), NAMED(denormal),
};

/* ---- Twists: changes to a finished row ------------------------------------------------- */

static void put(const struct canvas *c, size_t id, float logit) {
    tkp_store_logit(c->row, c->dtype, id, logit);
}

static float largest_finite(tkp_dtype dtype) {
    static const float largest[] = {
        [TKP_FLOAT32] = FLT_MAX, [TKP_FLOAT16] = 65504, [TKP_BFLOAT16] = 0x1.FEp127F};
    return largest[dtype];
}

static void put_finite(const struct canvas *c, size_t id, double logit) {
    double limit = largest_finite(c->dtype);
    logit = logit > limit ? limit : logit;
    put(c, id, (float)(logit < -limit ? -limit : logit));
}

/* Often near an end, where loops have their special cases. */
static size_t any_place(const struct canvas *c) {
    size_t offset = rng_size(c->rng, c->vocab) - 1;
    return rng_percent(c->rng, 50) ? offset : c->vocab - 1 - offset;
}

static void sprinkle(const struct canvas *c, size_t count, float logit) {
    while (count--)
        put(c, any_place(c), logit);
}

static void cover(const struct canvas *c, float logit) {
    static const double shares[] = {0.02, 0.5, 0.9, 0.999};
    double share = RNG_PICK(c->rng, shares);
    size_t spared = any_place(c);
    for (size_t id = 0; id < c->vocab; id++)
        if (rng_unit(c->rng) < share && id != spared)
            put(c, id, logit);
}

static void plain(const struct canvas *c) { (void)c; }

/* A confident model: a few tokens hold most of the mass. */
static void head(const struct canvas *c) {
    for (size_t count = rng_size(c->rng, 40); count > 0; count--) {
        double logit = c->centre + c->scale * (3 + c->depth * rng_unit(c->rng));
        put_finite(c, rng_below(c->rng, c->vocab), logit);
    }
}

static void outlier(const struct canvas *c) {
    static const double logits[] = {30, 200, 1e9, 1e39, -1e9, -1e39};
    double logit = RNG_PICK(c->rng, logits);
    put_finite(c, any_place(c), logit);
}

static void masked(const struct canvas *c) { cover(c, -INFINITY); }

static void masked_end(const struct canvas *c) {
    size_t count = any_place(c);
    size_t first = rng_percent(c->rng, 50) ? 0 : c->vocab - count;
    for (size_t id = first; id < first + count; id++)
        put(c, id, -INFINITY);
}

/* Some engines mask with the lowest finite number. */
static void floored(const struct canvas *c) { cover(c, -largest_finite(c->dtype)); }

static void infinite(const struct canvas *c) { sprinkle(c, rng_size(c->rng, c->span), INFINITY); }

static void repeated(const struct canvas *c) {
    float logit = tkp_load_logit(c->row, c->dtype, any_place(c));
    sprinkle(c, c->span, logit);
}

static void bad(const struct canvas *c) {
    if (rng_percent(c->rng, 30))
        for (size_t id = 0; id < c->vocab; id++)
            put(c, id, -INFINITY);
    if (rng_percent(c->rng, 70))
        sprinkle(c, 1, rng_percent(c->rng, 50) ? NAN : -NAN);
}

static const struct twist {
    const char *name;
    void (*spoil)(const struct canvas *c);
    size_t percent;
} twists[] = {
    {"head", head, 16},        {"outlier", outlier, 6},
    {"masked", masked, 7},     {"masked_end", masked_end, 4},
    {"floored", floored, 2},   {"infinite", infinite, 3},
    {"repeated", repeated, 3}, {"bad", bad, 2},
    {"plain", plain, 100},
};

static const char *add_twist(const struct canvas *c) {
    const struct twist *twist = twists;
    for (size_t roll = rng_below(c->rng, 100); roll >= twist->percent; twist++)
        roll -= twist->percent;
    twist->spoil(c);
    return twist->name;
}

/* Powers of two, and the strides of a sample of a power-of-two size, matter most. */
static size_t any_period(struct rng *rng, size_t vocab) {
    size_t power = (size_t)2 << rng_below(rng, 12);
    size_t other = 1 + rng_size(rng, 1000);
    size_t periods[] = {power, vocab / power > 1 ? vocab / power : 2, other};
    return RNG_PICK(rng, periods);
}

struct row_recipe make_row(struct rng *rng, void *row, tkp_dtype dtype, size_t vocab) {
    static const double scales[] = {3, 3, 3, 3, 2, 2, 1, 1, 1, 5, 10, 40, 0.1, 1e-3, 1e4, 1e30};
    static const double centres[] = {0, 0, 0, 0, 0, 0, 0, 0, 1, -7, 20, -100, -100, 3e3, -1e7};
    const struct shape *shape = &RNG_PICK(rng, shapes);
    struct canvas canvas = {.rng = rng, .row = row, .dtype = dtype, .vocab = vocab};
    canvas.scale = RNG_PICK(rng, scales);
    canvas.centre = RNG_PICK(rng, centres);
    canvas.period = any_period(rng, vocab);
    canvas.phase = rng_percent(rng, 60) ? 0 : rng_below(rng, canvas.period);
    canvas.span = rng_size(rng, vocab);
    canvas.depth = 8 * rng_unit(rng);
    /* Subtracting keeps a -0, which adding a centre of 0 would lose. */
    double shift = 0 - canvas.centre;
    for (size_t id = 0; id < vocab; id++)
        put_finite(&canvas, id, canvas.scale * shape->logit(&canvas, id) - shift);

    struct row_recipe recipe = {shape->name, canvas.scale, canvas.centre, {NULL, NULL}};
    for (size_t index = 0; index < LENGTH_OF(recipe.twists); index++)
        recipe.twists[index] = add_twist(&canvas);
    return recipe;
}
