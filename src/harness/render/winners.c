/* A report's tables of winners. */
#include "harness/model/parse.h"
#include "harness/render/sections.h"
#include "harness/render/wording.h"

#include <math.h>

#define WINNERS_KEY "Times are µs a row. Against the runner-up, " VERDICT_MARKS_KEY

static void add_winner_entry(struct document *document, const struct winner *winner) {
    if (winner)
        add_entry(document, "%s%s %5s",
                  winner->runner_up.line ? verdict_mark(winner->runner_up.verdict) : "",
                  winner->line->name, bare_time_text(winner->time.value));
    else
        add_empty_entries(document, 1);
}

static void add_ratio_entry(struct document *document, const struct rival *other) {
    add_entry(document, "%s", other->line ? ratio_text(other->ratio.value) : "");
}

static void add_named_ratio_entry(struct document *document, const struct rival *other) {
    if (other->line)
        add_entry(document, "%s%s %s", verdict_mark(other->verdict), other->line->name,
                  ratio_text(other->ratio.value));
    else
        add_empty_entries(document, 1);
}

static void add_everyday_row(struct document *document, const struct results *results,
                             const struct series *series, const struct winner *winner) {
    struct cell warm = cell_at(series, winner->line, winner->value);
    warm.cache = CACHE_WARM;
    struct names parts = {0};
    APPEND(parts, job_text(&warm));
    APPEND(parts, unusual_phrases(&warm, AXIS_BIT(dist), ""));
    APPEND(parts, running_text(results, &warm));
    add_entry(document, "%s", join_text(", ", parts));
    add_entry(document, "%s", number_text((double)warm.vocab));
    add_entry(document, "%s", winner->line->name);
    add_entry(document, "%s", bare_time_text(winner->time.value));
    add_entry(document, "%s", microseconds_text(results_find(results, &warm)));
    add_ratio_entry(document, winner->automatic.line == winner->line ? &(struct rival){0}
                                                                     : &winner->automatic);
    add_named_ratio_entry(document, &winner->best_peer);
}

void word_everyday_jobs(struct document *document, const struct findings *findings) {
    bool has_table = false;
    FOR_EACH (found, findings->series) {
        const struct winner *engine = found->everyday;
        if (found->series.task.cache != CACHE_ENGINE || !engine)
            continue;
        if (!has_table) {
            add_heading(document, "everyday", "Everyday jobs, in an engine and warm");
            add_text(document, "An engine samples once, right after the model has pushed all but "
                               "the row out of the caches. Warm is the same call, repeated. A "
                               "ratio is a time in an engine over the winner's.");
            add_table(document, "*job|*>logits|winner|>engine µs|>warm µs|>auto|best peer");
            has_table = true;
        }
        add_everyday_row(document, findings->results, &found->series, engine);
    }
}

static void add_grid(struct document *document, const struct findings *findings,
                     struct winner_grid columns) {
    struct values values = {0};
    FOR_EACH (column, columns)
        FOR_EACH (winner, (*column)->winners)
            add_value(&values, (struct value){.number = winner->value});
    const struct series *series = &columns.items[0]->series;
    add_heading(document, "grid", "Winners: %s, %s", job_title(series->task.job),
                rows_text(findings->results, &series->task));
    add_table(document, "");
    add_column(document, "*>", series->axis ? series->axis->title : "");
    FOR_EACH (column, columns)
        add_column(document, ">", phrases_of(&(*column)->series.task, AXIS_BIT(vocab)));
    FOR_EACH (value, values) {
        add_entry(document, "%s", series->axis ? number_text(value->number) : "");
        FOR_EACH (column, columns)
            add_winner_entry(document, winner_at(*column, value->number));
    }
}

bool word_winner_grids(struct document *document, const struct findings *findings) {
    FOR_EACH (grid, findings->grids)
        add_grid(document, findings, **grid);
    if (findings->grids.count > 0)
        add_text(document, WINNERS_KEY);
    return findings->grids.count > 0;
}

static void add_winner_row(struct document *document, const struct results *results,
                           const struct series_findings *found, const struct winner *winner) {
    add_task_entries(document, results, &found->series.task);
    add_entry(document, "%s", place_text(found->series.axis, winner->value));
    add_entry(document, "%s", winner->line->name);
    add_entry(document, "%s", time_text(winner->time.value));
    add_named_ratio_entry(document, &winner->runner_up);
    add_ratio_entry(document, &winner->automatic);
    add_ratio_entry(document, &winner->heap);
    add_entry(document, "%s", ratio_text(winner->over_limit));
    add_named_ratio_entry(document, &winner->best_peer);
}

void word_winner_list(struct document *document, const struct findings *findings, bool main_ones) {
    bool has_table = false;
    FOR_EACH (found, findings->series) {
        if (found->is_main != main_ones || found->winners.count == 0)
            continue;
        if (!has_table) {
            add_heading(document, main_ones ? "winners" : "others", "%s",
                        main_ones ? "Winners" : "Other jobs, rows and settings");
            add_text(document, "Times are for one row, and each ratio is a time over the winner's. "
                               "The limit is a bare pass over the row. " VERDICT_MARKS_KEY);
            add_table(document, TASK_TITLES
                      "|*at|winner|>time|runner-up|>auto|>partial_sort|>over limit|best peer");
            has_table = true;
        }
        FOR_EACH (winner, found->winners)
            add_winner_row(document, findings->results, found, winner);
    }
}

static void add_throughput_entries(struct document *document, const struct cell *task,
                                   const char *name, double time) {
    add_entry(document, "%s %s", name, time_text(time));
    add_entry(document, "%.1f", gigabytes_a_second(task, time));
    add_entry(document, "%.3f", nanoseconds_a_logit(task, time));
}

void word_throughput(struct document *document, const struct findings *findings) {
    bool has_table = false;
    FOR_EACH (found, findings->series) {
        const struct cell *task = &found->series.task;
        const struct winner *winner = found->everyday;
        if (!winner || !found->limit || !(found->is_main || task->cache == CACHE_ENGINE))
            continue;
        if (!has_table) {
            add_heading(document, "throughput", "Beside the limit");
            add_text(document, "The limit is the time of a bare pass that only reads the row, or "
                               "takes one exp of each logit, or copies it, as the job needs.");
            add_table(document, TASK_TITLES "|*at|>winner|>GB/s|>ns a logit|>limit|>its GB/s|"
                                            ">its ns a logit|>over limit");
            has_table = true;
        }
        add_task_entries(document, findings->results, task);
        add_entry(document, "%s", place_text(found->series.axis, winner->value));
        add_throughput_entries(document, task, winner->line->name, winner->time.value);
        add_throughput_entries(document, task, found->limit->cell.contender, found->limit->median);
        add_entry(document, "%s", ratio_text(winner->over_limit));
    }
}

static void add_overview_rows(struct document *document, struct sweeps sweeps,
                              const struct results *first, const struct series_findings *found) {
    struct {
        LIST_OF(const struct series_findings *);
    } columns = {0};
    FOR_EACH (findings, sweeps)
        APPEND(columns, find_counterpart(findings, &found->series, &first->machine));
    FOR_EACH (winner, found->winners) {
        add_task_entries(document, first, &found->series.task);
        add_entry(document, "%s", place_text(found->series.axis, winner->value));
        FOR_EACH (column, columns)
            add_winner_entry(document, winner_at(*column, winner->value));
    }
}

void word_overview(struct document *document, struct sweeps sweeps) {
    const struct findings *first = sweeps.items;
    if (!first || sweeps.count < 2)
        return;
    add_heading(document, "title", "%zu sweeps", sweeps.count);
    add_table(document, ORIGIN_TITLES "|machine");
    FOR_EACH (findings, sweeps) {
        add_origin_entries(document, findings->results);
        add_entry(document, "%s", machine_state_names[findings->steadiness.state]);
    }
    add_heading(document, "overview", "The winner in each, at the first sweep's points");
    add_table(document, TASK_TITLES "|*at");
    FOR_EACH (findings, sweeps)
        add_column(document, ">", findings->results->label);
    FOR_EACH (found, first->series)
        if (found->is_main || found->series.task.cache == CACHE_ENGINE)
            add_overview_rows(document, sweeps, first->results, found);
    add_text(document, WINNERS_KEY);
}
