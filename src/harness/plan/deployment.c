#include "harness/plan/deployment.h"

#include "harness/analysis/scale.h"
#include "harness/data/workload.h"
#include "harness/model/parse.h"
#include "harness/plan/search.h"
#include "harness/util/text.h"

#include <math.h>

enum { MAX_TUNED_VOCABS = 32, MAX_TYPED_VALUES = 32 };

static const struct preset {
    const char *name;
    int64_t vocab;
    double temperature, p; /* those commonly quoted for the model; 1 is off */
    double k;              /* 0 is off */
} presets[] = {
    {"llama2", 32000, 1, 1, 0},
    {"mistral", 32000, 1, 1, 0},
    {"gpt2", 50257, 1, 1, 0},
    {"llama3", 128256, 0.6, 0.9, 0},
    {"deepseek-r1", 129280, 0.6, 0.95, 0},
    {"qwen3", 151936, 0.6, 0.95, 20},
    {"gpt-oss", 201088, 1, 1, 0},
    {"gemma3", 262144, 1, 0.95, 64},
};

/* By is_quick. The profile is checked at other sizes than it was tuned at. */
static const char *const common_vocabs[] = {"32000,50257,128256,262144", "32000,128256,262144"};
static const char *const other_vocabs[] = {"49152,100352,151936,201088", "49152,151936"};

/* Engines pad a vocabulary, so a rule reaches this far beyond one that was asked for. */
static const double vocab_reach = 1.25;

/* Without case and punctuation, so that "Llama-3" is llama3. */
static const char *bare_name(const char *name) {
    return join_text("", split_text(g_strdelimit(keep(g_ascii_strdown(name, -1)), "-_", ' '), " "));
}

static bool find_preset(struct tuning_plan *plan, const char *model, struct failure *failure) {
    for (size_t i = 0; i < G_N_ELEMENTS(presets); i++) {
        if (same_text(bare_name(model), bare_name(presets[i].name))) {
            plan->preset = &presets[i];
            plan->deployment.model = presets[i].name;
            return true;
        }
    }
    return fail_usage(failure, "--model: no preset '%s'; give --vocab, or one of " PRESET_NAMES,
                      printable(model));
}

static bool plan_vocabs(struct tuning_plan *plan, struct failure *failure) {
    struct deployment *deployment = &plan->deployment;
    struct values *vocabs = &deployment->vocabs;
    struct values typed = plan->given->along[AXIS_vocab];
    bool any_generated = deployment->rows.count == 0;
    FOR_EACH (name, deployment->rows) {
        int64_t own = find_dist(*name)->vocab;
        any_generated = any_generated || own == 0;
        if (own)
            add_value(vocabs, (struct value){.number = (double)own});
    }
    for (size_t i = 0; any_generated && i < typed.count; i++)
        add_value(vocabs, typed.items[i]);
    if (any_generated && plan->preset && typed.count == 0)
        add_value(vocabs, (struct value){.number = (double)plan->preset->vocab});
    if (vocabs->count > MAX_TUNED_VOCABS)
        return fail_usage(failure, "more than %d vocabularies", MAX_TUNED_VOCABS);
    if (vocabs->count > 0) {
        plan->check_vocabs = *vocabs;
        deployment->vocab_range =
            (struct range){ceil(vocabs->items[0].number / vocab_reach),
                           floor(fmin(LAST(*vocabs).number * vocab_reach, TKP_MAX_VOCAB))};
        return true;
    }
    const struct axis *axis = &axes[AXIS_vocab];
    deployment->vocab_range = axis_range(axis);
    return parse_values(axis, common_vocabs[deployment->is_quick], vocabs, failure) &&
           parse_values(axis, other_vocabs[deployment->is_quick], &plan->check_vocabs, failure);
}

static bool plan_dtypes(struct deployment *deployment, struct values typed,
                        struct failure *failure) {
    deployment->dtypes = typed;
    deployment->any_dtype = typed.count == 0;
    FOR_EACH (name, deployment->rows)
        if (typed.count == 0 && find_dist(*name)->kind == DIST_FILE)
            add_value(&deployment->dtypes, (struct value){.number = find_dist(*name)->dtype});
    return deployment->dtypes.count > 0 ||
           parse_values(&axes[AXIS_dtype], deployment->is_quick ? "float32" : "all",
                        &deployment->dtypes, failure);
}

static bool plan_axes(struct tuning_plan *plan, struct failure *failure) {
    const struct values *along = plan->given->along;
    axis_set wanted = 0;
    FOR_EACH (job, along[AXIS_job]) {
        const struct axis *axis = axis_to_search((enum job)job->number, failure);
        if (!axis)
            return false;
        wanted |= axis_bit(axis);
    }
    if (!wanted)
        wanted = (along[AXIS_k].count ? AXIS_BIT(k) : 0) | (along[AXIS_p].count ? AXIS_BIT(p) : 0);
    for (tkp_slot slot = TKP_SLOT_TOP_K; slot <= TKP_SLOT_TOP_P; slot++) {
        const struct axis *axis = &axes[slot == TKP_SLOT_TOP_K ? AXIS_k : AXIS_p];
        struct values typed = along[axis - axes];
        if (wanted && !(wanted & axis_bit(axis))) {
            if (typed.count > 0)
                return fail_usage(failure,
                                  "--%s would have no effect: no job given is tuned along it",
                                  axis->option);
            continue;
        }
        if (typed.count > MAX_TYPED_VALUES)
            return fail_usage(failure, "more than %d values of k or p; give the ends of the range",
                              MAX_TYPED_VALUES);
        double vocab = plan->deployment.vocabs.items[0].number;
        if (values_to_tune(plan, axis, (int64_t)vocab).count == 0)
            return fail_usage(failure,
                              "there is nothing to tune: k must be below the vocabulary (%s), and "
                              "p below 1",
                              number_text(vocab));
        APPEND(plan->axes, axis);
        plan->deployment.ranges[slot] =
            typed.count ? (struct range){typed.items[0].number, LAST(typed).number}
                        : axis_range(axis);
    }
    return true;
}

/* Refuses an option that would reach no cell. */
static bool check_effects(const struct tuning_plan *plan, struct failure *failure) {
    struct cells tasks = {0};
    struct cell like = usual_cell(JOB_TOP_K);
    FOR_EACH (axis, plan->axes) {
        FOR_EACH (vocab, plan->deployment.vocabs) {
            like.vocab = (int64_t)vocab->number;
            struct cells more = tasks_to_tune(plan, *axis, &like);
            FOR_EACH (task, more)
                APPEND(tasks, *task);
        }
    }
    struct grid given = {0};
    given.along[AXIS_vocab] = plan->given->along[AXIS_vocab];
    given.along[AXIS_temperature] = plan->given->along[AXIS_temperature];
    return check_plan(tasks, &given, failure);
}

bool plan_tuning(struct tuning_plan *plan, const struct grid *given, const char *model,
                 bool is_quick, struct failure *failure) {
    struct values caches = given->along[AXIS_cache];
    *plan = (struct tuning_plan){
        .deployment = {.is_quick = is_quick,
                       .cache =
                           caches.count ? (enum cache_state)caches.items[0].number : CACHE_ENGINE},
        .given = given};
    if (given->along[AXIS_temperature].count > 1 || caches.count > 1)
        return fail_usage(failure, "--temperature and --cache take one value here");
    FOR_EACH (dist, given->along[AXIS_dist])
        APPEND(plan->deployment.rows, dist->name);
    return (!model || find_preset(plan, model, failure)) &&
           plan_dtypes(&plan->deployment, given->along[AXIS_dtype], failure) &&
           plan_vocabs(plan, failure) && plan_axes(plan, failure) && check_effects(plan, failure);
}

struct values values_to_tune(const struct tuning_plan *plan, const struct axis *axis,
                             int64_t vocab) {
    struct values typed = plan->given->along[axis - axes];
    /* A flush before each call is dear, and the search adds values where they matter. */
    bool is_coarse = plan->deployment.is_quick || plan->deployment.cache != CACHE_WARM;
    struct values values = starting_values(axis, vocab, typed, is_coarse ? 2 : 1);
    if (!plan->preset || typed.count > 0)
        return values;
    double own = is_along_k(axis) ? plan->preset->k : plan->preset->p;
    if (own > 0 && own < (is_along_k(axis) ? (double)vocab : 1))
        add_value(&values, (struct value){.number = own});
    return values;
}

static bool serves_dist(const struct deployment *deployment, const struct axis *axis,
                        const struct dist *dist) {
    const char *name = dist->description.name;
    if (deployment->rows.count > 0)
        return has_name(deployment->rows, name);
    /* Top-p's cost follows the size of the nucleus, so it also gets the two extremes. */
    return dist->kind == DIST_DATASET || same_text(name, "model") ||
           (!is_along_k(axis) && (same_text(name, "confident") || same_text(name, "flat")));
}

static struct cell usual_task(const struct tuning_plan *plan, enum job job) {
    struct values temperatures = plan->given->along[AXIS_temperature];
    struct cell task = usual_cell(job);
    task.cache = plan->deployment.cache;
    if (!axis_applies(&axes[AXIS_temperature], &task))
        return task;
    if (plan->preset) {
        task.temperature = plan->preset->temperature;
        task.p = plan->preset->p;
    }
    task.temperature = temperatures.count ? temperatures.items[0].number : task.temperature;
    return task;
}

struct cells tasks_to_tune(const struct tuning_plan *plan, const struct axis *axis,
                           const struct cell *like) {
    unsigned jobs = plan->given->along[AXIS_job].count ? requested_jobs(plan->given)
                                                       : JOB(TOP_K) | JOB(CHAIN) | JOB(TOP_P);
    struct cells tasks = {0};
    struct dists dists = known_dists();
    FOR_EACH (dist, dists) {
        for (enum job job = 0; job < JOB_LIMIT; job++) {
            struct cell task = usual_task(plan, job);
            if (!job_is_in(job, jobs) || series_axis(&task) != axis ||
                !serves_dist(&plan->deployment, axis, *dist) ||
                ((*dist)->vocab && (*dist)->vocab != like->vocab))
                continue;
            cell_copy_axes(&task, like, axes_with_role(ROLE_ROWS) | axes_with_role(ROLE_VARIANT));
            task.dist = (*dist)->description.name;
            APPEND(tasks, task);
        }
    }
    return tasks;
}
