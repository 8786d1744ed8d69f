/* Turns each series' division into a profile's rules, sharing them where that loses nothing. */
#include "harness/analysis/scale.h"
#include "harness/analysis/tuning.h"

#include <math.h>
#include <stdlib.h>

/* One series' division, and the rows that it serves. */
struct rule_set {
    const struct series *series;
    struct division division;
    struct range vocabs;
    bool is_shared; /* it serves every dtype that has no set of its own */
    bool is_needed;
};

struct rule_sets {
    LIST_OF(struct rule_set);
};

static int order_sets(const void *left, const void *right) {
    const struct series *a = ((const struct rule_set *)left)->series;
    const struct series *b = ((const struct rule_set *)right)->series;
    int order = (a->axis > b->axis) - (a->axis < b->axis);
    order = order ? order : order_cells(&a->task, &b->task, AXIS_BIT(dtype));
    return order ? order : order_cells(&a->task, &b->task, AXIS_BIT(vocab));
}

static bool differ_only_in_vocab(const struct rule_set *a, const struct rule_set *b) {
    return a->series->axis == b->series->axis && a->series->task.dtype == b->series->task.dtype;
}

/* The geometric mean, to two digits where that still parts the two. */
static double vocab_boundary(const struct rule_set *below, const struct rule_set *above) {
    double low = (double)below->series->task.vocab;
    double high = (double)above->series->task.vocab;
    double mean = sqrt(low * high);
    double unit = pow(10, fmax(floor(log10(mean)) - 1, 0));
    double rounded = round(mean / unit) * unit;
    return rounded >= low && rounded < high ? rounded : floor(mean);
}

/* Whether `other` is as good on a series as its own division, within half a tie at every value. The
 * other half is left for the vocabularies and values in between. */
static bool suits(const struct rule_set *other, const struct rule_set *own) {
    const struct series *series = own->series;
    for (size_t i = 0; i < series->values.count; i++) {
        double value = series->values.items[i];
        const struct line *borrowed = find_line(series, line_for(other->division, value)->name);
        if (loss_at(series, borrowed, i) >
            loss_at(series, line_for(own->division, value), i) + TIE_MARGIN / 2)
            return false;
    }
    return true;
}

/* Lets an earlier set stand for `own`: the shared one for its vocabulary, or the one for the
 * vocabularies just below. */
static void try_to_reuse(struct rule_sets sets, struct rule_set *own) {
    for (struct rule_set *other = sets.items; other < own && own->is_needed; other++) {
        if (!other->is_needed || other->series->axis != own->series->axis)
            continue;
        bool covers = other->is_shared && other->vocabs.low <= own->vocabs.low &&
                      own->vocabs.high <= other->vocabs.high;
        bool adjoins =
            differ_only_in_vocab(other, own) && other->vocabs.high + 1 == own->vocabs.low;
        if ((covers || adjoins) && suits(other, own)) {
            own->is_needed = false;
            other->vocabs.high = adjoins ? own->vocabs.high : other->vocabs.high;
        }
    }
}

static void add_rules(struct tuning *tuning, const struct rule_set *set) {
    bool along_k = is_along_k(set->series->axis);
    tkp_slot slot = along_k ? TKP_SLOT_TOP_K : TKP_SLOT_TOP_P;
    struct range covered = tuning->deployment.ranges[slot];
    FOR_EACH (stretch, set->division) {
        double high = stretch == &LAST(set->division) ? covered.high : stretch->up_to;
        APPEND(tuning->rules,
               (tkp_rule){.slot = slot,
                          .dtype = set->is_shared ? TKP_ANY_DTYPE : (int)set->series->task.dtype,
                          .vocab_min = (size_t)set->vocabs.low,
                          .vocab_max = (size_t)set->vocabs.high,
                          .low = covered.low,
                          .high = high,
                          .kernel = stretch->line->cell.contender,
                          .isa = cell_isa(&stretch->line->cell)});
        covered.low = high + along_k;
    }
    struct crossings crossings = crossings_of(set->series, set->division);
    FOR_EACH (crossing, crossings)
        APPEND(tuning->crossings, *crossing);
}

bool derive_rules(struct tuning *tuning, struct series_list all, struct failure *failure) {
    const struct deployment *deployment = &tuning->deployment;
    struct rule_sets sets = {0};
    FOR_EACH (series, all) {
        struct rule_set set = {series, divide_range(series, ANY_NUMBER), deployment->vocab_range,
                               deployment->any_dtype &&
                                   series->task.dtype == deployment->dtypes.items[0].number,
                               true};
        if (set.division.count > 0)
            APPEND(sets, set);
    }
    SORT(sets, order_sets);
    FOR_EACH (set, sets) {
        if (set > sets.items && differ_only_in_vocab(set - 1, set))
            set->vocabs.low = vocab_boundary(set - 1, set) + 1;
        if (set < &LAST(sets) && differ_only_in_vocab(set, set + 1))
            set->vocabs.high = vocab_boundary(set, set + 1);
        try_to_reuse(sets, set);
    }
    /* The first match wins, so the rules for one dtype go before the shared ones. */
    for (int shared = 0; shared <= 1; shared++)
        FOR_EACH (set, sets)
            if (set->is_needed && set->is_shared == shared)
                add_rules(tuning, set);
    return tuning->rules.count <= TKP_MAX_RULES ||
           fail(failure, "the profile would need over %d rules; tune fewer vocabularies",
                TKP_MAX_RULES);
}
