/* topkp peers: topkp beside llama.cpp, Highway, the C++ library and plug-ins. */
#include "harness/commands/command.h"
#include "harness/commands/faults.h"
#include "harness/measure/contender.h"
#include "harness/measure/progress.h"
#include "harness/plan/options.h"
#include "harness/plan/plans.h"
#include "harness/render/views.h"

static struct names lacking_libraries(void) {
    struct names lacking = {0};
    struct contenders contenders = known_contenders();
    FOR_EACH (contender, contenders)
        if ((*contender)->lacks)
            add_name(&lacking, (*contender)->lacks);
    return lacking;
}

static bool run(struct invocation *invocation, struct failure *failure) {
    int quick = 0;
    int each_peer = 0;
    struct measuring_options measuring;
    offer_options(&measuring, ALL_AXES, true);
    const struct poptOption options[] = {
        {"quick", 0, POPT_ARG_NONE, &quick, 0, "shorter runs", NULL},
        {"each-peer", 0, POPT_ARG_NONE, &each_peer, 0, "also list every peer's time", NULL},
        INCLUDE_OPTIONS(measuring.table,
                        "Axes (each replaces the headline's value; --kernel stands in for auto):"),
        POPT_TABLEEND};
    struct bench bench;
    struct grid given;
    struct cells ours;
    struct plan plan;
    if (!parse_options(invocation, options, failure) ||
        !open_bench(&bench, &given, &measuring, invocation->argc, invocation->argv, failure) ||
        !headline_cells(&ours, &given, failure))
        return false;
    plan_peers(&plan, &ours, quick);
    if (!run_search(&bench, plan.cells, &plan.search, ALL_PROGRESS, failure))
        return false;

    struct peer_table table = compare_with_peers(bench.results, ours);
    struct document document = {0};
    if (invocation->json) {
        print_json(peers_to_json(&table));
        name_faults(bench.results);
    } else {
        word_peers(&document, &table, lacking_libraries(), each_peer);
        print_document(&document, stdout);
    }
    return check_faults(bench.results, false, failure);
}

const struct command peers_command = {
    .name = "peers",
    .operands = "",
    .summary = "Time topkp beside llama.cpp, Highway and the C++ library",
    .example = "topkp peers --vocab 32000,262144 --job top_k,top_p",
    .run = run,
};
