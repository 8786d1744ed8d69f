/* topkp sweep: measures a grid of cells into DIR/sweep.json. */
#include "harness/commands/command.h"
#include "harness/commands/faults.h"
#include "harness/model/results_file.h"
#include "harness/plan/options.h"
#include "harness/plan/plans.h"
#include "harness/plan/saving.h"
#include "harness/render/views.h"

struct settings {
    int quick, full, dry_run, times, resume, force;
    const char *out, *label;
    struct measuring_options options;
};

static bool parse_settings(struct invocation *invocation, struct settings *settings,
                           struct failure *failure) {
    offer_options(&settings->options, ALL_AXES, true);
    const struct poptOption options[] = {
        {"quick", 0, POPT_ARG_NONE, &settings->quick, 0, "a coarser grid, in about 30 s", NULL},
        {"full", 0, POPT_ARG_NONE, &settings->full, 0, "a finer grid and longer runs", NULL},
        {"out", 0, POPT_ARG_STRING, &settings->out, 0, "the folder (default sweeps/DATE-TIME)",
         "DIR"},
        {"label", 0, POPT_ARG_STRING, &settings->label, 0, "names this run in reports", "TEXT"},
        {"dry-run", 0, POPT_ARG_NONE, &settings->dry_run, 0, "list the cells and their time", NULL},
        {"times", 0, POPT_ARG_NONE, &settings->times, 0, "print every time, not the findings",
         NULL},
        {"resume", 0, POPT_ARG_NONE, &settings->resume, 0, "go on with the sweep in DIR", NULL},
        {"force", 0, POPT_ARG_NONE, &settings->force, 0, "replace the sweep in DIR", NULL},
        INCLUDE_OPTIONS(settings->options.table,
                        "Axes (given any, the sweep is one cross product):"),
        POPT_TABLEEND};
    if (!parse_options(invocation, options, failure))
        return false;
    if (settings->quick && settings->full)
        return fail_usage(failure, "give --quick or --full, not both");
    if (settings->resume && settings->force)
        return fail_usage(failure, "give --resume or --force, not both");
    if (settings->times && settings->dry_run)
        return fail_usage(failure, "--dry-run measures nothing, so there are no --times");
    return !settings->resume || settings->out ||
           fail_usage(failure, "--resume needs --out DIR, the folder of the sweep");
}

/* A bare --resume means the options that the sweep was started with. But code is loaded only when
 * the user's own command line names it. */
static bool recall_settings(const struct invocation *invocation, const struct results *earlier,
                            struct settings *settings, struct failure *failure) {
    struct invocation saved = {.command = invocation->command};
    struct settings *recalled = NEW(struct settings, 1);
    if (!g_shell_parse_argv(earlier->command, &saved.argc, (char ***)&saved.argv, NULL) ||
        saved.argc < 2 || !parse_settings(&saved, recalled, failure))
        return fail(failure, "cannot read the saved command; give its options again");
    if (recalled->options.plugins && !settings->options.plugins)
        return fail(failure, "that sweep had plug-ins; name them again, as in --plugin %s",
                    shell_word(recalled->options.plugins[0]));
    recalled->options.plugins = settings->options.plugins;
    recalled->options.cpu = settings->options.cpu ? settings->options.cpu : recalled->options.cpu;
    settings->options = recalled->options;
    settings->quick = recalled->quick;
    settings->full = recalled->full;
    return true;
}

/* Opens the bench on new results, or on those of the sweep that is resumed. */
static bool set_up(const struct invocation *invocation, struct settings *settings,
                   struct bench *bench, struct grid *given, struct failure *failure) {
    struct results *earlier = NULL;
    bool recalls = !names_cells(&settings->options) && !settings->quick && !settings->full;
    if (settings->resume) {
        if (g_file_test(settings->out, G_FILE_TEST_IS_DIR) && !settings->dry_run &&
            !open_folder(settings->out, true, "", failure))
            return false;
        earlier = results_read(settings->out, failure);
        if (earlier && *earlier->question.first)
            return fail(failure, "%s holds a crossover, which cannot be resumed", settings->out);
        if (!earlier || (recalls && !recall_settings(invocation, earlier, settings, failure)))
            return false;
    }
    if (!open_bench(bench, given, &settings->options, invocation->argc, invocation->argv, failure))
        return false;
    if (earlier && !recalls)
        earlier->command = bench->results->command;
    if (earlier && !resume_results(bench, earlier, failure))
        return false;
    if (settings->label)
        bench->results->label = printable(settings->label);
    return true;
}

static void print_plan(const struct plan *plan, struct results *results, bool json) {
    struct measurements pending = {0};
    struct cells cells = {0};
    FOR_EACH (cell, plan->cells)
        enter_cell(results, cell);
    FOR_EACH (each, results->measurements) {
        if (is_pending(*each)) {
            APPEND(pending, *each);
            APPEND(cells, (*each)->cell);
        }
    }
    double seconds = expected_seconds(results, cells, plan->search.effort);
    if (json) {
        print_json(
            json_pack("{sf so}", "seconds", seconds, "cells", measurements_to_json(pending)));
        return;
    }
    FOR_EACH (cell, cells)
        puts(cell_name(cell));
    printf("%zu cells, about %.0f s\n", cells.count, seconds + 0.5);
}

static void print_outcome(const struct results *results, const struct settings *settings,
                          bool is_custom, bool json) {
    struct findings findings = find_findings(results);
    if (json) {
        print_json(json_pack("{ss so so}", "out", printable(settings->out), "findings",
                             findings_to_json(&findings), "cells",
                             measurements_to_json(results->measurements)));
        return;
    }
    struct document document = {0};
    if (settings->times)
        word_times(&document, results);
    else if (is_custom)
        word_findings_and_times(&document, &findings);
    else
        word_findings(&document, &findings, false);
    print_document(&document, stdout);
    printf("\nWrote %s/" RESULTS_FILE "\n", settings->out);
}

static bool run(struct invocation *invocation, struct failure *failure) {
    struct settings settings = {0};
    struct bench bench;
    struct grid given;
    struct plan plan;
    if (!parse_settings(invocation, &settings, failure) ||
        !set_up(invocation, &settings, &bench, &given, failure))
        return false;
    enum depth depth = settings.full ? DEPTH_FULL : settings.quick ? DEPTH_QUICK : DEPTH_DEFAULT;
    if (!plan_sweep(&plan, &given, &bench.results->machine, depth, failure))
        return false;
    if (settings.dry_run) {
        print_plan(&plan, bench.results, invocation->json);
        return true;
    }
    settings.out = settings.out ? settings.out : make_dated_folder(failure);
    if (!settings.out ||
        (!settings.resume &&
         !open_folder(settings.out, settings.force, "--resume or --force", failure)) ||
        !search_and_save(&bench, plan.cells, &plan.search, settings.out, failure))
        return false;
    print_outcome(bench.results, &settings, is_custom_sweep(&given), invocation->json);
    return report_faults(bench.results, false, failure);
}

const struct command sweep_command = {
    .name = "sweep",
    .operands = "",
    .summary = "Measure which kernel wins where on this machine",
    .example = "topkp sweep --vocab 128256 --k 1,40,100..8000 --dist model,gpt2 --out my-sweep",
    .run = run,
};
