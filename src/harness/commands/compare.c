/* topkp compare: two saved sweeps, or two builds of libtopkp timed side by side. */
#include "harness/commands/command.h"
#include "harness/measure/contender.h"
#include "harness/measure/progress.h"
#include "harness/model/results_file.h"
#include "harness/plan/options.h"
#include "harness/plan/plans.h"
#include "harness/render/views.h"

struct arguments {
    int all, markdown, fail_on_regression;
    double tolerance; /* in percent */
    char **repeats[2];
    struct measuring_options measuring;
};

static bool parse_arguments(struct invocation *invocation, struct arguments *arguments,
                            struct failure *failure) {
    offer_options(&arguments->measuring, ALL_AXES, false);
    const struct poptOption options[] = {
        {"fail-on-regression", 0, POPT_ARG_NONE, &arguments->fail_on_regression, 0,
         "exit with status 1 unless the second is known to be right and no slower", NULL},
        {"tolerance", 0, POPT_ARG_DOUBLE | POPT_ARGFLAG_SHOW_DEFAULT, &arguments->tolerance, 0,
         "a slow-down up to this is no regression", "PERCENT"},
        {"before", 0, POPT_ARG_ARGV, &arguments->repeats[0], 0, "a further run of the first sweep",
         "DIR"},
        {"after", 0, POPT_ARG_ARGV, &arguments->repeats[1], 0, "a further run of the second",
         "DIR"},
        {"all", 0, POPT_ARG_NONE, &arguments->all, 0, "list every cell", NULL},
        {"markdown", 0, POPT_ARG_NONE, &arguments->markdown, 0, "print Markdown", NULL},
        INCLUDE_OPTIONS(arguments->measuring.table, "What to time, for two libraries:"),
        POPT_TABLEEND};
    if (!parse_options(invocation, options, failure))
        return false;
    if (arguments->markdown && invocation->json)
        return fail_usage(failure, "give --markdown or --json, not both");
    return arguments->tolerance >= 100 * TIE_MARGIN ||
           fail_usage(failure, "--tolerance is a percentage of at least %g: less is a tie",
                      100 * TIE_MARGIN);
}

static struct results *read_side(const char *path, char *const *repeats, struct failure *failure) {
    struct results *runs = results_read_named(path, failure);
    for (size_t i = 0; runs && repeats && repeats[i]; i++) {
        const struct results *another = results_read_named(repeats[i], failure);
        if (!another || !add_run(runs, another, failure))
            return NULL;
    }
    return runs;
}

static bool read_sweeps(const char *const paths[2], const struct arguments *arguments,
                        struct comparison *comparison, struct failure *failure) {
    const struct results *before = read_side(paths[0], arguments->repeats[0], failure);
    const struct results *after =
        before ? read_side(paths[1], arguments->repeats[1], failure) : NULL;
    if (!after)
        return false;
    *comparison = compare_sweeps(before, after, arguments->tolerance / 100);
    if (comparison->cells.count > 0)
        return true;
    return comparison->changed_rows.count > 0
               ? fail(failure, "the rows of %s differ between the two sweeps",
                      join_text(", ", comparison->changed_rows))
               : fail(failure,
                      "the two sweeps have no cell in common; run both with the same options");
}

static bool time_libraries(const struct invocation *invocation, const struct arguments *arguments,
                           struct comparison *comparison, struct failure *failure) {
    struct library_pair pair = {invocation->operands.items[0], invocation->operands.items[1],
                                arguments->tolerance / 100};
    if (same_text(pair.before, pair.after)) /* each side needs cells of its own */
        pair.after = format_text("%s%s", *pair.after == '/' ? "/." : "./", pair.after);
    struct bench bench;
    struct grid given;
    struct plan plan;
    if (!open_bench(&bench, &given, &arguments->measuring, invocation->argc, invocation->argv,
                    failure))
        return false;
    for (size_t side = 0; side < 2; side++) {
        struct description description;
        if (!admit_library(side ? pair.after : pair.before, &description, failure))
            return false;
        APPEND(bench.results->contenders, description);
    }
    if (!plan_library_comparison(&plan, &given, &pair, failure) ||
        !run_search(&bench, plan.cells, &plan.search, ALL_PROGRESS, failure))
        return false;
    bench.results->complete = true;
    *comparison = compare_libraries(bench.results, pair.before, pair.after, pair.tolerance);
    return true;
}

/* It does not pass what it could not see. */
static bool pass_gate(const struct comparison *comparison, struct failure *failure) {
    if (comparison->regressions > 0)
        return fail(failure, "regressions: %zu", comparison->regressions);
    if (!comparison->after->complete || !comparison->before->complete)
        return fail(failure, "the %s sweep was cut short, so it may hide a regression",
                    comparison->after->complete ? "first" : "second");
    if (comparison->missing > 0)
        return fail(failure,
                    "%zu of the first's cells are not in the second, and may hide a regression",
                    comparison->missing);
    if (comparison->unpaired > comparison->cells.count && !comparison->is_interleaved)
        return fail(failure, "only %zu cells are in both sweeps, and %zu in one alone",
                    comparison->cells.count, comparison->unpaired);
    return comparison->unseen == 0 ||
           fail(failure, "too noisy to rule out a regression, in %zu places; %s",
                comparison->unseen,
                comparison->is_interleaved
                    ? "try again, or on a quieter machine"
                    : "add runs with --before and --after, or give compare the two libraries");
}

static bool is_library(const char *path) {
    return g_regex_match_simple("\\.(so(\\.\\d+)*|dylib)$", printable(path), 0, 0) &&
           !g_file_test(path, G_FILE_TEST_IS_DIR);
}

static bool check_operands(const char *const paths[2], const struct arguments *arguments,
                           struct failure *failure) {
    if (is_library(paths[0]) != is_library(paths[1]))
        return fail_usage(failure, "give two sweeps or two libraries, not one of each");
    if (is_library(paths[0]))
        return (!arguments->repeats[0] && !arguments->repeats[1]) ||
               fail_usage(failure, "--before and --after are for saved sweeps");
    return (!names_cells(&arguments->measuring) && !arguments->measuring.cpu) ||
           fail_usage(failure, "saved sweeps are compared whole; the options that say what to time "
                               "are for two libraries");
}

static bool run(struct invocation *invocation, struct failure *failure) {
    struct arguments arguments = {.tolerance = 100 * TIE_MARGIN};
    struct comparison comparison;
    if (!parse_arguments(invocation, &arguments, failure))
        return false;
    const char *const *paths = invocation->operands.items;
    if (!check_operands(paths, &arguments, failure) ||
        !(is_library(paths[0]) ? time_libraries(invocation, &arguments, &comparison, failure)
                               : read_sweeps(paths, &arguments, &comparison, failure)))
        return false;

    struct document document = {0};
    if (invocation->json) {
        print_json(comparison_to_json(&comparison));
    } else {
        word_comparison(&document, &comparison, arguments.all);
        (arguments.markdown ? print_markdown : print_document)(&document, stdout);
    }
    return !arguments.fail_on_regression || pass_gate(&comparison, failure);
}

const struct command compare_command = {
    .name = "compare",
    .operands = "BEFORE AFTER",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Set two sweeps, or two builds of libtopkp, side by side",
    .example = "topkp compare old/libtopkp.so new/libtopkp.so --fail-on-regression",
    .run = run,
};
