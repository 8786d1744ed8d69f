/* topkp sweep: measures a grid of cells into DIR/sweep.json. */
#include "harness/measure/sweep.h"
#include "harness/analysis/findings.h"
#include "harness/analysis/naming.h"
#include "harness/cli/command.h"
#include "harness/measure/plan.h"
#include "harness/measure/schedule.h"
#include "harness/report/report.h"
#include "harness/results/times.h"
#include "harness/support/text.h"
#include "harness/workload/label.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct request {
    int quick, full, dry_run, times, resume, force;
    char *out, *label;
    struct axis_options axes;
};

static bool parse_request(struct invocation *invocation, struct request *request,
                          struct failure *failure) {
    axis_options_init(&request->axes, OFFER_ALL);
    const struct poptOption options[] = {
        {"quick", 0, POPT_ARG_NONE, &request->quick, 0, "a coarser grid, in under 30 s", NULL},
        {"full", 0, POPT_ARG_NONE, &request->full, 0, "a finer grid and longer runs", NULL},
        {"out", 0, POPT_ARG_STRING, &request->out, 0, "the folder (default sweeps/DATE-TIME)",
         "DIR"},
        {"label", 0, POPT_ARG_STRING, &request->label, 0, "names this run in reports", "TEXT"},
        {"dry-run", 0, POPT_ARG_NONE, &request->dry_run, 0, "list the cells and their time", NULL},
        {"times", 0, POPT_ARG_NONE, &request->times, 0, "print every time, not the findings", NULL},
        {"resume", 0, POPT_ARG_NONE, &request->resume, 0, "go on with the sweep in DIR", NULL},
        {"force", 0, POPT_ARG_NONE, &request->force, 0, "replace the sweep in DIR", NULL},
        {NULL, 0, POPT_ARG_INCLUDE_TABLE, request->axes.table, 0,
         "Axes (given any, the sweep is one cross product):", NULL},
        POPT_TABLEEND};
    if (!parse_options(invocation, options, failure))
        return false;
    if (request->quick && request->full)
        return fail_usage(failure, "give --quick or --full, not both");
    if (request->resume && request->force)
        return fail_usage(failure, "give --resume or --force, not both");
    if (request->resume && !request->out)
        return fail_usage(failure, "--resume needs --out DIR, the folder of the sweep");
    if (request->out && !*request->out)
        return fail_usage(failure, "--out needs the name of the sweep's folder");
    return true;
}

static void free_request(struct request *request) {
    free(request->out);
    free(request->label);
    axis_options_free(&request->axes);
}

static bool names_a_grid(const struct request *request) {
    for (int option = 0; option < OPTION_COUNT; option++)
        if (option != OPTION_CPU && request->axes.typed[option])
            return true;
    return request->quick || request->full;
}

/* A bare --resume means the options that the sweep was started with. */
static bool recall_request(const struct invocation *invocation, const char *command,
                           struct request *recalled, struct failure *failure) {
    struct invocation earlier = {.command = invocation->command};
    bool ok = poptParseArgvString(command, &earlier.argc, &earlier.argv) == 0 &&
              earlier.argc >= 2 && parse_request(&earlier, recalled, failure);
    poptFreeContext(earlier.parser);
    free((void *)earlier.argv);
    return ok || fail(failure, "cannot read the saved command; give its options again");
}

static bool choose_folder(struct request *request, struct failure *failure) {
    char stamp[32];
    time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime(&now));
    if (!request->out) {
        request->out = format_text("sweeps/%s", stamp);
        for (int copy = 2; request->out && access(request->out, F_OK) == 0; copy++) {
            free(request->out);
            request->out = format_text("sweeps/%s-%d", stamp, copy);
        }
    }
    char *file = request->out ? format_text("%s/" RESULTS_FILE, request->out) : NULL;
    if (!file)
        return fail(failure, "out of memory");
    bool taken = access(file, F_OK) == 0 && !request->resume && !request->force;
    free(file);
    return !taken ||
           fail(failure,
                "%s holds a sweep already; choose another --out, or add --resume or --force",
                request->out);
}

static bool print_plan(const struct grid *grid, double seconds, bool json,
                       struct failure *failure) {
    json_t *cells = json_array();
    size_t pending = 0;
    for (const struct measurement *item = grid->items; item < grid->items + grid->count; item++) {
        if (item->outcome != OUTCOME_PENDING)
            continue;
        pending++;
        char name[CELL_NAME_SIZE];
        cell_name(&item->cell, name);
        if (json)
            append_json(&cells, measurement_to_json(item));
        else
            puts(name);
    }
    if (json)
        return print_json(json_pack("{sf so}", "seconds", seconds, "cells", cells), failure);
    json_decref(cells);
    printf("%zu cells, about %.0f s\n", pending, seconds + 0.5);
    return true;
}

static bool print_outcome(const struct results *results, const struct request *request,
                          bool is_custom, bool json, struct failure *failure) {
    if (json) {
        char out[sizeof results->command];
        copy_label(out, sizeof out, request->out);
        json_t *cells = json_array();
        for (size_t index = 0; index < results->count; index++)
            append_json(&cells, measurement_to_json(&results->items[index]));
        return print_json(json_pack("{ss so so}", "out", out, "findings",
                                    find_findings(results, failure), "cells", cells),
                          failure);
    }
    if (request->times || is_custom) {
        if (!print_times(results->items, results->count, stdout, failure))
            return false;
        putchar('\n');
    }
    if (!request->times && !print_sweep_findings(results, stdout, failure))
        return false;
    printf("%sWrote %s/" RESULTS_FILE "\n", request->times ? "" : "\n", request->out);
    return true;
}

/* `plan` is the request that names the grid: `request` itself, or the one recalled. */
static bool sweep(const struct invocation *invocation, struct request *request,
                  const struct request *plan, const struct results *earlier, struct bench *bench,
                  struct failure *failure) {
    enum depth depth = plan->full ? DEPTH_FULL : plan->quick ? DEPTH_QUICK : DEPTH_DEFAULT;
    struct effort effort = plan_effort(depth);
    struct grid grid = {0};
    struct results results;
    bool ok = plan_sweep(&grid, bench, depth, failure) &&
              describe_run(&results, bench, invocation->argc, invocation->argv, failure) &&
              (!request->resume || sweep_resume(earlier, &results, &grid, failure));
    if (plan != request)
        memcpy(results.command, earlier->command, sizeof results.command);
    copy_label(results.label, sizeof results.label,
               request->label ? request->label : earlier->label);
    if (ok && request->dry_run)
        ok = print_plan(&grid, schedule_seconds(&grid, &bench->machine, effort), invocation->json,
                        failure);
    else if (ok)
        ok = choose_folder(request, failure) &&
             sweep_run(bench, effort, &grid, &results, request->out, failure) &&
             print_outcome(&results, request, plan_is_custom(&bench->axes), invocation->json,
                           failure) &&
             report_wrong_answers(grid.items, grid.count, failure);
    grid_free(&grid);
    return ok;
}

static bool run(struct invocation *invocation, struct failure *failure) {
    struct request request = {0};
    struct request recalled = {0};
    struct request *plan = &request;
    struct results earlier = {0};
    bool ok = parse_request(invocation, &request, failure) &&
              (!request.resume || results_read(request.out, &earlier, failure));
    if (ok && request.resume && !names_a_grid(&request)) {
        plan = &recalled;
        ok = recall_request(invocation, earlier.command, &recalled, failure);
    }
    struct axis_options options = plan->axes;
    if (request.axes.typed[OPTION_CPU])
        options.typed[OPTION_CPU] = request.axes.typed[OPTION_CPU];
    struct bench *bench = ok ? bench_open(invocation->argv[0], &options, failure) : NULL;
    ok = bench && sweep(invocation, &request, plan, &earlier, bench, failure);
    bench_close(bench);
    results_free(&earlier);
    free_request(&recalled);
    free_request(&request);
    return ok;
}

const struct command sweep_command = {
    .name = "sweep",
    .operands = "",
    .summary = "Measure which kernel wins where on this machine",
    .example = "topkp sweep --vocab 128256 --k 1,40,100..8000 --dist model,gpt2 --out my-sweep",
    .run = run,
};
