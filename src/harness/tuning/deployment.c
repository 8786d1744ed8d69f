#include "harness/tuning/deployment.h"

#include "harness/support/dtypes.h"
#include "harness/tuning/values.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static const struct preset presets[] = {
    {"llama2", 32000, 1, 1, 0},
    {"mistral", 32000, 1, 1, 0},
    {"gpt2", 50257, 1, 1, 0},
    {"llama3", 128256, 0.6, 0.9, 0},
    {"deepseek-r1", 129280, 0.6, 0.95, 0},
    {"qwen3", 151936, 0.6, 0.95, 20},
    {"gpt-oss", 201088, 1, 1, 0},
    {"gemma3", 262144, 1, 0.95, 64},
    {NULL, 0, 0, 0, 0},
};

/* By is_quick. The profile is checked at other sizes than it was tuned at. */
static const struct number_list common_vocabs[] = {{4, {32000, 50257, 128256, 262144}},
                                                   {3, {32000, 128256, 262144}}};
static const struct number_list other_vocabs[] = {{4, {49152, 100352, 151936, 201088}},
                                                  {2, {49152, 151936}}};

/* Engines pad a vocabulary, so a rule reaches this far beyond one that was asked for. */
static const double vocab_reach = 1.25;

/* Ignores case and punctuation, so that "Llama-3" is llama3. */
static bool same_name(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, " -_");
        b += strspn(b, " -_");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return !*a && !*b;
    }
}

static bool find_preset(const char *model, const struct preset **preset, struct failure *failure) {
    for (*preset = presets; (*preset)->name; ++*preset)
        if (same_name(model, (*preset)->name))
            return true;
    return fail_usage(failure, "--model: no preset '%s'; give --vocab, or one of " PRESET_NAMES,
                      model);
}

static const struct dist *dist_at(const struct bench *bench, size_t index) {
    return workload_find(bench->workload, bench->axes.dists.names[index]);
}

static bool plan_vocabs(struct deployment *deployment, struct failure *failure) {
    const struct axes *axes = &deployment->bench->axes;
    struct number_list *vocabs = &deployment->vocabs;
    bool any_generated = axes->dists.count == 0;
    for (size_t i = 0; i < axes->dists.count; i++) {
        size_t own = dist_at(deployment->bench, i)->vocab;
        any_generated |= own == 0;
        if (own)
            number_list_add(vocabs, (double)own);
    }
    for (size_t i = 0; any_generated && i < axes->vocabs.count; i++)
        number_list_add(vocabs, axes->vocabs.values[i]);
    if (any_generated && deployment->preset && axes->vocabs.count == 0)
        number_list_add(vocabs, (double)deployment->preset->vocab);
    if (vocabs->count > MAX_TUNED_VOCABS)
        return fail_usage(failure, "more than %d vocabularies", MAX_TUNED_VOCABS);

    struct coverage *coverage = &deployment->coverage;
    if (vocabs->count > 0) {
        deployment->check_vocabs = *vocabs;
        coverage->vocab_min = (size_t)ceil(vocabs->values[0] / vocab_reach);
        coverage->vocab_max =
            (size_t)fmin(vocabs->values[vocabs->count - 1] * vocab_reach, TKP_MAX_VOCAB);
    } else {
        *vocabs = common_vocabs[deployment->is_quick];
        deployment->check_vocabs = other_vocabs[deployment->is_quick];
        coverage->vocab_min = 1;
        coverage->vocab_max = TKP_MAX_VOCAB;
    }
    return true;
}

static void plan_dtypes(struct deployment *deployment) {
    const struct axes *axes = &deployment->bench->axes;
    deployment->dtypes = axes->dtypes;
    deployment->coverage.any_dtype = axes->dtypes.count == 0;
    for (size_t i = 0; axes->dtypes.count == 0 && i < axes->dists.count; i++)
        if (dist_at(deployment->bench, i)->kind == DIST_FILE)
            number_list_add(&deployment->dtypes, dist_at(deployment->bench, i)->dtype);
    if (deployment->dtypes.count == 0)
        for (int dtype = 0; dtype < (deployment->is_quick ? 1 : DTYPE_COUNT); dtype++)
            number_list_add(&deployment->dtypes, dtype);
}

static const struct number_list *typed_values(const struct deployment *deployment, tkp_slot slot) {
    return slot == TKP_SLOT_TOP_K ? &deployment->bench->axes.ks : &deployment->bench->axes.ps;
}

static bool plan_slots(struct deployment *deployment, struct failure *failure) {
    const struct axes *axes = &deployment->bench->axes;
    for (size_t i = 0; i < axes->jobs.count; i++) {
        tkp_slot slot = TKP_SLOT_TOP_K;
        if (!slot_of_job((enum job)axes->jobs.values[i], &slot, failure))
            return false;
        deployment->tunes[slot] = true;
    }
    for (tkp_slot slot = TKP_SLOT_TOP_K; slot <= TKP_SLOT_TOP_P; slot++) {
        const struct number_list *typed = typed_values(deployment, slot);
        if (axes->jobs.count == 0)
            deployment->tunes[slot] = typed->count > 0 || axes->ks.count + axes->ps.count == 0;
        double highest = slot == TKP_SLOT_TOP_K ? TKP_MAX_VOCAB : 1;
        deployment->coverage.low[slot] = typed->count ? typed->values[0] : slot == TKP_SLOT_TOP_K;
        deployment->coverage.high[slot] = typed->count ? typed->values[typed->count - 1] : highest;

        struct number_list grid;
        deployment_grid(deployment, slot, (size_t)deployment->vocabs.values[0], &grid);
        if (deployment->tunes[slot] && grid.count == 0)
            return fail_usage(failure,
                              "there is nothing to tune: k must be below the vocabulary "
                              "(%.0f), and p below 1",
                              deployment->vocabs.values[0]);
        if (typed->count > MAX_SHEET_POINTS / 3)
            return fail_usage(failure, "more than %d values of k or p; give the ends of the range",
                              MAX_SHEET_POINTS / 3);
    }
    return true;
}

bool plan_deployment(const struct bench *bench, const char *model, bool is_quick,
                     struct deployment *deployment, struct failure *failure) {
    *deployment = (struct deployment){.bench = bench, .is_quick = is_quick};
    if (bench->axes.temperatures.count > 1 || bench->axes.caches.count > 1)
        return fail_usage(failure, "--temperature and --cache take one value here");
    if (model && !find_preset(model, &deployment->preset, failure))
        return false;
    plan_dtypes(deployment);
    return plan_vocabs(deployment, failure) && plan_slots(deployment, failure);
}

void deployment_grid(const struct deployment *deployment, tkp_slot slot, size_t vocab,
                     struct number_list *grid) {
    const struct number_list *typed = typed_values(deployment, slot);
    fill_grid(slot, vocab, typed, deployment->is_quick ? 2 : 1, grid);
    const struct preset *preset = deployment->preset;
    if (!preset || typed->count > 0)
        return;
    if (slot == TKP_SLOT_TOP_K && preset->k > 0 && preset->k < (double)vocab)
        number_list_add(grid, preset->k);
    if (slot == TKP_SLOT_TOP_P && preset->p < 1)
        number_list_add(grid, preset->p);
}

static bool serves_job(const struct axes *axes, tkp_slot slot, enum job job) {
    bool wanted = axes->jobs.count == 0 && job != JOB_APPLY;
    for (size_t i = 0; i < axes->jobs.count; i++)
        wanted |= axes->jobs.values[i] == job;
    return wanted && (slot == TKP_SLOT_TOP_K ? job_uses_k(job) : job == JOB_TOP_P);
}

static bool serves_dist(const struct axes *axes, struct sheet_key key, const struct dist *dist) {
    if (dist->vocab && dist->vocab != key.vocab)
        return false;
    for (size_t i = 0; i < axes->dists.count; i++)
        if (strcmp(axes->dists.names[i], dist->name) == 0)
            return true;
    /* Top-p's cost follows the size of the nucleus, so it also gets the two extremes. */
    bool extreme = strcmp(dist->name, "confident") == 0 || strcmp(dist->name, "flat") == 0;
    return axes->dists.count == 0 &&
           (dist->kind == DIST_DATASET || strcmp(dist->name, "model") == 0 ||
            (extreme && key.slot == TKP_SLOT_TOP_P));
}

static struct cell usual_task(const struct deployment *deployment, enum job job) {
    const struct axes *axes = &deployment->bench->axes;
    struct cell task = cell_default(job);
    if (deployment->preset && job_uses_p(job)) {
        task.temperature = deployment->preset->temperature;
        task.p = deployment->preset->p;
    }
    if (axes->temperatures.count && job_uses_p(job))
        task.temperature = axes->temperatures.values[0];
    if (axes->caches.count)
        task.cache = (enum cache_state)axes->caches.values[0];
    return task;
}

void deployment_mix(const struct deployment *deployment, struct sheet_key key, enum half half,
                    struct mix *mix) {
    const struct bench *bench = deployment->bench;
    mix->slot = key.slot;
    mix->count = 0;
    for (size_t i = 0; workload_dist(bench->workload, i); i++) {
        const struct dist *dist = workload_dist(bench->workload, i);
        for (enum job job = 0; job < JOB_COUNT && mix->count < MAX_MIX; job++) {
            if (!serves_job(&bench->axes, key.slot, job) || !serves_dist(&bench->axes, key, dist))
                continue;
            struct cell *task = &mix->tasks[mix->count++];
            *task = usual_task(deployment, job);
            cell_set_dist(task, dist->name);
            task->vocab = key.vocab;
            task->dtype = key.dtype;
            task->half = half;
        }
    }
}
