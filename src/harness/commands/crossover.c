/* topkp crossover: where one contender overtakes another, for one setting or as a study of many. */
#include "harness/commands/command.h"
#include "harness/commands/faults.h"
#include "harness/measure/progress.h"
#include "harness/model/parse.h"
#include "harness/model/results_file.h"
#include "harness/plan/options.h"
#include "harness/plan/plans.h"
#include "harness/plan/saving.h"
#include "harness/render/views.h"

/* Fewer than six samples cannot give a 95% interval for a median. */
enum { MIN_PROCESSES = 6, USUAL_PROCESSES = 9, MAX_PROCESSES = 64 };

struct settings {
    char *against, *out, *label;
    int processes, points, force;
    struct measuring_options options;
};

static bool parse_settings(struct invocation *invocation, struct settings *settings,
                           struct failure *failure) {
    offer_options(&settings->options, ALL_AXES & ~AXIS_BIT(contender), true);
    reword_option(&settings->options, AXIS_job, "top_k, top_p, chain, request or apply");
    reword_option(&settings->options, AXIS_k, "the range to search, such as 10,2000");
    reword_option(&settings->options, AXIS_p, "the range to search, such as 0.5,0.99");
    const struct poptOption options[] = {
        {"against", 0, POPT_ARG_STRING, &settings->against, 0, "say what this threshold costs",
         "K|P"},
        {"points", 0, POPT_ARG_NONE, &settings->points, 0, "list the measured points", NULL},
        {"processes", 0, POPT_ARG_INT | POPT_ARGFLAG_SHOW_DEFAULT, &settings->processes, 0,
         "fresh processes a point; more narrow the interval", "N"},
        {"out", 0, POPT_ARG_STRING, &settings->out, 0, "save the times here, for topkp report",
         "DIR"},
        {"label", 0, POPT_ARG_STRING, &settings->label, 0, "names them in reports", "TEXT"},
        {"force", 0, POPT_ARG_NONE, &settings->force, 0, "replace the results in DIR", NULL},
        INCLUDE_OPTIONS(settings->options.table,
                        "What to measure (a list on any axis gives a threshold for each value):"),
        POPT_TABLEEND};
    if (!parse_options(invocation, options, failure))
        return false;
    if (!settings->out && (settings->force || settings->label))
        return fail_usage(failure, "--force and --label go with --out DIR, which is missing");
    return (settings->processes >= MIN_PROCESSES && settings->processes <= MAX_PROCESSES) ||
           fail_usage(failure, "--processes must be from %d to %d", MIN_PROCESSES, MAX_PROCESSES);
}

static bool measure(const struct invocation *invocation, const struct settings *settings,
                    struct bench *bench, struct failure *failure) {
    struct grid given;
    struct plan plan;
    struct question question = {invocation->operands.items[0], invocation->operands.items[1], -1};
    if ((settings->against &&
         !parse_number("--against", settings->against, (struct range){0, TKP_MAX_VOCAB}, false,
                       &question.against, failure)) ||
        !open_bench(bench, &given, &settings->options, invocation->argc, invocation->argv,
                    failure) ||
        !plan_crossover(&plan, &given, &question, (size_t)settings->processes, failure))
        return false;
    bench->results->question = question;
    bench->results->label = printable(settings->label ? settings->label : "");
    if (!settings->out)
        return run_search(bench, plan.cells, &plan.search, ALL_PROGRESS, failure);
    add_limit_cells(&plan.cells);
    return open_folder(settings->out, settings->force, "--force", failure) &&
           search_and_save(bench, plan.cells, &plan.search, settings->out, failure);
}

static bool run(struct invocation *invocation, struct failure *failure) {
    struct settings settings = {.processes = USUAL_PROCESSES};
    struct bench bench;
    if (!parse_settings(invocation, &settings, failure) ||
        !measure(invocation, &settings, &bench, failure))
        return false;

    struct study study = study_crossovers(bench.results);
    struct document document = {0};
    if (study.crossovers.count > 0 && invocation->json) {
        print_json(study_to_json(&study));
    } else if (study.crossovers.count > 0) {
        word_study(&document, &study, settings.points);
        print_document(&document, stdout);
        if (settings.out)
            printf("\nWrote %s/" RESULTS_FILE ". To draw it: topkp report %s\n", settings.out,
                   shell_word(settings.out));
    }
    return report_faults(bench.results, true, failure);
}

const struct command crossover_command = {
    .name = "crossover",
    .operands = "KERNEL KERNEL",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Find the k or p at which one kernel, peer or plug-in overtakes another",
    .example = "topkp crossover llama_heap llama_bucket --against 128",
    .run = run,
};
