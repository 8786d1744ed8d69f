/* topkp peers: topkp beside llama.cpp, Highway and the C++ library, with its targets. */
#include "harness/cli/command.h"
#include "harness/measure/schedule.h"
#include "harness/peers/race.h"

#include <stdlib.h>

static const struct effort quick_effort = {5, 0.015, false};
static const struct effort usual_effort = {11, 0.1, false};

static bool run(struct invocation *invocation, struct failure *failure) {
    int quick = 0;
    int each_peer = 0;
    struct axis_options axes;
    axis_options_init(&axes, OFFER_ALL);
    const struct poptOption options[] = {
        {"quick", 0, POPT_ARG_NONE, &quick, 0, "shorter runs", NULL},
        {"each-peer", 0, POPT_ARG_NONE, &each_peer, 0, "also list every peer's time", NULL},
        {NULL, 0, POPT_ARG_INCLUDE_TABLE, axes.table, 0,
         "Axes (each replaces the headline's value; --kernel stands in for auto):", NULL},
        POPT_TABLEEND};
    struct bench *bench = parse_options(invocation, options, failure)
                              ? bench_open(invocation->argv[0], &axes, failure)
                              : NULL;
    struct races races = {0};
    bool ok = bench && races_run(bench, quick ? quick_effort : usual_effort, &races, failure) &&
              (invocation->json ? print_json(races_to_json(&races, &bench->machine), failure)
                                : print_races(&races, &bench->machine, each_peer, stdout, failure));
    for (size_t index = 0; ok && index < races.count; index++)
        ok = report_wrong_answers(races.lines[index].racers, races.lines[index].count, failure);
    free(races.lines);
    bench_close(bench);
    axis_options_free(&axes);
    return ok;
}

const struct command peers_command = {
    .name = "peers",
    .operands = "",
    .summary = "Time topkp beside llama.cpp, Highway and the C++ library",
    .example = "topkp peers --vocab 32000,262144 --job top_k,top_p",
    .run = run,
};
