#include "harness/tuning/pairing.h"

#include "harness/analysis/naming.h"
#include "harness/support/dtypes.h"
#include "harness/tuning/values.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const struct number_list usual_vocabs = {2, {32000, 128256}};
static const struct name_list usual_dists = {1, {"model"}};

static bool check_single_values(const struct axes *axes, tkp_slot slot, struct failure *failure) {
    const struct {
        const char *option;
        size_t count;
    } singles[] = {{"job", axes->jobs.count},
                   {"isa", axes->isas.count},
                   {"dtype", axes->dtypes.count},
                   {"cache", axes->caches.count},
                   {"temperature", axes->temperatures.count},
                   {"buckets", axes->bucket_counts.count},
                   {"bucket-range", axes->bucket_range_count},
                   {"p", slot == TKP_SLOT_TOP_K ? axes->ps.count : 0}};
    for (size_t i = 0; i < sizeof singles / sizeof *singles; i++)
        if (singles[i].count > 1)
            return fail_usage(failure, "--%s takes one value here", singles[i].option);
    return true;
}

static double first_or(const struct number_list *list, double usual) {
    return list->count > 0 ? list->values[0] : usual;
}

static bool plan_task(const struct axes *axes, struct pairing *pairing, struct failure *failure) {
    enum job implied = axes->ps.count == 0 ? JOB_TOP_K : axes->ks.count ? JOB_CHAIN : JOB_TOP_P;
    struct cell task = cell_default((enum job)first_or(&axes->jobs, implied));
    if (!slot_of_job(task.job, &pairing->slot, failure) ||
        !check_single_values(axes, pairing->slot, failure))
        return false;
    if ((axes->ks.count && !job_uses_k(task.job)) ||
        (axes->ps.count + axes->temperatures.count && !job_uses_p(task.job)))
        return fail_usage(failure, "the job %s has no %s", name_job(task.job).text,
                          job_uses_k(task.job) ? "--p or --temperature" : "--k");
    task.p = first_or(&axes->ps, task.p);
    task.temperature = first_or(&axes->temperatures, task.temperature);
    task.cache = (enum cache_state)first_or(&axes->caches, task.cache);
    task.bucket_count = (size_t)first_or(&axes->bucket_counts, (double)task.bucket_count);
    if (axes->bucket_range_count) {
        task.bucket_low = axes->bucket_ranges[0].low;
        task.bucket_high = axes->bucket_ranges[0].high;
    }
    if (axes->isas.count)
        cell_set_isa(&task, axes->isas.names[0]);
    pairing->task = task;
    pairing->typed = pairing->slot == TKP_SLOT_TOP_K ? &axes->ks : &axes->ps;
    return true;
}

static bool plan_side(const char *name, const char *usual_isa, struct side *side,
                      struct failure *failure) {
    int length = (int)strcspn(name, ":");
    const char *isa = name[length] ? name + length + 1 : usual_isa;
    snprintf(side->contender, sizeof side->contender, "%.*s", length, name);
    snprintf(side->isa, sizeof side->isa, "%s", isa);
    struct contender contender;
    if (!contender_require(side->contender, &contender, failure))
        return false;
    for (size_t i = 0; tkp_isa_name(i); i++)
        if (strcmp(isa, tkp_isa_name(i)) == 0)
            return true;
    return fail_usage(failure, "no instruction set '%s' on this machine; 'topkp list' shows them",
                      isa);
}

static bool plan_rows(const struct bench *bench, struct pairing *pairing, struct failure *failure) {
    const struct axes *axes = &bench->axes;
    const struct name_list *dists = axes->dists.count ? &axes->dists : &usual_dists;
    const struct number_list *vocabs = axes->vocabs.count ? &axes->vocabs : &usual_vocabs;
    pairing->count = 0;
    for (size_t i = 0; i < dists->count; i++) {
        const struct dist *dist = workload_find(bench->workload, dists->names[i]);
        for (size_t j = 0; j < (dist->vocab ? 1 : vocabs->count); j++) {
            if (pairing->count == MAX_DUELS)
                return fail_usage(failure, "more than %d pairs of vocabulary and distribution",
                                  MAX_DUELS);
            pairing->rows[pairing->count++] =
                (struct row_set){dist->name, dist->vocab ? dist->vocab : (size_t)vocabs->values[j],
                                 (tkp_dtype)first_or(&axes->dtypes, dist->dtype)};
        }
    }
    return true;
}

static bool check_support(const struct pairing *pairing, struct failure *failure) {
    for (size_t i = 0; i < pairing->count; i++) {
        struct cell cells[2];
        pairing_cells(pairing, i, cells);
        for (struct cell *cell = cells; cell < cells + 2; cell++) {
            cell_set_value(cell, pairing->slot, pairing->slot == TKP_SLOT_TOP_K ? 1 : 0.5);
            if (!cell_is_supported(cell))
                return fail_usage(failure, "%s has no code for %s on %s with %s", cell->contender,
                                  name_job(cell->job).text, dtype_name(cell->dtype), cell->isa);
        }
    }
    return true;
}

static bool check_against(tkp_slot slot, double against, struct failure *failure) {
    bool valid = slot == TKP_SLOT_TOP_K
                     ? against >= 1 && against <= TKP_MAX_VOCAB && against == floor(against)
                     : against >= 0 && against <= 1;
    return isnan(against) || valid ||
           fail_usage(failure, "--against: %g is not a %s", against,
                      slot == TKP_SLOT_TOP_K ? "k; for a p, add --job top-p" : "p from 0 to 1");
}

bool plan_pairing(const struct bench *bench, const char *const names[2], double against,
                  struct pairing *pairing, struct failure *failure) {
    return plan_task(&bench->axes, pairing, failure) &&
           plan_side(names[0], pairing->task.isa, &pairing->sides[0], failure) &&
           plan_side(names[1], pairing->task.isa, &pairing->sides[1], failure) &&
           check_against(pairing->slot, against, failure) && plan_rows(bench, pairing, failure) &&
           check_support(pairing, failure);
}

void pairing_cells(const struct pairing *pairing, size_t index, struct cell cells[2]) {
    for (size_t side = 0; side < 2; side++) {
        struct cell *cell = &cells[side];
        *cell = pairing->task;
        cell_set_contender(cell, pairing->sides[side].contender);
        cell_set_isa(cell, pairing->sides[side].isa);
        cell_set_dist(cell, pairing->rows[index].dist);
        cell->vocab = pairing->rows[index].vocab;
        cell->dtype = pairing->rows[index].dtype;
    }
}
