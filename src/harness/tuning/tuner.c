#include "harness/tuning/tuner.h"

#include "harness/analysis/axis.h"

#include <math.h>
#include <stdlib.h>

/* Halving the step twice puts a threshold within a tenth of a cliff in a kernel's time. */
enum { REFINEMENTS = 2 };

const struct sheet *nearest_sheet(const struct tuner *tuner, struct sheet_key key) {
    const struct sheet *nearest = NULL;
    double least = INFINITY;
    for (const struct sheet *other = tuner->sheets; other < tuner->sheets + tuner->sheet_count;
         other++) {
        double distance = fabs(log((double)other->key.vocab / (double)key.vocab)) +
                          (other->key.dtype != key.dtype) * 0.01;
        if (other->key.slot == key.slot && distance < least) {
            least = distance;
            nearest = other;
        }
    }
    return nearest;
}

void tuner_advance(struct tuner *tuner, size_t vocab) {
    tuner->work_done += (double)vocab;
    progress_update(&tuner->progress, fmin(tuner->work_done / tuner->work, 1));
}

static bool add_heats(struct tuner *tuner, struct sheet *sheet, size_t count, bool is_open,
                      struct failure *failure) {
    if (!run_heats(&tuner->track, &tuner->mix, tuner->heats, count, is_open, failure))
        return false;
    for (size_t i = 0; i < count; i++)
        sheet_insert(sheet, tuner->heats[i].value, tuner->heats[i].times);
    return true;
}

/* A lead at one point alone may be a moment's disturbance. Those points are measured again, and as
 * noise only ever adds time, each candidate keeps the better of its two. */
static bool confirm_lone_leads(struct tuner *tuner, struct sheet *sheet, struct failure *failure) {
    struct timetable table = sheet_timetable(sheet);
    struct span spans[MAX_SHEET_POINTS];
    size_t span_count = choose_spans(&table, spans);
    size_t points[MAX_SHEET_POINTS];
    size_t count = 0;
    for (size_t i = 0; i < span_count && span_count > 1; i++) {
        if (spans[i].first != spans[i].last)
            continue;
        double value = sheet->values[spans[i].first];
        candidate_set neighbours = CANDIDATE(spans[i > 0 ? i - 1 : i].rival) |
                                   CANDIDATE(spans[i + 1 < span_count ? i + 1 : i].rival);
        points[count] = spans[i].first;
        tuner->heats[count++] =
            (struct heat){.value = value, .favourites = neighbours | CANDIDATE(spans[i].rival)};
    }
    if (!run_heats(&tuner->track, &tuner->mix, tuner->heats, count, false, failure))
        return false;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < MAX_CANDIDATES; j++)
            sheet->times[points[i]][j] = fmin(sheet->times[points[i]][j], tuner->heats[i].times[j]);
    return true;
}

/* Measures halfway between each two points at which the leader changes. */
static bool refine(struct tuner *tuner, struct sheet *sheet, struct failure *failure) {
    struct timetable table = sheet_timetable(sheet);
    struct span spans[MAX_SHEET_POINTS];
    size_t span_count = choose_spans(&table, spans);
    size_t count = 0;
    for (size_t i = 0; i + 1 < span_count && sheet->count + count < MAX_SHEET_POINTS; i++) {
        double low = sheet->values[spans[i].last];
        double high = sheet->values[spans[i + 1].first];
        double value = axis_between(sheet->key.slot, low, high, 0.5);
        if (value > low && value < high)
            tuner->heats[count++] = (struct heat){
                .value = value, .entrants = likely_entrants(sheet, sheet->key.vocab, value)};
    }
    return add_heats(tuner, sheet, count, false, failure);
}

static bool measure_sheet(struct tuner *tuner, struct sheet *sheet, struct failure *failure) {
    const struct sheet *guide = nearest_sheet(tuner, sheet->key);
    /* A sheet says little about rows of a very different size. */
    if (guide && sheet->key.vocab > 8 * guide->key.vocab)
        guide = NULL;
    struct number_list grid;
    deployment_grid(tuner->deployment, sheet->key.slot, sheet->key.vocab, &grid);
    deployment_mix(tuner->deployment, sheet->key, HALF_TUNING, &tuner->mix);
    for (size_t i = 0; i < grid.count; i++)
        tuner->heats[i] = (struct heat){
            .value = grid.values[i],
            .entrants = guide ? likely_entrants(guide, sheet->key.vocab, grid.values[i])
                              : tuner->track.allowed};
    bool ok = add_heats(tuner, sheet, grid.count, !guide, failure);
    for (int pass = 0; ok && pass < REFINEMENTS; pass++)
        ok = confirm_lone_leads(tuner, sheet, failure) && refine(tuner, sheet, failure);
    return ok && confirm_lone_leads(tuner, sheet, failure);
}

static bool is_tuned(const struct tuner *tuner, tkp_slot slot) {
    const struct track *track = &tuner->track;
    return tuner->deployment->tunes[slot] && (track->allowed & track->able[slot] & ~track->barred);
}

/* Stops early if a kernel is barred on the way: it may have pushed right ones out of the race. */
static bool attempt(struct tuner *tuner, struct failure *failure) {
    const struct deployment *deployment = tuner->deployment;
    const candidate_set barred = tuner->track.barred;
    size_t per_slot = deployment->dtypes.count * deployment->vocabs.count;
    tuner->sheet_count = 0;
    tuner->work_done = 0;
    json_array_clear(tuner->checks);
    for (size_t i = 0; i < SLOT_COUNT * per_slot; i++) {
        struct sheet *sheet = &tuner->sheets[tuner->sheet_count];
        sheet->key.slot = (tkp_slot)(i / per_slot);
        sheet->key.dtype =
            (tkp_dtype)deployment->dtypes.values[i % per_slot / deployment->vocabs.count];
        sheet->key.vocab = (size_t)deployment->vocabs.values[i % deployment->vocabs.count];
        sheet->count = 0;
        if (!is_tuned(tuner, sheet->key.slot))
            continue;
        if (!measure_sheet(tuner, sheet, failure))
            return false;
        if (tuner->track.barred != barred)
            return true;
        tuner->sheet_count++;
        tuner_advance(tuner, sheet->key.vocab);
    }
    if (tuner->sheet_count == 0 && barred)
        return fail(failure, "every kernel allowed gave a wrong answer; 'topkp check' says more");
    if (tuner->sheet_count == 0)
        return fail_usage(failure, "--kernel: none of these has code for the job");
    return derive_rules(tuner->sheets, tuner->sheet_count, tuner->track.candidates,
                        &deployment->coverage, &tuner->rules, failure) &&
           check_rules(tuner, failure);
}

static double sum_of(const struct number_list *list) {
    double sum = 0;
    for (size_t i = 0; i < list->count; i++)
        sum += list->values[i];
    return sum;
}

static bool run_tuner(struct tuner *tuner, struct bench *bench, struct failure *failure) {
    const struct deployment *deployment = tuner->deployment;
    if (!track_open(&tuner->track, bench, failure))
        return false;
    tuner->sheets = calloc(SLOT_COUNT * deployment->dtypes.count * deployment->vocabs.count,
                           sizeof *tuner->sheets);
    tuner->checks = json_array();
    if (!tuner->sheets)
        return fail(failure, "out of memory");
    tuner->work = (is_tuned(tuner, TKP_SLOT_TOP_K) + is_tuned(tuner, TKP_SLOT_TOP_P)) *
                  (sum_of(&deployment->vocabs) * (double)deployment->dtypes.count +
                   sum_of(&deployment->check_vocabs));
    tuner->progress = progress_start("tuning");
    candidate_set barred = 0;
    bool ok = false;
    do {
        barred = tuner->track.barred;
        ok = attempt(tuner, failure);
    } while (ok && tuner->track.barred != barred);
    progress_clear(&tuner->progress);
    return ok && ((tuner->checks && tuner->track.faults) || fail(failure, "out of memory"));
}

struct tuner *tune(struct bench *bench, const struct deployment *deployment,
                   struct failure *failure) {
    struct tuner *tuner = calloc(1, sizeof *tuner);
    if (!tuner) {
        fail(failure, "out of memory");
        return NULL;
    }
    tuner->deployment = deployment;
    if (run_tuner(tuner, bench, failure))
        return tuner;
    tuner_free(tuner);
    return NULL;
}

void tuner_free(struct tuner *tuner) {
    if (!tuner)
        return;
    json_decref(tuner->track.faults);
    json_decref(tuner->checks);
    free(tuner->sheets);
    free(tuner);
}
