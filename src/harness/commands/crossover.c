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

struct arguments {
    char *against, *out, *label;
    int processes, points, force;
    struct measuring_options measuring;
};

static bool parse_arguments(struct invocation *invocation, struct arguments *arguments,
                            struct failure *failure) {
    offer_options(&arguments->measuring, ALL_AXES & ~AXIS_BIT(contender), true);
    reword_option(&arguments->measuring, AXIS_job, "top_k, top_p, chain, request or apply");
    reword_option(&arguments->measuring, AXIS_k, "the range to search, such as 10,2000");
    reword_option(&arguments->measuring, AXIS_p, "the range to search, such as 0.5,0.99");
    const struct poptOption options[] = {
        {"against", 0, POPT_ARG_STRING, &arguments->against, 0, "say what this threshold costs",
         "K|P"},
        {"points", 0, POPT_ARG_NONE, &arguments->points, 0, "list the measured points", NULL},
        {"processes", 0, POPT_ARG_INT | POPT_ARGFLAG_SHOW_DEFAULT, &arguments->processes, 0,
         "fresh processes a point; more narrow the interval", "N"},
        {"out", 0, POPT_ARG_STRING, &arguments->out, 0, "save the times here, for topkp report",
         "DIR"},
        {"label", 0, POPT_ARG_STRING, &arguments->label, 0, "names them in reports", "TEXT"},
        {"force", 0, POPT_ARG_NONE, &arguments->force, 0, "replace the results in DIR", NULL},
        INCLUDE_OPTIONS(arguments->measuring.table,
                        "What to measure (a list on any axis gives a threshold for each value):"),
        POPT_TABLEEND};
    if (!parse_options(invocation, options, failure))
        return false;
    if (!arguments->out && (arguments->force || arguments->label))
        return fail_usage(failure, "--force and --label go with --out DIR, which is missing");
    return (arguments->processes >= MIN_PROCESSES && arguments->processes <= MAX_PROCESSES) ||
           fail_usage(failure, "--processes must be from %d to %d", MIN_PROCESSES, MAX_PROCESSES);
}

static bool measure(const struct invocation *invocation, const struct arguments *arguments,
                    struct bench *bench, struct failure *failure) {
    struct grid given;
    struct plan plan;
    struct question question = {invocation->operands.items[0], invocation->operands.items[1], -1};
    if ((arguments->against &&
         !parse_number("--against", arguments->against, (struct range){0, TKP_MAX_VOCAB}, false,
                       &question.against, failure)) ||
        !open_bench(bench, &given, &arguments->measuring, invocation->argc, invocation->argv,
                    failure) ||
        !plan_crossover(&plan, &given, &question, (size_t)arguments->processes, failure))
        return false;
    bench->results->question = question;
    bench->results->label = printable(arguments->label ? arguments->label : "");
    if (!arguments->out)
        return run_search(bench, plan.cells, &plan.search, ALL_PROGRESS, failure);
    add_limit_cells(&plan.cells);
    return open_folder(arguments->out, arguments->force, "--force", failure) &&
           search_and_save(bench, plan.cells, &plan.search, arguments->out, failure);
}

static bool run(struct invocation *invocation, struct failure *failure) {
    struct arguments arguments = {.processes = USUAL_PROCESSES};
    struct bench bench;
    if (!parse_arguments(invocation, &arguments, failure) ||
        !measure(invocation, &arguments, &bench, failure))
        return false;

    /* Advice on the values that were right might be to use the wrong contender. */
    name_faults(bench.results);
    if (!check_faults(bench.results, true, failure))
        return false;
    struct study study = study_crossovers(bench.results);
    struct document document = {0};
    if (invocation->json) {
        print_json(study_to_json(&study));
    } else {
        word_study(&document, &study, arguments.points);
        print_document(&document, stdout);
        if (arguments.out)
            printf("\nWrote %s. To draw it: topkp report %s\n",
                   path_text(results_file_in(arguments.out)), path_text(arguments.out));
    }
    return true;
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
