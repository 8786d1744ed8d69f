/* topkp sweep: measures a grid of cells into DIR/sweep.json. */
#include "harness/commands/command.h"
#include "harness/commands/faults.h"
#include "harness/model/results_file.h"
#include "harness/plan/options.h"
#include "harness/plan/plans.h"
#include "harness/plan/saving.h"
#include "harness/render/views.h"

struct arguments {
    int quick, full, dry_run, times, resume, force;
    const char *out, *label;
    struct measuring_options measuring;
};

static bool parse_arguments(struct invocation *invocation, struct arguments *arguments,
                            struct failure *failure) {
    offer_options(&arguments->measuring, ALL_AXES, true);
    const struct poptOption options[] = {
        {"quick", 0, POPT_ARG_NONE, &arguments->quick, 0, "a coarser grid, in about 30 s", NULL},
        {"full", 0, POPT_ARG_NONE, &arguments->full, 0, "a finer grid and longer runs", NULL},
        {"out", 0, POPT_ARG_STRING, &arguments->out, 0, "the folder (default sweeps/DATE-TIME)",
         "DIR"},
        {"label", 0, POPT_ARG_STRING, &arguments->label, 0, "names this run in reports", "TEXT"},
        {"dry-run", 0, POPT_ARG_NONE, &arguments->dry_run, 0, "list the cells and their time",
         NULL},
        {"times", 0, POPT_ARG_NONE, &arguments->times, 0, "print every time, not the findings",
         NULL},
        {"resume", 0, POPT_ARG_NONE, &arguments->resume, 0, "go on with the sweep in DIR", NULL},
        {"force", 0, POPT_ARG_NONE, &arguments->force, 0, "replace the sweep in DIR", NULL},
        INCLUDE_OPTIONS(arguments->measuring.table,
                        "Axes (given any, the sweep is one cross product):"),
        POPT_TABLEEND};
    if (!parse_options(invocation, options, failure))
        return false;
    if (arguments->quick && arguments->full)
        return fail_usage(failure, "give --quick or --full, not both");
    if (arguments->resume && arguments->force)
        return fail_usage(failure, "give --resume or --force, not both");
    if (arguments->times && arguments->dry_run)
        return fail_usage(failure, "--dry-run measures nothing, so there are no --times");
    return !arguments->resume || arguments->out ||
           fail_usage(failure, "--resume needs --out DIR, the folder of the sweep");
}

/* A bare --resume means the options that the sweep was started with. But code is loaded only when
 * the user's own command line names it. */
static bool recall_arguments(const struct invocation *invocation, const struct results *earlier,
                             struct arguments *arguments, struct failure *failure) {
    struct invocation saved = {.command = invocation->command};
    struct arguments *recalled = NEW(struct arguments, 1);
    g_auto(GStrv) words = NULL; /* popt copies what it takes from them */
    g_shell_parse_argv(earlier->command, &saved.argc, &words, NULL);
    saved.argv = (const char **)words;
    if (saved.argc < 2 || !parse_arguments(&saved, recalled, failure))
        return fail(failure, "cannot read the saved command; give its options again");
    if (recalled->measuring.plugins && !arguments->measuring.plugins)
        return fail(failure, "that sweep had plug-ins; name them again, as in --plugin %s",
                    shell_word(recalled->measuring.plugins[0]));
    recalled->measuring.plugins = arguments->measuring.plugins;
    recalled->measuring.cpu =
        arguments->measuring.cpu ? arguments->measuring.cpu : recalled->measuring.cpu;
    arguments->measuring = recalled->measuring;
    arguments->quick = recalled->quick;
    arguments->full = recalled->full;
    return true;
}

/* Opens the bench on new results, or on those of the sweep that is resumed. */
static bool set_up(const struct invocation *invocation, struct arguments *arguments,
                   struct bench *bench, struct grid *given, struct failure *failure) {
    struct results *earlier = NULL;
    bool recalls = !names_cells(&arguments->measuring) && !arguments->quick && !arguments->full;
    if (arguments->resume) {
        if (g_file_test(arguments->out, G_FILE_TEST_IS_DIR) && !arguments->dry_run &&
            !open_folder(arguments->out, true, "", failure))
            return false;
        earlier = results_read(arguments->out, failure);
        if (earlier && *earlier->question.first)
            return fail(failure, "%s holds a crossover, which cannot be resumed", arguments->out);
        if (!earlier || (recalls && !recall_arguments(invocation, earlier, arguments, failure)))
            return false;
    }
    if (!open_bench(bench, given, &arguments->measuring, invocation->argc, invocation->argv,
                    failure))
        return false;
    if (earlier && !recalls)
        earlier->command = bench->results->command;
    if (earlier && !resume_results(bench, earlier, failure))
        return false;
    if (arguments->label)
        bench->results->label = printable(arguments->label);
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

static void print_outcome(const struct results *results, const struct arguments *arguments,
                          bool is_custom, bool json) {
    struct findings findings = find_findings(results);
    if (json) {
        print_json(json_pack("{ss so so}", "out", printable(arguments->out), "findings",
                             findings_to_json(&findings), "cells",
                             measurements_to_json(results->measurements)));
        name_faults(results);
        return;
    }
    struct document document = {0};
    if (arguments->times)
        word_times(&document, results);
    else if (is_custom)
        word_findings_and_times(&document, &findings);
    else
        word_findings(&document, &findings, false);
    print_document(&document, stdout);
    printf("\nWrote %s\n", path_text(results_file_in(arguments->out)));
}

static bool run(struct invocation *invocation, struct failure *failure) {
    struct arguments arguments = {0};
    struct bench bench = {0};
    struct grid given;
    struct plan plan;
    if (!parse_arguments(invocation, &arguments, failure) ||
        !set_up(invocation, &arguments, &bench, &given, failure))
        return false;
    enum depth depth = arguments.full ? DEPTH_FULL : arguments.quick ? DEPTH_QUICK : DEPTH_DEFAULT;
    if (!plan_sweep(&plan, &given, &bench.results->machine, depth, failure))
        return false;
    if (arguments.dry_run) {
        print_plan(&plan, bench.results, invocation->json);
        return true;
    }
    arguments.out = arguments.out ? arguments.out : make_dated_folder(failure);
    if (!arguments.out ||
        (!arguments.resume &&
         !open_folder(arguments.out, arguments.force, "--resume or --force", failure)) ||
        !search_and_save(&bench, plan.cells, &plan.search, arguments.out, failure))
        return false;
    print_outcome(bench.results, &arguments, is_custom_sweep(&given), invocation->json);
    return check_faults(bench.results, false, failure);
}

const struct command sweep_command = {
    .name = "sweep",
    .operands = "",
    .summary = "Measure which kernel wins where on this machine",
    .example = "topkp sweep --vocab 128256 --k 1,40,100..8000 --dist model,gpt2 --out my-sweep",
    .run = run,
};
