/* Words one sweep's findings. */
#include "harness/model/published.h"
#include "harness/render/sections.h"
#include "harness/render/wording.h"

static void add_advice(struct document *document, const struct findings *findings) {
    bool has_table = false;
    FOR_EACH (found, findings->series) {
        if (!found->is_main)
            continue;
        if (!has_table) {
            add_heading(document, "advice", "What to use here");
            add_table(document, TASK_TITLES "|fastest");
            has_table = true;
        }
        add_task_entries(document, findings->results, &found->series.task);
        add_entry(document, "%s", division_text(found->series.axis, found->division));
    }
    if (findings->auto_loss)
        add_text(document,
                 "The library's default, auto, is %s behind the fastest kernel on average and %s "
                 "at worst. 'topkp tune' fits its rules to this machine: for an engine's calls, "
                 "or with '--cache warm' for repeated ones.",
                 percent_text(findings->auto_loss->mean), percent_text(findings->auto_loss->worst));
}

static void add_crossing_rows(struct document *document, const struct results *results,
                              const struct series_findings *found, struct crossings crossings) {
    FOR_EACH (crossing, crossings) {
        if (!found->is_main && !same_text(crossing->below->name, PUBLISHED_HEAP))
            continue;
        if (LAST(*document).columns.count == 0)
            add_table(document, TASK_TITLES "|below → above|" THRESHOLD_TITLES);
        add_task_entries(document, results, &found->series.task);
        add_entry(document, "%s → %s", crossing->below->name, crossing->above->name);
        add_threshold_entries(document, found->series.axis, crossing);
    }
}

static void add_crossovers(struct document *document, const struct findings *findings) {
    add_heading(document, "crossovers", "Crossovers");
    FOR_EACH (found, findings->series) {
        add_crossing_rows(document, findings->results, found, found->crossings);
        add_crossing_rows(document, findings->results, found, found->llama_crossings);
    }
    if (LAST(*document).columns.count == 0)
        document->count--;
    else
        add_text(document, "In the tie band neither leads. These are interpolated between the "
                           "sweep's points; 'topkp crossover A B' measures one finely.");
}

static void add_published(struct document *document, const struct published_check *check,
                          bool in_full) {
    if (!check->headline)
        return;
    add_heading(document, "published", "The 2.9× check");
    if (in_full)
        add_text(document, "The inference engine llama.cpp published a 2.9× speed-up from "
                           "replacing a heap by a bucket sort. This repeats that measurement.");
    add_text(document, "%s 'topkp reproduce' gives the whole result.", published_text(check));
    if (!in_full)
        return;
    add_table(document, "*>k|>published|>here|>95% interval");
    FOR_EACH (speedup, check->curve) {
        if (speedup->published == 0)
            continue;
        add_entry(document, "%s", number_text((double)speedup->heap->cell.k));
        add_entry(document, "%s", ratio_text(speedup->published));
        add_ratio_entries(document, speedup->ratio);
    }
}

static void add_opening(struct document *document, const struct findings *findings) {
    const struct results *results = findings->results;
    add_heading(document, "title", "%s%s%s, %s", results->label, *results->label ? ": " : "",
                results->machine.cpu, best_isa_of(&results->machine));
    const char *unsure = "";
    if (findings->inconclusive)
        unsure = format_text(" The winner's lead is inconclusive at %s of %s points.",
                             number_text((double)findings->inconclusive),
                             number_text((double)findings->races));
    add_text(document, "%s%s", steadiness_text(&findings->steadiness), unsure);
    if (!results->complete)
        add_text(document, *results->question.first
                               ? "This study was cut short."
                               : "This sweep was cut short; 'topkp sweep --resume' finishes it.");
}

static void add_settings_times(struct document *document, const struct findings *findings) {
    FOR_EACH (found, findings->series)
        if (has_settings(&found->series))
            word_series(document, findings->results, &found->series);
}

static void add_answer(struct document *document, const struct findings *findings, bool in_full) {
    word_faults(document, findings->results);
    add_advice(document, findings);
    add_crossovers(document, findings);
    word_best_settings(document, findings->results, findings->best_settings);
    add_published(document, &findings->published, in_full);
}

static void add_brief(struct document *document, const struct findings *findings, bool with_times) {
    word_everyday_jobs(document, findings);
    if (with_times)
        word_time_tables(document, findings->results);
    else
        add_settings_times(document, findings);
    if (!word_winner_grids(document, findings))
        word_winner_list(document, findings, false);
    add_answer(document, findings, false);
}

static void add_all(struct document *document, const struct findings *findings) {
    word_everyday_jobs(document, findings);
    add_answer(document, findings, true);
    word_throughput(document, findings);
    word_winner_list(document, findings, true);
    word_winner_list(document, findings, false);
    add_settings_times(document, findings);
}

void word_findings(struct document *document, const struct findings *findings, bool in_full) {
    add_opening(document, findings);
    if (in_full)
        word_synthetic_rows(document, findings->results);
    if (findings->study.crossovers.count) {
        word_faults(document, findings->results);
        word_answers(document, &findings->study);
        if (in_full)
            word_points(document, &findings->study);
    } else if (in_full) {
        add_all(document, findings);
    } else {
        add_brief(document, findings, false);
    }
    if (in_full)
        word_glossary(document, findings->results);
}

void word_findings_and_times(struct document *document, const struct findings *findings) {
    add_opening(document, findings);
    add_brief(document, findings, true);
}
