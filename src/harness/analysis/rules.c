#include "harness/analysis/rules.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct timetable sheet_timetable(const struct sheet *sheet) {
    return (struct timetable){sheet->key.slot, sheet->values, sheet->count, MAX_CANDIDATES,
                              (const double *)sheet->times};
}

void sheet_insert(struct sheet *sheet, double value, const double times[MAX_CANDIDATES]) {
    size_t at = sheet->count++;
    for (; at > 0 && sheet->values[at - 1] > value; at--) {
        sheet->values[at] = sheet->values[at - 1];
        memcpy(sheet->times[at], sheet->times[at - 1], sizeof sheet->times[at]);
    }
    sheet->values[at] = value;
    memcpy(sheet->times[at], times, sizeof sheet->times[at]);
}

/* How one sheet's range is divided, and for which rows. */
struct division {
    struct span spans[MAX_SHEET_POINTS];
    size_t count;
    size_t vocab_min, vocab_max;
    bool is_shared; /* it serves every dtype that has no division of its own */
    bool is_needed;
};

/* Whether `other` is as good on this sheet as its own division, within half a tie at every point.
 * The other half is left for the vocabularies and values in between. */
static bool suits(const struct division *other, const struct division *own,
                  const struct sheet *sheet) {
    struct timetable table = sheet_timetable(sheet);
    for (size_t i = 0; i < sheet->count; i++) {
        double value = sheet->values[i];
        if (loss_at(&table, i, rival_at(other->spans, other->count, value)) >
            loss_at(&table, i, rival_at(own->spans, own->count, value)) + TIE_MARGIN / 2)
            return false;
    }
    return true;
}

static bool same_series(const struct sheet *a, const struct sheet *b) {
    return a->key.slot == b->key.slot && a->key.dtype == b->key.dtype;
}

/* The geometric mean, to two digits where that still parts the two. */
static size_t vocab_boundary(size_t below, size_t above) {
    double mean = sqrt((double)below * (double)above);
    double unit = pow(10, fmax(floor(log10(mean)) - 1, 0));
    size_t rounded = (size_t)(round(mean / unit) * unit);
    return rounded >= below && rounded < above ? rounded : (size_t)mean;
}

static void divide_sheet(const struct sheet *sheets, size_t count, size_t i,
                         const struct coverage *coverage, struct division *division) {
    const struct sheet *sheet = &sheets[i];
    struct timetable table = sheet_timetable(sheet);
    division->count = choose_spans(&table, division->spans);
    division->vocab_min = i > 0 && same_series(sheet, sheet - 1)
                              ? vocab_boundary(sheet[-1].key.vocab, sheet->key.vocab) + 1
                              : coverage->vocab_min;
    division->vocab_max = i + 1 < count && same_series(sheet, sheet + 1)
                              ? vocab_boundary(sheet->key.vocab, sheet[1].key.vocab)
                              : coverage->vocab_max;
    division->is_shared = coverage->any_dtype && sheet->key.dtype == sheets[0].key.dtype;
    division->is_needed = true;
}

/* Lets an earlier division stand for sheet i: the shared one for its vocabulary, or the one for the
 * vocabularies just below. */
static void try_to_reuse(const struct sheet *sheets, struct division *divisions, size_t i) {
    struct division *own = &divisions[i];
    for (size_t j = 0; j < i && own->is_needed; j++) {
        struct division *other = &divisions[j];
        if (!other->is_needed || sheets[j].key.slot != sheets[i].key.slot)
            continue;
        bool covers = other->is_shared && other->vocab_min <= own->vocab_min &&
                      own->vocab_max <= other->vocab_max;
        bool adjoins =
            same_series(&sheets[j], &sheets[i]) && other->vocab_max + 1 == own->vocab_min;
        if ((covers || adjoins) && suits(other, own, &sheets[i])) {
            own->is_needed = false;
            other->vocab_max = adjoins ? own->vocab_max : other->vocab_max;
        }
    }
}

static bool add_rules(const struct sheet *sheet, const struct division *division,
                      const struct candidate *candidates, const struct coverage *coverage,
                      struct rule_list *list) {
    double low = coverage->low[sheet->key.slot];
    for (size_t i = 0; i < division->count; i++) {
        if (list->count == TKP_MAX_RULES)
            return false;
        const struct span *span = &division->spans[i];
        double high = i + 1 < division->count ? span->up_to : coverage->high[sheet->key.slot];
        list->rules[list->count++] =
            (tkp_rule){.slot = sheet->key.slot,
                       .dtype = division->is_shared ? TKP_ANY_DTYPE : (int)sheet->key.dtype,
                       .vocab_min = division->vocab_min,
                       .vocab_max = division->vocab_max,
                       .low = low,
                       .high = high,
                       .kernel = candidates[span->rival].kernel,
                       .isa = candidates[span->rival].isa};
        low = sheet->key.slot == TKP_SLOT_TOP_K ? high + 1 : high;
    }
    return true;
}

bool derive_rules(const struct sheet *sheets, size_t count, const struct candidate *candidates,
                  const struct coverage *coverage, struct rule_list *list,
                  struct failure *failure) {
    struct division *divisions = calloc(count, sizeof *divisions);
    if (!divisions)
        return fail(failure, "out of memory");
    for (size_t i = 0; i < count; i++) {
        divide_sheet(sheets, count, i, coverage, &divisions[i]);
        try_to_reuse(sheets, divisions, i);
    }
    list->count = 0;
    bool fits = true;
    /* The first match wins, so the rules for one dtype go before the shared ones. */
    for (int shared = 0; shared <= 1; shared++)
        for (size_t i = 0; fits && i < count; i++)
            if (divisions[i].is_needed && divisions[i].is_shared == shared)
                fits = add_rules(&sheets[i], &divisions[i], candidates, coverage, list);
    free(divisions);
    return fits || fail(failure, "the profile would need over %d rules; tune fewer vocabularies",
                        TKP_MAX_RULES);
}
