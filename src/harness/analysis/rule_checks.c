#include "harness/analysis/rule_checks.h"

#include "harness/analysis/scale.h"
#include "harness/model/published.h"
#include "harness/util/text.h"

#include <math.h>

bool choose_kernel(enum chooser chooser, struct rules rules, struct cell *cell) {
    const struct axis *axis = series_axis(cell);
    if (chooser == BY_LLAMA_RULE) {
        cell->contender = cell->k <= PUBLISHED_THRESHOLD ? HEAP_KERNEL : BUCKET_KERNEL;
        cell->own_isa = cell->isa;
        return is_along_k(axis);
    }
    tkp_options options = TKP_OPTIONS_INIT;
    if (chooser == BY_PROFILE) {
        options.rules = rules.items;
        options.rule_count = rules.count;
    } else {
        options.isa = cell->isa;
    }
    tkp_context *context = NULL;
    bool ok = tkp_context_create(&options, &context, NULL) == TKP_OK &&
              tkp_context_choice(context, is_along_k(axis) ? TKP_SLOT_TOP_K : TKP_SLOT_TOP_P,
                                 cell->dtype, (size_t)cell->vocab, cell_get(cell, axis).number,
                                 &cell->contender, &cell->own_isa, NULL) == TKP_OK;
    tkp_context_destroy(context);
    if (ok && !has_vector_code(cell->contender))
        cell->own_isa = cell->isa;
    return ok;
}

bool has_vector_code(const char *kernel) {
    for (size_t i = 1; tkp_isa_name(i); i++)
        if (tkp_kernel_fills(kernel, tkp_isa_name(i), TKP_SLOT_TOP_K) ||
            tkp_kernel_fills(kernel, tkp_isa_name(i), TKP_SLOT_TOP_P))
            return true;
    return false;
}

/* NULL unless it was timed there. */
static const struct line *chosen_by(enum chooser chooser, const struct tuning *tuning,
                                    const struct series *series, size_t index) {
    struct cell cell = series->task;
    cell_set(&cell, series->axis, (struct value){.number = series->values.items[index]});
    const struct line *line = choose_kernel(chooser, tuning->rules, &cell)
                                  ? find_line(series, contender_title(&cell))
                                  : NULL;
    return has_point(line, index) ? line : NULL;
}

static double ratio_or_nan(const struct line *first, const struct line *second, size_t index) {
    return first ? ratio_at(first, second, index).value : NAN;
}

bool is_kernel_among(const struct line *line, const void *names) {
    return has_name(*(const struct names *)names, line->cell.contender);
}

/* Among the series of single tasks, each narrowed to the allowed kernels. */
static double loss_on_one_kind(const struct rule_check *check, struct series_list kinds) {
    double worst = 0;
    FOR_EACH (kind, kinds) {
        size_t index = index_of_value(kind, check->value);
        const struct line *chosen = find_line(kind, check->chosen->name);
        if (kind->axis == check->axis && index < kind->values.count && has_point(chosen, index) &&
            order_cells(&kind->task, &check->task, ALL_AXES & ~(UNSEEN_BY_RULES | AXIS_BIT(k))) ==
                0)
            worst = fmax(worst, loss_at(kind, chosen, index));
    }
    return worst;
}

static void check_series(struct tuning *tuning, const struct series *series, struct names allowed,
                         struct series_list kinds) {
    struct series choices = narrow_series(series, is_kernel_among, &allowed);
    for (size_t i = 0; i < series->values.count; i++) {
        size_t place = index_of_value(&choices, series->values.items[i]);
        const struct line *chosen = chosen_by(BY_PROFILE, tuning, series, i);
        const struct line *defaults = chosen_by(BY_DEFAULTS, tuning, series, i);
        if (!chosen || place == choices.values.count)
            continue;
        const struct line *fastest = find_line(series, fastest_at(&choices, place)->name);
        struct rule_check check = {
            .task = series->task,
            .axis = series->axis,
            .value = series->values.items[i],
            .chosen = chosen,
            .fastest = fastest,
            .time = chosen->points[i].time.value,
            .loss = fmax(ratio_at(chosen, fastest, i).value - 1, 0),
            .verdict = chosen == fastest ? VERDICT_TIE : judge(ratio_at(chosen, fastest, i)),
            .defaults_loss = defaults ? fmax(ratio_at(defaults, fastest, i).value - 1, 0) : NAN,
            .gain_over_defaults = ratio_or_nan(defaults, chosen, i),
            .gain_over_llama = ratio_or_nan(chosen_by(BY_LLAMA_RULE, tuning, series, i), chosen, i),
        };
        check.loss_on_one_kind = loss_on_one_kind(&check, kinds);
        APPEND(tuning->checks, check);
    }
}

/* A mean that leaves out NAN, and is NAN of nothing else. */
struct mean {
    double sum, count;
};

static double add_to(struct mean *mean, double number) {
    mean->sum += isnan(number) ? 0 : number;
    mean->count += !isnan(number);
    return mean->count > 0 ? mean->sum / mean->count : NAN;
}

void check_rules(struct tuning *tuning, struct names allowed) {
    struct series_list kinds = collect_series(tuning->results, 0);
    FOR_EACH (kind, kinds)
        *kind = narrow_series(kind, is_kernel_among, &allowed);
    struct series_list all = collect_series(tuning->results, UNSEEN_BY_RULES);
    FOR_EACH (series, all)
        if (series->task.half == HALF_VALIDATION)
            check_series(tuning, series, allowed, kinds);

    struct mean losses = {0};
    struct mean defaults_losses = {0};
    struct mean over_defaults = {0};
    struct mean over_llama = {0};
    FOR_EACH (check, tuning->checks) {
        tuning->mean_loss = add_to(&losses, check->loss);
        tuning->worst_loss = fmax(tuning->worst_loss, check->loss);
        tuning->worst_loss_on_one_kind =
            fmax(tuning->worst_loss_on_one_kind, check->loss_on_one_kind);
        tuning->defaults_mean_loss = add_to(&defaults_losses, check->defaults_loss);
        tuning->gain_over_defaults = exp(add_to(&over_defaults, log(check->gain_over_defaults)));
        tuning->gain_over_llama = exp(add_to(&over_llama, log(check->gain_over_llama)));
        tuning->inconclusive += check->verdict == VERDICT_INCONCLUSIVE;
    }
}
