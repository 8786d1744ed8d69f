/* Tries a new profile on rows, and values of k and p, that the tuner did not measure. */
#include "harness/analysis/axis.h"
#include "harness/analysis/checks.h"
#include "harness/analysis/naming.h"
#include "harness/results/published.h"
#include "harness/tuning/tuner.h"

#include <math.h>

/* The library itself is asked what it would choose, so the check covers the rules as written. */
struct choosers {
    tkp_context *profile, *defaults;
};

static size_t index_of(candidate_set candidate) {
    return candidate ? (size_t)__builtin_ctzll(candidate) : NO_CANDIDATE;
}

static size_t ask(const struct tuner *tuner, const tkp_context *context, struct sheet_key key,
                  double value) {
    const char *kernel = "";
    const char *isa = "";
    tkp_context_choice(context, key.slot, key.dtype, key.vocab, value, &kernel, &isa, NULL);
    return index_of(find_candidate(&tuner->track, kernel, isa));
}

static struct choices choices_at(const struct tuner *tuner, const struct choosers *choosers,
                                 struct sheet_key key, double value) {
    const char *llama = value <= PUBLISHED_THRESHOLD ? "partial_sort" : "bucket128";
    return (struct choices){
        .profile = ask(tuner, choosers->profile, key, value),
        .defaults = ask(tuner, choosers->defaults, key, value),
        .llama = key.slot == TKP_SLOT_TOP_K
                     ? index_of(find_candidate(&tuner->track, llama, tuner->track.best_isa))
                     : NO_CANDIDATE};
}

static candidate_set set_of(size_t index) { return index == NO_CANDIDATE ? 0 : CANDIDATE(index); }

static bool was_measured(const struct sheet *guide, double value) {
    for (size_t i = 0; i < guide->count; i++)
        if (guide->values[i] == value)
            return true;
    return false;
}

static void add_unmeasured(struct number_list *values, const struct sheet *guide, double value,
                           const struct number_list *grid) {
    double high = grid->values[grid->count - 1];
    while (guide->key.slot == TKP_SLOT_TOP_K && value < high && was_measured(guide, value))
        value++;
    if (value >= grid->values[0] && value <= high && !was_measured(guide, value) &&
        values->count < MAX_SHEET_POINTS)
        number_list_add(values, value);
}

/* A profile loses most beside its thresholds, so the check looks on both sides of each. */
static void add_beside_thresholds(const struct tuner *tuner, const tkp_context *profile,
                                  struct sheet_key key, const struct number_list *grid,
                                  struct number_list *values) {
    for (size_t i = 0; i < tuner->rules.count; i++) {
        const tkp_rule *rule = &tuner->rules.rules[i];
        double next = key.slot == TKP_SLOT_TOP_K ? rule->high + 1 : nextafter(rule->high, 2);
        if (rule->slot != key.slot ||
            ask(tuner, profile, key, rule->high) == ask(tuner, profile, key, next))
            continue;
        for (int side = -1; side <= 1; side += 2) {
            double position = axis_position(key.slot, rule->high) + side * 0.05;
            add_unmeasured(values, nearest_sheet(tuner, key),
                           axis_round(key.slot, axis_value(key.slot, position)), grid);
        }
    }
}

/* Spreads values evenly over the range, shifted by `turn` so that each sheet gets others. */
static void pick_values(const struct tuner *tuner, const tkp_context *profile, struct sheet_key key,
                        size_t turn, struct number_list *values) {
    struct number_list grid;
    deployment_grid(tuner->deployment, key.slot, key.vocab, &grid);
    double high = grid.values[grid.count - 1];
    size_t count = key.slot == TKP_SLOT_TOP_K ? 5 : 2;
    double shift = fmod(0.618 * (double)(turn + 1), 1);
    values->count = 0;
    for (size_t i = 0; i < count; i++)
        add_unmeasured(
            values, nearest_sheet(tuner, key),
            axis_between(key.slot, grid.values[0], high, ((double)i + shift) / (double)count),
            &grid);
    add_beside_thresholds(tuner, profile, key, &grid, values);
    /* A range with no value left in it is still checked on new rows. */
    if (values->count == 0)
        number_list_add(values, high);
}

static bool check_sheet(struct tuner *tuner, const struct choosers *choosers, struct sheet_key key,
                        size_t turn, struct failure *failure) {
    const struct sheet *guide = nearest_sheet(tuner, key);
    if (!guide)
        return true;
    struct number_list values;
    struct choices choices[MAX_SHEET_POINTS];
    pick_values(tuner, choosers->profile, key, turn, &values);
    for (size_t i = 0; i < values.count; i++) {
        choices[i] = choices_at(tuner, choosers, key, values.values[i]);
        tuner->heats[i] =
            (struct heat){.value = values.values[i],
                          .entrants = likely_entrants(guide, key.vocab, values.values[i]) |
                                      set_of(choices[i].llama),
                          .favourites = set_of(choices[i].profile) | set_of(choices[i].defaults)};
    }
    deployment_mix(tuner->deployment, key, HALF_VALIDATION, &tuner->mix);
    const candidate_set barred = tuner->track.barred;
    if (!run_heats(&tuner->track, &tuner->mix, tuner->heats, values.count, false, failure))
        return false;
    for (size_t i = 0; i < values.count && tuner->track.barred == barred; i++) {
        const struct heat *heat = &tuner->heats[i];
        struct check check = {
            key,         heat->value,        choices[i],          tuner->track.candidates,
            heat->times, heat->worst_losses, tuner->track.allowed};
        append_json(&tuner->checks, describe_check(&check));
    }
    tuner_advance(tuner, key.vocab);
    return true;
}

static bool check_sheets(struct tuner *tuner, const struct choosers *choosers,
                         struct failure *failure) {
    const struct number_list *vocabs = &tuner->deployment->check_vocabs;
    const struct number_list *dtypes = &tuner->deployment->dtypes;
    size_t turns = vocabs->count > dtypes->count ? vocabs->count : dtypes->count;
    for (size_t i = 0; i < SLOT_COUNT * turns; i++) {
        size_t turn = i % turns;
        struct sheet_key key = {(tkp_slot)(i / turns),
                                (tkp_dtype)dtypes->values[turn % dtypes->count],
                                (size_t)vocabs->values[turn % vocabs->count]};
        if (!check_sheet(tuner, choosers, key, turn, failure))
            return false;
    }
    return true;
}

bool check_rules(struct tuner *tuner, struct failure *failure) {
    tkp_options with_rules = TKP_OPTIONS_INIT;
    with_rules.rules = tuner->rules.rules;
    with_rules.rule_count = tuner->rules.count;
    tkp_options without = TKP_OPTIONS_INIT;
    without.isa = tuner->track.best_isa;
    struct choosers choosers = {NULL, NULL};
    tkp_error error;
    bool ok = tkp_context_create(&with_rules, &choosers.profile, &error) == TKP_OK &&
              tkp_context_create(&without, &choosers.defaults, &error) == TKP_OK;
    ok = ok ? check_sheets(tuner, &choosers, failure) : fail(failure, "%s", error.message);
    tkp_context_destroy(choosers.profile);
    tkp_context_destroy(choosers.defaults);
    return ok;
}
