#include "harness/analysis/standings.h"

#include "harness/analysis/leaders.h"
#include "harness/analysis/winner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool competes(const struct line *line) {
    return line->kind == CONTENDER_KERNEL && strcmp(line->name.text, "auto") != 0;
}

static bool is_peer(const struct line *line) { return line->kind == CONTENDER_PEER; }

static bool is_library(const struct line *line) { return line->kind == CONTENDER_KERNEL; }

/* Some of the contenders that were timed at one value. */
struct field {
    size_t count;
    const struct line *lines[MAX_LINES];
    struct samples samples[MAX_LINES];
};

static size_t gather(const struct series *series, size_t point, bool (*admits)(const struct line *),
                     struct field *field) {
    field->count = 0;
    for (const struct line *line = series->lines; line < series->lines + series->line_count; line++)
        if (line->at[point] && admits(line)) {
            field->lines[field->count] = line;
            field->samples[field->count++] = samples_of(line->at[point]);
        }
    return field->count;
}

static json_t *set_beside(const struct line *line, size_t point, struct samples winner) {
    if (!line || !line->at[point])
        return json_null();
    struct estimate ratio = estimate_ratio(samples_of(line->at[point]), winner);
    return json_pack("{s:s, s:f, s:b}", "name", line->name.text, "ratio", ratio.value, "tie",
                     judge_ratio(ratio) == TIE);
}

static json_t *describe_winner(const struct series *series, size_t point, struct field *field,
                               double limit) {
    struct winner winner = pick_winner(field->samples, field->count);
    const struct line *best = field->lines[winner.best];
    const struct line *runner_up = field->count > 1 ? field->lines[winner.runner_up] : NULL;
    struct samples samples = field->samples[winner.best];
    double time = summarize(samples).median;
    const struct line *peer = gather(series, point, is_peer, field)
                                  ? field->lines[pick_winner(field->samples, field->count).best]
                                  : NULL;
    return json_pack("{s:o, s:s, s:f, s:o, s:o, s:o, s:o, s:o}", "value",
                     value_to_json(place_of(series->task).slot, series->values[point]), "kernel",
                     best->name.text, "time", time, "runner_up",
                     set_beside(runner_up, point, samples), "auto",
                     set_beside(find_line(series, "auto"), point, samples), "partial_sort",
                     set_beside(find_line(series, "partial_sort"), point, samples), "peer",
                     set_beside(peer, point, samples), "over_limit",
                     limit > 0 ? json_real(time / limit) : json_null());
}

json_t *list_winners(const struct series *series, double limit) {
    json_t *winners = json_array();
    struct field field;
    for (size_t point = 0; point < series->value_count; point++)
        if (gather(series, point, competes, &field) || gather(series, point, is_library, &field))
            append_json(&winners, describe_winner(series, point, &field, limit));
    return winners;
}

/* The crossing that loses least between two lines from `low` to `high`; false if there is none. */
static bool cross(const struct series *series, const struct line *const pair[2], double low,
                  double high, struct crossover *crossover) {
    struct duel_point points[MAX_DUEL_POINTS];
    struct duel duel = {.slot = place_of(series->task).slot, .points = points};
    for (size_t i = 0; pair[0] && pair[1] && i < series->value_count; i++)
        if (pair[0]->at[i] && pair[1]->at[i] && series->values[i] >= low &&
            series->values[i] <= high)
            points[duel.count++] = (struct duel_point){
                series->values[i], samples_of(pair[0]->at[i]), samples_of(pair[1]->at[i])};
    if (duel.count < 2)
        return false;
    find_crossover(&duel, crossover);
    return crossover->has_threshold;
}

static json_t *describe_crossing(const struct series *series, const struct line *const pair[2],
                                 const struct crossover *crossover, bool between_leaders) {
    const char *const names[] = {pair[0]->name.text, pair[1]->name.text};
    return merge_json(crossing_to_json(place_of(series->task).slot,
                                       &crossover->crossings[crossover->chosen], names),
                      json_pack("{s:b}", "between_leaders", between_leaders));
}

/* The competing kernels' times, at the values where there are any. The caller frees them. */
static double *tabulate(const struct series *series, double *values, struct timetable *table) {
    double *times = calloc(series->value_count * series->line_count, sizeof *times);
    *table = (struct timetable){place_of(series->task).slot, values, 0, series->line_count, times};
    for (size_t point = 0; times && point < series->value_count; point++) {
        double *row = times + table->count * series->line_count;
        bool any = false;
        for (size_t i = 0; i < series->line_count; i++) {
            const struct line *line = &series->lines[i];
            bool timed = line->at[point] && competes(line);
            row[i] = timed ? summarize(samples_of(line->at[point])).median : INFINITY;
            any |= timed;
        }
        if (any)
            values[table->count++] = series->values[point];
    }
    return times;
}

static void add_leaders(const struct series *series, const struct timetable *table, json_t **ranges,
                        json_t **crossovers) {
    struct span spans[MAX_DUEL_POINTS];
    size_t count = choose_spans(table, spans);
    struct crossover crossover;
    for (size_t i = 0; i < count; i++) {
        const struct line *const pair[] = {&series->lines[spans[i].rival],
                                           i + 1 < count ? &series->lines[spans[i + 1].rival]
                                                         : NULL};
        if (pair[1] &&
            cross(series, pair, table->values[spans[i].first], table->values[spans[i + 1].last],
                  &crossover) &&
            crossover.crossings[crossover.chosen].above == SECOND_IS_FASTER) {
            spans[i].up_to = crossover.crossings[crossover.chosen].at.value;
            append_json(crossovers, describe_crossing(series, pair, &crossover, true));
        }
        append_json(ranges, json_pack("{s:s, s:o}", "kernel", pair[0]->name.text, "up_to",
                                      value_to_json(table->slot, spans[i].up_to)));
    }
}

static bool is_listed(const json_t *crossovers, const char *below, const char *above) {
    for (size_t i = 0; i < json_array_size(crossovers); i++) {
        const json_t *entry = json_array_get(crossovers, i);
        if (strcmp(json_string_value(json_object_get(entry, "below")), below) == 0 &&
            strcmp(json_string_value(json_object_get(entry, "above")), above) == 0)
            return true;
    }
    return false;
}

static void add_llama_rule(const struct series *series, json_t **crossovers) {
    static const char *const sides[][2] = {{"llama_heap", "llama_bucket"},
                                           {"partial_sort", "bucket128"}};
    struct crossover crossover;
    for (size_t i = 0; i < sizeof sides / sizeof *sides; i++) {
        const struct line *const pair[] = {find_line(series, sides[i][0]),
                                           find_line(series, sides[i][1])};
        if (!is_listed(*crossovers, sides[i][0], sides[i][1]) &&
            cross(series, pair, 0, INFINITY, &crossover))
            append_json(crossovers, describe_crossing(series, pair, &crossover, false));
    }
}

json_t *list_switches(const struct series *series) {
    double values[MAX_DUEL_POINTS];
    struct timetable table;
    double *times = tabulate(series, values, &table);
    if (!times)
        return NULL;
    json_t *ranges = json_array();
    json_t *crossovers = json_array();
    add_leaders(series, &table, &ranges, &crossovers);
    if (table.slot == TKP_SLOT_TOP_K)
        add_llama_rule(series, &crossovers);
    free(times);
    return json_pack("{s:o, s:o}", "ranges", ranges, "crossovers", crossovers);
}
