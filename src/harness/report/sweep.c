/* Words one sweep's findings. */
#include "harness/report/winners.h"

#include <string.h>

static void add_faults(struct document *document, const json_t *findings) {
    if (!flag_in(findings, "complete"))
        add_text(document, "This sweep was cut short; 'topkp sweep --resume' finishes it.");
    if (size_in(findings, "wrong") == 0)
        return;
    add_heading(document, "wrong", "Wrong answers");
    add_text(document, "These cells were not timed, and cannot win. 'topkp check' says more.");
    add_table(document, "ll", "cell|fault");
    foreach (fault, findings, "wrong") {
        add_cell(document, "%s", text_in(fault, "cell"));
        add_cell(document, "%s", text_in(fault, "fault"));
    }
}

static void add_ranges_cell(struct document *document, const json_t *series) {
    char text[1024] = "";
    size_t left = size_in(series, "ranges");
    foreach (range, series, "ranges") {
        size_t used = strlen(text);
        if (--left > 0)
            snprintf(text + used, sizeof text - used, "%s up to %s = %s, then ",
                     text_in(range, "kernel"), text_in(series, "axis"),
                     value_in(range, "up_to").text);
        else
            snprintf(text + used, sizeof text - used, "%s", text_in(range, "kernel"));
    }
    add_cell(document, "%s", text);
}

static void add_advice(struct document *document, const json_t *findings) {
    bool has_table = false;
    foreach (series, findings, "series") {
        if (!flag_in(series, "is_main"))
            continue;
        if (!has_table) {
            add_heading(document, "advice", "What to use here");
            add_table(document, TASK_ALIGNMENT "l", TASK_TITLES "|fastest kernel");
            has_table = true;
        }
        add_task_cells(document, series);
        add_ranges_cell(document, series);
    }
    const json_t *verdict = json_object_get(findings, "auto");
    if (json_is_object(verdict))
        add_text(document,
                 "The library's default, auto, is %s behind the fastest kernel on average and %s "
                 "at worst. 'topkp tune' fits its rules to this machine.",
                 percent_text(number_in(verdict, "mean_loss")).text,
                 percent_text(number_in(verdict, "worst_loss")).text);
}

static void add_crossovers(struct document *document, const json_t *findings) {
    bool has_table = false;
    foreach (series, findings, "series") {
        foreach (crossing, series, "crossovers") {
            if (!flag_in(series, "is_main") &&
                strcmp(text_in(crossing, "below"), "llama_heap") != 0)
                continue;
            if (!has_table) {
                add_heading(document, "crossovers", "Crossovers");
                add_table(document, TASK_ALIGNMENT CROSSING_ALIGNMENT,
                          TASK_TITLES "|" CROSSING_TITLES);
                has_table = true;
            }
            add_task_cells(document, series);
            add_crossing_cells(document, crossing, text_in(series, "axis"));
        }
    }
    if (has_table)
        add_text(document, "These are interpolated between the sweep's points, from one process. "
                           "'topkp crossover A B' measures one finely, in many.");
}

static void add_published_curve(struct document *document, const json_t *published) {
    add_table(document, "rrrr", "k|published|here|95% interval");
    foreach (point, published, "curve") {
        if (number_in(point, "published") == 0)
            continue;
        add_cell(document, "%s", value_in(point, "value").text);
        add_cell(document, "%s", ratio_in(point, "published").text);
        add_ratio_cells(document, json_object_get(point, "speedup"));
    }
}

static const char *verdict_text(const char *verdict) {
    if (strcmp(verdict, "unclear") == 0)
        return "is too noisy to set against";
    return strcmp(verdict, "below") == 0 ? "is below" : verdict;
}

static void add_published(struct document *document, const json_t *findings, bool in_full) {
    const json_t *headline = json_object_get(json_object_get(findings, "published"), "headline");
    if (!json_is_object(headline))
        return;
    const json_t *speedup = json_object_get(headline, "speedup");
    add_heading(document, "published", "The 2.9× check");
    add_text(document,
             "At k = %s of 32,000 normal logits, llama.cpp's bucket sort is %s as fast as "
             "std::partial_sort here (95%% interval %s to %s). That %s the published %s. 'topkp "
             "reproduce' gives the whole result.",
             value_in(headline, "value").text, ratio_in(speedup, "value").text,
             ratio_in(speedup, "low").text, ratio_in(speedup, "high").text,
             verdict_text(text_in(headline, "verdict")), ratio_in(headline, "published").text);
    if (in_full)
        add_published_curve(document, json_object_get(findings, "published"));
}

static void add_fact(struct document *document, const char *name, const char *value) {
    if (!*value)
        return;
    add_cell(document, "%s", name);
    add_cell(document, "%s", value);
}

static void add_setting(struct document *document, const json_t *findings) {
    const json_t *machine = json_object_get(findings, "machine");
    const json_t *build = json_object_get(findings, "build");
    add_heading(document, "setting", "Machine and build");
    add_table(document, "ll", "what|value");
    add_fact(document, "processor", text_in(machine, "cpu"));
    add_fact(document, "kind of core", text_in(machine, "core_kind"));
    add_fact(document, "instruction sets", text_in(machine, "isas"));
    add_fact(document, "system", text_in(machine, "os"));
    add_fact(document, "thread", flag_in(machine, "pinned") ? "pinned" : "not pinned");
    add_fact(document, "topkp", text_in(build, "version"));
    add_fact(document, "compiler", text_in(build, "compiler"));
    add_fact(document, "flags", text_in(build, "flags"));
    add_fact(document, "libraries", text_in(build, "libraries"));
    add_fact(document, "date", text_in(findings, "date"));
    add_fact(document, "command", text_in(findings, "command"));
}

static void add_answer(struct document *document, const json_t *findings, bool in_full) {
    add_faults(document, findings);
    add_advice(document, findings);
    add_crossovers(document, findings);
    add_published(document, findings, in_full);
}

void word_sweep(struct document *document, const json_t *findings, bool in_full) {
    const char *name = text_in(findings, "name");
    add_heading(document, "title", "%s%s%s, %s", name, *name ? ": " : "",
                text_in(json_object_get(findings, "machine"), "cpu"),
                text_in(findings, "best_isa"));
    /* A page is read from its top, a terminal from its end. */
    if (in_full) {
        add_answer(document, findings, in_full);
        add_winner_list(document, findings, true);
        add_winner_list(document, findings, false);
        add_setting(document, findings);
    } else {
        if (!add_winner_grids(document, findings))
            add_winner_list(document, findings, false);
        add_answer(document, findings, in_full);
    }
}
