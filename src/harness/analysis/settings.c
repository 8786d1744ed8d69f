#include "harness/analysis/settings.h"

#include "harness/analysis/pairs.h"
#include "harness/analysis/scale.h"
#include "harness/util/quantiles.h"
#include "harness/util/text.h"

/* A setting as it was tried on one task. */
struct trial {
    const struct series *series;
    struct setting setting;
    struct setting as_baseline; /* the same, but with the threshold that was asked about */
    struct samples times, baseline_times; /* averaged over the range */
};

struct trials {
    LIST_OF(struct trial);
};

/* The values at which every trial has the lines that it needs. */
static struct numbers shared_values(struct trials trials) {
    struct numbers values = {0};
    FOR_EACH (value, trials.items[0].series->values) {
        bool is_shared = true;
        FOR_EACH (trial, trials) {
            size_t index = index_of_value(trial->series, *value);
            is_shared = is_shared && index < trial->series->values.count &&
                        has_point(trial->setting.line, index);
        }
        if (is_shared)
            APPEND(values, *value);
    }
    return values;
}

static struct samples average_time(const struct series *series, struct division division,
                                   struct numbers values) {
    struct mean_of_samples mean = {0};
    for (size_t i = 0; i < values.count; i++) {
        const struct line *line = line_for(division, values.items[i]);
        add_to_mean(&mean, line->points[index_of_value(series, values.items[i])].samples,
                    width_at(series->axis, values, i));
    }
    return samples_of_mean(mean);
}

static bool is_usual(const struct trial *trial) {
    struct cell usual = usual_cell(JOB_TOP_K);
    return order_cells(&trial->setting.line->cell, &usual, setting_axes()) == 0;
}

static void add_best(struct best_settings *found, struct trials trials, size_t series_count) {
    const struct trial *best = trials.items;
    const struct trial *baseline = trials.items;
    FOR_EACH (trial, trials) {
        if (trial->times.count == 0 || trial->baseline_times.count == 0)
            return;
        if (quantile(times_of(trial->times), 0.5) < quantile(times_of(best->times), 0.5))
            best = trial;
        baseline = is_usual(trial) ? trial : baseline;
    }
    APPEND(*found, (struct best_setting){
                       .task = best->series->tasks.items[0],
                       .series_count = series_count,
                       .axis = best->series->axis,
                       .best = best->setting,
                       .baseline = baseline->as_baseline,
                       .speedup = estimate_ratio(baseline->baseline_times, best->times),
                       .verdict = judge(estimate_ratio(best->times, baseline->baseline_times)),
                   });
}

/* Each holds the trials of one contender on one task. */
struct groups {
    LIST_OF(struct trials);
};

static void add_trial(struct groups *groups, struct trial trial) {
    const struct trial *last = groups->count ? LAST(*groups).items : NULL;
    if (!last || last->series->tasks.items != trial.series->tasks.items ||
        !same_text(last->setting.line->cell.contender, trial.setting.line->cell.contender) ||
        !same_text(last->setting.line->cell.own_isa, trial.setting.line->cell.own_isa))
        APPEND(*groups, (struct trials){0});
    APPEND(LAST(*groups), trial);
}

static struct groups trials_in_sweep(const struct results *results) {
    struct groups groups = {0};
    struct series_list all = collect_series(results, 0);
    FOR_EACH (series, all) {
        FOR_EACH (line, series->lines) {
            struct setting setting = {line, divide_at(series, line, 0, NULL)};
            add_trial(&groups,
                      (struct trial){.series = series, .setting = setting, .as_baseline = setting});
        }
    }
    return groups;
}

static struct groups trials_in_question(const struct results *results) {
    struct groups groups = {0};
    struct series_list pairs = pairs_in_question(results);
    size_t carrier = 0; /* the side whose settings vary */
    FOR_EACH (pair, pairs)
        carrier |= !same_text(pair->lines.items[1].name, pairs.items[0].lines.items[1].name);
    FOR_EACH (pair, pairs) {
        const struct line *lines = pair->lines.items;
        struct setting setting = {&lines[carrier], divide_range(pair, 2)};
        struct trial trial = {.series = pair, .setting = setting, .as_baseline = setting};
        bool is_reversed = setting.division.count == 2 && setting.division.items[0].line != lines;
        if (results->question.against >= 0)
            trial.as_baseline.division = divide_at(pair, &lines[is_reversed],
                                                   results->question.against, &lines[!is_reversed]);
        add_trial(&groups, trial);
    }
    return groups;
}

static bool try_the_same(struct trials a, struct trials b) {
    bool same = a.count == b.count && a.items[0].series->axis == b.items[0].series->axis;
    for (size_t i = 0; same && i < a.count; i++)
        same = same_text(a.items[i].setting.line->name, b.items[i].setting.line->name);
    return same;
}

/* Over all groups that try the same settings as the first, which it takes out of `groups`. */
static void add_best_over_all(struct best_settings *found, struct groups *groups) {
    const struct trials first = groups->items[0];
    struct groups alike = {0};
    size_t others = 0;
    FOR_EACH (group, *groups) {
        if (try_the_same(*group, first))
            APPEND(alike, *group);
        else
            groups->items[others++] = *group;
    }
    groups->count = others;
    if (alike.count < 2)
        return;
    struct trials pooled = {0};
    for (size_t i = 0; i < first.count; i++) {
        struct mean_of_samples times = {0};
        struct mean_of_samples baseline_times = {0};
        FOR_EACH (group, alike) {
            add_to_mean(&times, group->items[i].times, 1);
            add_to_mean(&baseline_times, group->items[i].baseline_times, 1);
        }
        struct setting setting = {.line = first.items[i].setting.line};
        APPEND(pooled, (struct trial){first.items[i].series, setting, setting,
                                      samples_of_mean(times), samples_of_mean(baseline_times)});
    }
    add_best(found, pooled, alike.count);
}

struct best_settings find_best_settings(const struct results *results) {
    struct groups all =
        *results->question.first ? trials_in_question(results) : trials_in_sweep(results);
    struct groups groups = {0};
    struct best_settings found = {0};
    FOR_EACH (group, all) {
        if (group->count < 2)
            continue;
        struct numbers values = shared_values(*group);
        FOR_EACH (trial, *group) {
            trial->times = average_time(trial->series, trial->setting.division, values);
            trial->baseline_times =
                average_time(trial->series, trial->as_baseline.division, values);
        }
        add_best(&found, *group, 1);
        APPEND(groups, *group);
    }
    while (groups.count > 0)
        add_best_over_all(&found, &groups);
    return found;
}
