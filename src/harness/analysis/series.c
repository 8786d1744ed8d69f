#include "harness/analysis/series.h"

#include "harness/support/order.h"

#include <stdlib.h>
#include <string.h>

struct place place_of(const struct cell *cell) {
    if (cell->k > 0)
        return (struct place){"k", TKP_SLOT_TOP_K, (double)cell->k};
    if (job_uses_p(cell->job))
        return (struct place){"p", TKP_SLOT_TOP_P, cell->p};
    return (struct place){"", TKP_SLOT_TOP_K, 1};
}

static int order_series(const struct cell *a, const struct cell *b) {
    const double pairs[][2] = {
        {a->job, b->job},
        {(double)a->vocab, (double)b->vocab},
        {a->k > 0 ? a->p : -1, b->k > 0 ? b->p : -1},
        {a->min_p, b->min_p},
        {a->temperature, b->temperature},
        {a->dtype, b->dtype},
        {(double)a->batch, (double)b->batch},
        {(double)a->threads, (double)b->threads},
        {a->cache, b->cache},
        {a->half, b->half},
    };
    int order = order_by_keys(pairs, sizeof pairs / sizeof *pairs);
    order = order ? order : strcmp(a->dist, b->dist);
    return order ? order : strcmp(a->isa, b->isa);
}

static int order_cells(const struct cell *a, const struct cell *b) {
    int order = order_series(a, b);
    if (order)
        return order;
    int by_name = strcmp(a->contender, b->contender);
    const double pairs[][2] = {
        {place_of(a).value, place_of(b).value},
        {by_name, 0},
        {(double)a->bucket_count, (double)b->bucket_count},
        {a->bucket_low, b->bucket_low},
        {a->bucket_high, b->bucket_high},
    };
    return order_by_keys(pairs, sizeof pairs / sizeof *pairs);
}

static int order_items(const void *a, const void *b) {
    return order_cells(&(*(const struct measurement *const *)a)->cell,
                       &(*(const struct measurement *const *)b)->cell);
}

static int order_key(const void *cell, const void *item) {
    return order_cells(cell, &(*(const struct measurement *const *)item)->cell);
}

bool index_cells(const struct results *results, struct cell_index *index, struct failure *failure) {
    index->count = results->count;
    index->items = calloc(results->count + 1, sizeof(struct measurement *));
    if (!index->items)
        return fail(failure, "out of memory");
    for (size_t i = 0; i < results->count; i++)
        index->items[i] = &results->items[i];
    qsort(index->items, index->count, sizeof(struct measurement *), order_items);
    return true;
}

const struct measurement *index_find(const struct cell_index *index, const struct cell *cell) {
    const struct measurement *const *found =
        bsearch(cell, index->items, index->count, sizeof(struct measurement *), order_key);
    return found ? *found : NULL;
}

const struct line *find_line(const struct series *series, const char *name) {
    for (size_t i = 0; i < series->line_count; i++)
        if (strcmp(series->lines[i].name.text, name) == 0)
            return &series->lines[i];
    return NULL;
}

static bool add_to_series(struct series *series, const struct measurement *item) {
    double value = place_of(&item->cell).value;
    if (series->value_count == 0 || series->values[series->value_count - 1] != value) {
        if (series->value_count == MAX_DUEL_POINTS)
            return false;
        series->values[series->value_count++] = value;
    }
    struct label name = name_contender(&item->cell);
    const struct line *known = find_line(series, name.text);
    size_t line = known ? (size_t)(known - series->lines) : series->line_count;
    if (line == MAX_LINES)
        return false;
    if (!known)
        series->lines[series->line_count++] = (struct line){.name = name, .kind = item->kind};
    series->lines[line].at[series->value_count - 1] = item;
    return true;
}

bool read_series(const struct cell_index *index, size_t *next, struct series *series,
                 struct failure *failure) {
    series->task = &index->items[*next]->cell;
    series->value_count = series->line_count = 0;
    for (; *next < index->count; ++*next) {
        const struct measurement *item = index->items[*next];
        if (order_series(&item->cell, series->task) != 0)
            break;
        if (item->outcome == OUTCOME_TIMED && !add_to_series(series, item))
            return fail(failure,
                        "a report takes at most %d contenders and %d values of k or p for the "
                        "same rows",
                        MAX_LINES, MAX_DUEL_POINTS);
    }
    return true;
}

struct samples samples_of(const struct measurement *item) {
    return (struct samples){item->samples, item->sample_count};
}
