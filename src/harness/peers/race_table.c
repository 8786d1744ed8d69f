/* Scores each line of the table of peers, and prints it. */
#include "harness/analysis/naming.h"
#include "harness/analysis/series.h"
#include "harness/peers/peers.h"
#include "harness/peers/race.h"
#include "harness/report/phrases.h"
#include "harness/results/times.h"
#include "harness/support/table.h"

#include <string.h>

static const char *const libraries[] = {"llama.cpp", "Highway", "libstdc++", "heap", NULL};

struct score {
    const struct measurement *best_peer; /* NULL if none does this job */
    struct estimate speedup;
    double over_limit, over_yardstick;
    bool has_target, met;
};

/* NULL for a racer that is no peer. */
static const char *library_of(const struct measurement *item) {
    const struct peer *peer = peer_named(item->cell.contender);
    if (peer)
        return peer->library;
    return strcmp(item->cell.contender, HEAP_KERNEL) == 0 ? "heap" : NULL;
}

/* The fastest peer from this library, or from any. A wrong one only if there is no other. */
static const struct measurement *best_peer(const struct race *race, const char *library) {
    const struct measurement *best = NULL;
    for (const struct measurement *item = race->racers + FIRST_OTHER_RACER;
         item < race->racers + race->count; item++) {
        const char *its_library = library_of(item);
        if (!its_library || (library && strcmp(its_library, library) != 0))
            continue;
        if (!best || best->outcome != OUTCOME_TIMED ||
            (item->outcome == OUTCOME_TIMED && item->median < best->median))
            best = item;
    }
    return best;
}

static struct score score_of(const struct race *race) {
    const struct measurement *ours = &race->racers[RACER_OURS];
    if (ours->outcome != OUTCOME_TIMED)
        return (struct score){.has_target = true};
    struct score score = {.over_limit = ours->median / race->racers[RACER_LIMIT].median,
                          .met = true};
    const struct measurement *best = best_peer(race, NULL);
    if (best && best->outcome == OUTCOME_TIMED) {
        score.best_peer = best;
        score.speedup = estimate_ratio(samples_of(best), samples_of(ours));
        score.has_target = race->target > 0;
        score.met = score.speedup.value >= race->target;
    }
    const struct measurement *yardstick = &race->racers[race->yardstick_racer];
    if (race->yardstick && yardstick->outcome == OUTCOME_TIMED) {
        bool adds_read = ours->cell.job == JOB_DRAW && race->yardstick_racer == RACER_LIMIT;
        score.over_yardstick =
            ours->median / (yardstick->median + (adds_read ? race->racers[RACER_READ].median : 0));
        score.has_target = true;
        score.met = score.met && score.over_yardstick <= race->bound;
    }
    return score;
}

static void add_job(struct table *table, const struct cell *cell, const struct machine *machine) {
    char k[32] = "";
    char p[32] = "";
    if (job_uses_k(cell->job))
        snprintf(k, sizeof k, " %s%lld", cell->job == JOB_TOP_K ? "" : "k ", (long long)cell->k);
    if (job_uses_p(cell->job) || cell->job == JOB_MIN_P)
        snprintf(p, sizeof p, " %s%g", *k ? "p " : "",
                 cell->job == JOB_MIN_P ? cell->min_p : cell->p);
    bool is_auto = strcmp(cell->contender, "auto") == 0;
    table_cell(table, "%s%s%s%s%s", job_names[cell->job], k, p, is_auto ? "" : " by ",
               is_auto ? "" : name_contender(cell).text);
    struct cell rest = *cell; /* without what the job's name has said */
    rest.job = JOB_TOP_K;
    rest.p = 1;
    rest.min_p = 0;
    if (rest.temperature == cell_default(cell->job).temperature)
        rest.temperature = 1;
    struct label setting = name_setting(&rest, best_isa_of(machine));
    table_cell(table, "%s %s%s%s", count_text((double)cell->vocab).text, cell->dist,
               *setting.text ? ", " : "", setting.text);
}

static void add_line(struct table *table, const struct race *race, const struct machine *machine) {
    const struct measurement *ours = &race->racers[RACER_OURS];
    struct score score = score_of(race);
    add_job(table, &ours->cell, machine);
    for (const char *const *library = libraries; *library; library++)
        add_time(table, best_peer(race, *library));
    add_time(table, ours);
    table_cell(table, "%s", score.best_peer ? ratio_text(score.speedup.value).text : "");
    if (score.best_peer && race->target > 0)
        table_cell(table, "%g×", race->target);
    else
        table_cell(table, "%s", "");
    table_cell(table, "%s %s", ratio_text(score.over_limit).text, job_limit(ours->cell.job));
    if (score.over_yardstick > 0)
        table_cell(table, "%.2f× %s (≤ %.3g)", score.over_yardstick, race->yardstick, race->bound);
    else
        table_cell(table, "%s", "");
    table_cell(table, "%s", !score.has_target ? "" : score.met ? "met" : "MISSED");
}

static bool print_each_peer(const struct races *races, const struct machine *machine, FILE *stream,
                            struct failure *failure) {
    struct table table = {.alignment = "lllr"};
    fputc('\n', stream);
    for (const struct race *race = races->lines; race < races->lines + races->count; race++) {
        for (size_t index = FIRST_OTHER_RACER; index < race->count; index++) {
            const struct measurement *item = &race->racers[index];
            if (!library_of(item))
                continue;
            add_job(&table, &race->racers[RACER_OURS].cell, machine);
            table_cell(&table, "%s", item->cell.contender);
            add_time(&table, item);
        }
    }
    return table_print(&table, stream, failure);
}

static void print_missing_libraries(FILE *stream) {
    for (const char *const *library = libraries; *library; library++) {
        const struct peer *peer = peers;
        while (!peer->library || strcmp(peer->library, *library) != 0)
            peer++;
        if (!peer->calls)
            fprintf(stream,
                    "This build lacks %s, so the ratios flatter us; scripts/peers adds it.\n",
                    *library);
    }
}

bool print_races(const struct races *races, const struct machine *machine, bool each_peer,
                 FILE *stream, struct failure *failure) {
    fprintf(stream, "Median µs a row on %s (%s); each library's fastest call.\n", machine->cpu,
            best_isa_of(machine));
    print_missing_libraries(stream);
    fputc('\n', stream);
    struct table table = {.alignment = "llrrrrrrrlll"};
    table_cell(&table, "job");
    table_cell(&table, "rows");
    for (const char *const *library = libraries; *library; library++)
        table_cell(&table, "%s", *library);
    static const char *const titles[] = {"topkp",      "ratio", "target", "limit",
                                         "own target", "",      NULL};
    for (const char *const *title = titles; *title; title++)
        table_cell(&table, "%s", *title);
    for (size_t index = 0; index < races->count; index++)
        add_line(&table, &races->lines[index], machine);
    return table_print(&table, stream, failure) &&
           (!each_peer || print_each_peer(races, machine, stream, failure));
}

static json_t *race_to_json(const struct race *race) {
    struct score score = score_of(race);
    json_t *others = json_array();
    for (size_t index = RACER_READ; index < race->count; index++)
        append_json(&others, measurement_to_json(&race->racers[index]));
    json_t *line =
        json_pack("{so so sf so}", "ours", measurement_to_json(&race->racers[RACER_OURS]), "others",
                  others, "over_limit", score.over_limit, "met",
                  score.has_target ? json_boolean(score.met) : json_null());
    if (score.best_peer)
        line = merge_json(line, json_pack("{ss so sf}", "best_peer",
                                          score.best_peer->cell.contender, "speedup",
                                          estimate_to_json(score.speedup), "target", race->target));
    if (score.over_yardstick > 0)
        line = merge_json(line, json_pack("{s{ss sf sf}}", "own_target", "against", race->yardstick,
                                          "ratio", score.over_yardstick, "at_most", race->bound));
    return line;
}

json_t *races_to_json(const struct races *races, const struct machine *machine) {
    json_t *lines = json_array();
    for (size_t index = 0; index < races->count; index++)
        append_json(&lines, race_to_json(&races->lines[index]));
    struct build build = this_build();
    return json_pack("{so so so}", "machine", machine_to_json(machine), "build",
                     build_to_json(&build), "rows", lines);
}
