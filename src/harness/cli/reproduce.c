/* topkp reproduce: llama.cpp's published bucket-sort speed-up, measured on this machine. */
#include "harness/cli/command.h"
#include "harness/measure/reproduction.h"

static const struct effort quick_effort = {7, 0.01, false};
static const struct effort usual_effort = {15, 0.08, true};

static bool print_findings(json_t *findings, bool json, struct failure *failure) {
    if (json)
        return print_json(findings, failure);
    bool ok = print_reproduction(findings, stdout, failure);
    json_decref(findings);
    return ok;
}

static bool run(struct invocation *invocation, struct failure *failure) {
    int quick = 0;
    struct axis_options axes;
    axis_options_init(&axes, OFFER(OPTION_LOGITS) | OFFER(OPTION_TENSOR) | OFFER(OPTION_SEED) |
                                 OFFER(OPTION_CPU));
    const struct poptOption options[] = {
        {"quick", 0, POPT_ARG_NONE, &quick, 0, "shorter runs, wider intervals", NULL},
        {NULL, 0, POPT_ARG_INCLUDE_TABLE, axes.table, 0, NULL, NULL},
        POPT_TABLEEND};
    struct bench *bench = parse_options(invocation, options, failure)
                              ? bench_open(invocation->argv[0], &axes, failure)
                              : NULL;
    json_t *findings =
        bench ? reproduce(bench, quick ? quick_effort : usual_effort, failure) : NULL;
    bool ok = findings && print_findings(findings, invocation->json, failure);
    bench_close(bench);
    axis_options_free(&axes);
    return ok;
}

const struct command reproduce_command = {
    .name = "reproduce",
    .operands = "",
    .summary = "Measure llama.cpp's published 2.9x bucket-sort result on this machine",
    .example = "topkp reproduce --json",
    .run = run,
};
