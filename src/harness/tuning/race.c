#include "harness/tuning/race.h"

#include "harness/analysis/naming.h"
#include "harness/tuning/values.h"

#include <math.h>
#include <string.h>

/* How far behind the fastest a candidate may be, and still be measured further. */
static const double behind_on_few_rows = 4;
static const double behind_on_all_rows = 1.4;
static const double behind_nearby = 2;

/* Quartiles this far apart mean that something else was running. */
static const double noisy_spread = 0.10;
enum { MAX_RETRIES = 2 };

static bool lists(const struct name_list *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->names[i], name) == 0)
            return true;
    return list->count == 0;
}

static bool has_vector_code(const char *kernel) {
    for (size_t i = 1; tkp_isa_name(i); i++)
        if (tkp_kernel_fills(kernel, tkp_isa_name(i), TKP_SLOT_TOP_K) ||
            tkp_kernel_fills(kernel, tkp_isa_name(i), TKP_SLOT_TOP_P))
            return true;
    return false;
}

static void add_candidate(struct track *track, struct candidate candidate) {
    candidate_set bit = CANDIDATE(track->candidate_count);
    track->candidates[track->candidate_count++] = candidate;
    if (lists(&track->bench->axes.contenders, candidate.kernel))
        track->allowed |= bit;
    for (tkp_slot slot = TKP_SLOT_TOP_K; slot <= TKP_SLOT_TOP_P; slot++) {
        struct cell cell = cell_default(slot == TKP_SLOT_TOP_K ? JOB_TOP_K : JOB_TOP_P);
        cell_set_contender(&cell, candidate.kernel);
        cell_set_isa(&cell, candidate.isa);
        if (cell_is_supported(&cell))
            track->able[slot] |= bit;
    }
}

bool track_open(struct track *track, struct bench *bench, struct failure *failure) {
    *track = (struct track){.bench = bench, .faults = json_array()};
    const struct axes *axes = &bench->axes;
    for (size_t i = 0; tkp_isa_name(i); i++)
        if (lists(&axes->isas, tkp_isa_name(i)))
            track->best_isa = tkp_isa_name(i);
    for (size_t kernel = 0; tkp_kernel_name(kernel); kernel++) {
        for (size_t isa = 0; tkp_isa_name(isa); isa++) {
            struct candidate candidate = {tkp_kernel_name(kernel), tkp_isa_name(isa)};
            if (!lists(&axes->isas, candidate.isa) ||
                (!has_vector_code(candidate.kernel) && strcmp(candidate.isa, track->best_isa) != 0))
                continue;
            if (track->candidate_count == MAX_CANDIDATES)
                return fail(failure, "more than %d kernels and instruction sets; give --isa",
                            MAX_CANDIDATES);
            add_candidate(track, candidate);
        }
    }
    for (size_t i = 0; i < axes->contenders.count; i++)
        if (!find_candidate(track, axes->contenders.names[i], track->best_isa))
            return fail_usage(failure,
                              "--kernel: a profile chooses among the library's kernels, "
                              "and %s is not one",
                              axes->contenders.names[i]);
    return true;
}

candidate_set find_candidate(const struct track *track, const char *kernel, const char *isa) {
    candidate_set found = 0;
    for (size_t i = 0; i < track->candidate_count; i++) {
        if (strcmp(track->candidates[i].kernel, kernel) != 0)
            continue;
        found = CANDIDATE(i);
        if (strcmp(track->candidates[i].isa, isa) == 0)
            break;
    }
    return found;
}

/* One source is compiled for every instruction set, so a fault in one puts all in doubt. */
static void bar(struct track *track, size_t candidate, const struct measurement *item) {
    if (track->barred & CANDIDATE(candidate))
        return;
    for (size_t i = 0; i < track->candidate_count; i++)
        if (strcmp(track->candidates[i].kernel, item->cell.contender) == 0)
            track->barred |= CANDIDATE(i);
    append_json(&track->faults, fault_to_json(item));
}

struct laps {
    double times[MAX_CANDIDATES];
    double spread; /* the widest among those just timed */
};

static bool time_entrants(struct track *track, const struct cell *task, candidate_set entrants,
                          struct effort effort, struct laps *laps, struct failure *failure) {
    struct measurement items[MAX_CANDIDATES];
    size_t owners[MAX_CANDIDATES];
    size_t count = 0;
    for (size_t i = 0; i < track->candidate_count; i++) {
        if (!(entrants & ~track->barred & CANDIDATE(i)))
            continue;
        items[count] = (struct measurement){.cell = *task};
        cell_set_contender(&items[count].cell, track->candidates[i].kernel);
        cell_set_isa(&items[count].cell, track->candidates[i].isa);
        owners[count++] = i;
    }
    if (count > 0 && !measure_cells(track->bench, effort, items, count, failure))
        return false;
    laps->spread = 0;
    for (size_t i = 0; i < count; i++) {
        if (items[i].outcome == OUTCOME_WRONG)
            bar(track, owners[i], &items[i]);
        laps->times[owners[i]] = items[i].outcome == OUTCOME_TIMED ? items[i].median : INFINITY;
        laps->spread = fmax(laps->spread, items[i].spread);
    }
    return true;
}

static double fastest_of(const double *times, candidate_set set) {
    double best = INFINITY;
    for (size_t i = 0; i < MAX_CANDIDATES; i++)
        if (set & CANDIDATE(i))
            best = fmin(best, times[i]);
    return best;
}

static candidate_set no_slower_than(const double *times, double limit) {
    candidate_set set = 0;
    for (size_t i = 0; i < MAX_CANDIDATES; i++)
        if (isfinite(times[i]) && times[i] <= limit)
            set |= CANDIDATE(i);
    return set;
}

/* Keeps the calmest attempt. Retries are rationed, so a machine that stays noisy costs at most half
 * as much again. */
static bool run_final(struct track *track, const struct cell *task, candidate_set finalists,
                      struct laps *laps, struct failure *failure) {
    const struct effort effort = {5, 0.002, true};
    if (!time_entrants(track, task, finalists, effort, laps, failure))
        return false;
    track->finals++;
    for (int retry = 0; retry < MAX_RETRIES && laps->spread > noisy_spread &&
                        track->measured_again < MAX_RETRIES + track->finals / 2;
         retry++) {
        struct laps again = *laps;
        track->measured_again++;
        if (!time_entrants(track, task, finalists, effort, &again, failure))
            return false;
        if (again.spread < laps->spread)
            *laps = again;
    }
    track->still_noisy += laps->spread > noisy_spread;
    return true;
}

static bool run_task(struct track *track, const struct cell *task, struct heat *heat, bool is_open,
                     double weight, struct failure *failure) {
    struct laps laps;
    for (size_t i = 0; i < MAX_CANDIDATES; i++)
        laps.times[i] = INFINITY;
    if (!time_entrants(track, task, heat->entrants, (struct effort){1, 0.0003, !is_open}, &laps,
                       failure))
        return false;
    double behind = is_open ? behind_on_few_rows : behind_on_all_rows;
    candidate_set finalists =
        no_slower_than(laps.times, behind * fastest_of(laps.times, track->allowed));
    if (is_open) {
        if (!time_entrants(track, task, finalists, (struct effort){1, 0.0003, true}, &laps,
                           failure))
            return false;
        finalists =
            no_slower_than(laps.times, behind_on_all_rows * fastest_of(laps.times, track->allowed));
    }
    finalists |= heat->favourites & heat->entrants;
    bool is_contested = (finalists & (finalists - 1)) != 0;
    if (is_contested && !run_final(track, task, finalists, &laps, failure))
        return false;
    double best = fastest_of(laps.times, track->allowed);
    for (size_t i = 0; i < MAX_CANDIDATES; i++) {
        heat->times[i] *= pow(laps.times[i], weight);
        heat->worst_losses[i] = fmax(heat->worst_losses[i], laps.times[i] / best - 1);
    }
    return true;
}

bool run_heats(struct track *track, const struct mix *mix, struct heat *heats, size_t count,
               bool is_open, struct failure *failure) {
    for (struct heat *heat = heats; heat < heats + count; heat++) {
        heat->entrants = (heat->entrants | heat->favourites) & track->able[mix->slot];
        for (size_t i = 0; i < MAX_CANDIDATES; i++) {
            heat->times[i] = 1;
            heat->worst_losses[i] = 0;
        }
    }
    /* The kinds of rows go outside, so that each is made once. */
    for (size_t i = 0; i < mix->count; i++) {
        struct cell task = mix->tasks[i];
        for (struct heat *heat = heats; heat < heats + count; heat++) {
            cell_set_value(&task, mix->slot, heat->value);
            if (!run_task(track, &task, heat, is_open, 1.0 / (double)mix->count, failure))
                return false;
        }
    }
    return true;
}

candidate_set likely_entrants(const struct sheet *guide, size_t vocab, double value) {
    /* A kernel's lead may follow k itself, or k as a share of the vocabulary. */
    double scaled = guide->key.slot == TKP_SLOT_TOP_K
                        ? value * (double)guide->key.vocab / (double)vocab
                        : value;
    candidate_set entrants = 0;
    for (size_t i = 0; i < guide->count; i++) {
        bool too_low = i + 1 < guide->count && guide->values[i + 1] <= fmin(value, scaled);
        bool too_high = i > 0 && guide->values[i - 1] >= fmax(value, scaled);
        if (!too_low && !too_high)
            entrants |= no_slower_than(
                guide->times[i], behind_nearby * fastest_of(guide->times[i], ~(candidate_set)0));
    }
    return entrants;
}

json_t *describe_noise(const struct track *track) {
    return json_pack("{s:I, s:I, s:I, s:b}", "races", (json_int_t)track->finals, "measured_again",
                     (json_int_t)track->measured_again, "still_noisy",
                     (json_int_t)track->still_noisy, "is_noisy",
                     track->still_noisy * 10 > track->finals);
}
