#include "harness/cli/command.h"
#include "harness/process/worker.h"
#include "harness/report/wording.h"
#include "harness/tuning/duel.h"

#include <math.h>
#include <stdlib.h>

struct settings {
    char *against;
    int processes, points, worker;
};

static bool read_against(const char *text, double *against, struct failure *failure) {
    static const struct number_rule rule = {"--against", 0, TKP_MAX_VOCAB, false};
    struct number_list list = {0};
    if (text && !number_list_parse(&list, text, &rule, failure))
        return false;
    *against = text ? list.values[0] : NAN;
    return list.count <= 1 || fail_usage(failure, "--against takes one value");
}

static bool answer(const struct invocation *invocation, const struct settings *settings,
                   struct bench *bench, struct failure *failure) {
    struct duel_request request = {.argc = invocation->argc,
                                   .argv = invocation->argv,
                                   .names = {invocation->operands[0], invocation->operands[1]},
                                   .processes = (size_t)settings->processes};
    if (settings->processes < MIN_PROCESSES || settings->processes > MAX_PROCESSES)
        return fail_usage(failure, "--processes must be from %d to %d", MIN_PROCESSES,
                          MAX_PROCESSES);
    json_t *result = read_against(settings->against, &request.against, failure)
                         ? fight_duels(bench, &request, failure)
                         : NULL;
    if (!result || invocation->json)
        return result && print_json(result, failure);
    struct document document = document_start();
    word_duels(&document, result, settings->points);
    json_decref(result);
    return print_document(&document, stdout, failure);
}

static bool run(struct invocation *invocation, struct failure *failure) {
    struct settings settings = {.processes = USUAL_PROCESSES};
    struct axis_options axes;
    axis_options_init(&axes, OFFER_ALL &
                                 ~(OFFER(OPTION_KERNEL) | OFFER(OPTION_MIN_P) | OFFER(OPTION_HALF) |
                                   OFFER(OPTION_BATCH) | OFFER(OPTION_THREADS)));
    axis_options_reword(&axes, OPTION_JOB, "top_k, top_p, chain or apply");
    axis_options_reword(&axes, OPTION_ISA, "an instruction set from 'topkp list'");
    axis_options_reword(&axes, OPTION_K, "the range to search, such as 10,2000");
    axis_options_reword(&axes, OPTION_P, "the range to search, such as 0.5,0.99");
    axis_options_reword(&axes, OPTION_DTYPE, "float32, float16 or bfloat16");
    const struct poptOption options[] = {
        {"against", 0, POPT_ARG_STRING, &settings.against, 0, "say what this threshold costs",
         "K|P"},
        {"points", 0, POPT_ARG_NONE, &settings.points, 0, "list the measured points", NULL},
        {"processes", 0, POPT_ARG_INT | POPT_ARGFLAG_SHOW_DEFAULT, &settings.processes, 0,
         "fresh processes a point; more narrow the interval", "N"},
        {WORKER_OPTION, 0, POPT_ARG_NONE | POPT_ARGFLAG_DOC_HIDDEN, &settings.worker, 0, NULL,
         NULL},
        {NULL, 0, POPT_ARG_INCLUDE_TABLE, axes.table, 0, "What to measure:", NULL},
        POPT_TABLEEND};
    struct bench *bench = parse_options(invocation, options, failure)
                              ? bench_open(invocation->argv[0], &axes, failure)
                              : NULL;
    bool ok = bench && (settings.worker ? serve_as_worker(bench, failure)
                                        : answer(invocation, &settings, bench, failure));
    bench_close(bench);
    axis_options_free(&axes);
    free(settings.against);
    return ok;
}

const struct command crossover_command = {
    .name = "crossover",
    .operands = "KERNEL KERNEL",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Find the k or p at which one kernel or peer overtakes another",
    .example = "topkp crossover llama_heap llama_bucket --against 128",
    .run = run,
};
