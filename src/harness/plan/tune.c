#include "harness/plan/tune.h"

#include "harness/analysis/rule_checks.h"
#include "harness/analysis/scale.h"
#include "harness/measure/contender.h"
#include "harness/measure/progress.h"
#include "harness/model/parse.h"
#include "harness/plan/search.h"
#include "harness/util/text.h"

#include <math.h>

/* A kernel that is never within this of the fastest on other rows is not measured on these. */
static const double hopeless_loss = 1;

/* The share of the progress that goes to the search, not the check. */
static const double searching_share = 0.8;

/* One series of the search or the check. */
struct stage {
    const struct tuning_plan *plan;
    const struct axis *axis;
    struct cell like;     /* its vocabulary, dtype and half, and the best instruction set allowed */
    struct names allowed; /* the kernels that the profile may choose */
};

/* One source is compiled for every instruction set, so a fault in one puts all in doubt. */
static struct names allowed_kernels(const struct grid *given, const struct results *results) {
    struct names wrong = {0};
    struct names typed = {0};
    struct names allowed = {0};
    FOR_EACH (each, results->measurements)
        if ((*each)->fault)
            add_name(&wrong, (*each)->cell.contender);
    FOR_EACH (kernel, given->along[AXIS_contender])
        APPEND(typed, kernel->name);
    for (size_t i = 0; tkp_kernel_name(i); i++)
        if (!has_name(wrong, tkp_kernel_name(i)) &&
            (typed.count == 0 || has_name(typed, tkp_kernel_name(i))))
            APPEND(allowed, tkp_kernel_name(i));
    return allowed;
}

static struct names allowed_isas(const struct grid *given) {
    struct names isas = {0};
    for (size_t i = 0; tkp_isa_name(i); i++) {
        bool is_allowed = given->along[AXIS_isa].count == 0;
        FOR_EACH (typed, given->along[AXIS_isa])
            is_allowed = is_allowed || same_text(typed->name, tkp_isa_name(i));
        if (is_allowed)
            APPEND(isas, tkp_isa_name(i));
    }
    return isas;
}

static struct series_list series_of_half(const struct results *results, enum half half,
                                         struct names allowed) {
    struct series_list all = collect_series(results, UNSEEN_BY_RULES);
    struct series_list found = {0};
    FOR_EACH (series, all)
        if (series->task.half == half)
            APPEND(found, narrow_series(series, is_kernel_among, &allowed));
    return found;
}

static struct series_list contests(const struct results *results, const void *data) {
    const struct stage *stage = data;
    struct series_list all = series_of_half(results, stage->like.half, stage->allowed);
    FOR_EACH (series, all)
        if (series->axis == stage->axis &&
            order_cells(&series->task, &stage->like, AXIS_BIT(vocab) | AXIS_BIT(dtype)) == 0)
            return (struct series_list){series, 1, 0};
    return (struct series_list){0};
}

/* Whether the series measured so far give a contender a chance near this value. Its lead may follow
 * k itself, or k as a share of the vocabulary. Rows of a very different size say nothing. */
static bool has_a_chance(struct series_list guides, const struct axis *axis,
                         const struct cell *cell) {
    bool is_guided = false;
    double value = cell_get(cell, axis).number;
    FOR_EACH (guide, guides) {
        double scale = (double)guide->task.vocab / (double)cell->vocab;
        const struct line *line = find_line(guide, contender_title(cell));
        const double *values = guide->values.items;
        if (guide->axis != axis || fabs(log2(scale)) > 4 || !line)
            continue;
        is_guided = true;
        double scaled = is_along_k(axis) ? value * scale : value;
        for (size_t i = 0; i < guide->values.count; i++)
            if ((i + 1 == guide->values.count || values[i + 1] >= fmin(value, scaled) / 2) &&
                (i == 0 || values[i - 1] <= fmax(value, scaled) * 2) &&
                loss_at(guide, line, i) <= hopeless_loss)
                return true;
    }
    return !is_guided;
}

/* Each allowed kernel under each allowed instruction set, wherever it has a chance. */
static struct cells cells_of(const struct stage *stage, struct values values,
                             struct series_list guides) {
    struct cells tasks = tasks_to_tune(stage->plan, stage->axis, &stage->like);
    struct names isas = allowed_isas(stage->plan->given);
    struct cells all = {0};
    FOR_EACH (task, tasks) {
        FOR_EACH (kernel, stage->allowed) {
            FOR_EACH (isa, isas) {
                task->contender = *kernel;
                task->own_isa = *isa;
                if (has_vector_code(*kernel) || isa == &LAST(isas))
                    add_along(&all, *task, stage->axis, values);
            }
        }
    }
    struct cells cells = {0};
    FOR_EACH (cell, all)
        if (cell_is_supported(cell) && has_a_chance(guides, stage->axis, cell))
            APPEND(cells, *cell);
    return cells;
}

static bool run_stage(struct bench *bench, const struct stage *stage, struct cells cells,
                      struct range progress, struct failure *failure) {
    bool is_check = stage->like.half == HALF_VALIDATION;
    /* After a flush every contender can afford the same few calls, and so meets the same rows. */
    bool is_warm = stage->plan->deployment.cache == CACHE_WARM;
    const struct search search = {.effort = {.repetitions = 6,
                                             .seconds = is_warm ? 0.0007 : 0.0005,
                                             .all_rows = is_warm && !is_along_k(stage->axis)},
                                  .weeds_out = !is_check,
                                  .contests = contests,
                                  .data = stage,
                                  .new_values = is_check ? 0 : 3,
                                  .patience = 0.25};
    return run_search(bench, cells, &search, progress, failure);
}

/* Smaller vocabularies go first, where the slow kernels cost least to rule out. It ends early if a
 * kernel turns out wrong. */
static bool search_stages(struct bench *bench, struct stage stage, struct failure *failure) {
    const struct tuning_plan *plan = stage.plan;
    struct values vocabs = plan->deployment.vocabs;
    struct values dtypes = plan->deployment.dtypes;
    size_t count = vocabs.count * dtypes.count * plan->axes.count;
    for (size_t i = 0; i < count; i++) {
        stage.axis = plan->axes.items[i % plan->axes.count];
        stage.like.dtype = (tkp_dtype)dtypes.items[i / plan->axes.count % dtypes.count].number;
        stage.like.vocab = (int64_t)vocabs.items[i / plan->axes.count / dtypes.count].number;
        struct cells cells = cells_of(&stage, values_to_tune(plan, stage.axis, stage.like.vocab),
                                      series_of_half(bench->results, HALF_TUNING, stage.allowed));
        struct range progress = {searching_share * (double)i / (double)count,
                                 searching_share * (double)(i + 1) / (double)count};
        if (!run_stage(bench, &stage, cells, progress, failure))
            return false;
        if (allowed_kernels(plan->given, bench->results).count < stage.allowed.count)
            break;
    }
    return true;
}

/* A few values spread over the range, shifted by `turn` so that each stage gets others. A profile
 * loses most beside its thresholds, so it is also checked on both sides of each. */
static struct values values_to_check(const struct stage *stage, const struct tuning *tuning,
                                     size_t turn) {
    const struct axis *axis = stage->axis;
    struct values tuned = values_to_tune(stage->plan, axis, stage->like.vocab);
    double low = tuned.items[0].number;
    double high = LAST(tuned).number;
    size_t count = is_along_k(axis) ? 5 : 2;
    double shift = fmod(0.618 * (double)(turn + 1), 1);
    struct values values = {0};
    for (size_t i = 0; i < count; i++)
        add_value(&values,
                  (struct value){.number = value_between(axis, low, high,
                                                         ((double)i + shift) / (double)count)});
    FOR_EACH (rule, tuning->rules) {
        size_t vocab = (size_t)stage->like.vocab;
        if ((rule->slot == TKP_SLOT_TOP_K) != is_along_k(axis) || vocab < rule->vocab_min ||
            vocab > rule->vocab_max || rule->high >= high ||
            (rule->dtype != TKP_ANY_DTYPE && rule->dtype != (int)stage->like.dtype))
            continue;
        for (int side = -1; side <= 1; side += 2) {
            double value = value_at(axis, position_of(axis, rule->high) + side * 0.05, round);
            add_value(&values, (struct value){.number = CLAMP(value, low, high)});
        }
    }
    return values;
}

static bool check_stages(struct bench *bench, struct stage stage, const struct tuning *tuning,
                         struct failure *failure) {
    const struct tuning_plan *plan = stage.plan;
    struct series_list guides = series_of_half(bench->results, HALF_TUNING, stage.allowed);
    struct values dtypes = plan->deployment.dtypes;
    size_t count = MAX(plan->check_vocabs.count, dtypes.count) * plan->axes.count;
    stage.like.half = HALF_VALIDATION;
    for (size_t i = 0; i < count; i++) {
        size_t turn = i / plan->axes.count;
        stage.axis = plan->axes.items[i % plan->axes.count];
        stage.like.dtype = (tkp_dtype)dtypes.items[turn % dtypes.count].number;
        stage.like.vocab =
            (int64_t)plan->check_vocabs.items[turn % plan->check_vocabs.count].number;
        struct cells likely = cells_of(&stage, values_to_check(&stage, tuning, turn), guides);
        struct cells cells = {0};
        FOR_EACH (cell, likely) {
            APPEND(cells, *cell);
            for (enum chooser chooser = 0; chooser < CHOOSER_COUNT; chooser++)
                if (choose_kernel(chooser, tuning->rules, cell))
                    APPEND(cells, *cell);
        }
        struct range progress = part_of((struct range){searching_share, 1},
                                        (double)i / (double)count, (double)(i + 1) / (double)count);
        if (!run_stage(bench, &stage, cells, progress, failure))
            return false;
    }
    return true;
}

bool tune(struct bench *bench, const struct tuning_plan *plan, struct tuning *tuning,
          struct failure *failure) {
    const struct results *results = bench->results;
    struct stage stage = {plan, NULL, usual_cell(JOB_TOP_K), allowed_kernels(plan->given, results)};
    struct names isas = allowed_isas(plan->given);
    FOR_EACH (isa, isas)
        stage.like.isa = *isa; /* the best comes last */
    FOR_EACH (kernel, plan->given->along[AXIS_contender])
        if (!has_name(stage.allowed, kernel->name))
            return fail_usage(failure,
                              "--kernel: a profile chooses among the library's kernels, and %s is "
                              "not one",
                              kernel->name);
    /* A wrong kernel may have pushed right ones out, so the search goes round again without it. */
    for (size_t kernels = 0; kernels != stage.allowed.count;) {
        kernels = stage.allowed.count;
        *tuning = (struct tuning){.results = results, .deployment = plan->deployment};
        if (!search_stages(bench, stage, failure))
            return false;
        stage.allowed = allowed_kernels(plan->given, results);
        if (kernels == stage.allowed.count &&
            (!derive_rules(tuning, series_of_half(results, HALF_TUNING, stage.allowed), failure) ||
             !check_stages(bench, stage, tuning, failure)))
            return false;
        stage.allowed = allowed_kernels(plan->given, results);
    }
    if (tuning->rules.count == 0)
        return results->measurements.count > 0
                   ? fail(failure,
                          "every kernel allowed gave a wrong answer; 'topkp check' says more")
                   : fail_usage(failure, "--kernel: none of these has code for the job");
    check_rules(tuning, stage.allowed);
    tuning->steadiness = steadiness_of(results);
    return true;
}
