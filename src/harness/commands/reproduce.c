/* topkp reproduce: llama.cpp's published bucket-sort speed-up, measured on this machine. */
#include "harness/commands/command.h"
#include "harness/commands/faults.h"
#include "harness/measure/progress.h"
#include "harness/plan/options.h"
#include "harness/plan/plans.h"
#include "harness/render/views.h"

static bool run(struct invocation *invocation, struct failure *failure) {
    int quick = 0;
    struct measuring_options measuring;
    offer_options(&measuring, 0, false);
    const struct poptOption options[] = {
        {"quick", 0, POPT_ARG_NONE, &quick, 0, "shorter runs, wider intervals", NULL},
        INCLUDE_OPTIONS(measuring.table, NULL),
        POPT_TABLEEND};
    struct bench bench;
    struct grid given;
    struct plan plan;
    if (!parse_options(invocation, options, failure) ||
        !open_bench(&bench, &given, &measuring, invocation->argc, invocation->argv, failure))
        return false;
    plan_reproduction(&plan, quick);
    if (!run_search(&bench, plan.cells, &plan.search, ALL_PROGRESS, failure))
        return false;
    name_faults(bench.results);
    if (!check_faults(bench.results, true, failure))
        return false;

    struct reproduction reproduction = reproduce(bench.results);
    struct document document = {0};
    if (invocation->json) {
        print_json(reproduction_to_json(&reproduction));
    } else {
        word_reproduction(&document, &reproduction);
        print_document(&document, stdout);
    }
    return true;
}

const struct command reproduce_command = {
    .name = "reproduce",
    .operands = "",
    .summary = "Measure llama.cpp's published 2.9x bucket-sort result on this machine",
    .example = "topkp reproduce --json",
    .run = run,
};
