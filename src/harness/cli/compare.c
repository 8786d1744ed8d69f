#include "harness/analysis/comparison.h"
#include "harness/analysis/statistics.h"
#include "harness/cli/command.h"
#include "harness/report/report.h"
#include "harness/report/wording.h"

#include <stdlib.h>

struct settings {
    int all, markdown, fail_on_regression;
    double tolerance; /* in percent */
    char **repeats[2];
};

static bool read_side(const char *path, char *const *repeats, struct results *runs,
                      struct failure *failure) {
    bool ok = read_named_results(path, runs, failure);
    for (size_t i = 0; ok && repeats && repeats[i]; i++) {
        struct results another = {0};
        ok = read_named_results(repeats[i], &another, failure) &&
             add_run(runs, i == 0, &another, failure);
        results_free(&another);
    }
    return ok;
}

static json_t *compare(const char *const paths[2], const struct settings *settings,
                       struct failure *failure) {
    struct results before = {0};
    struct results after = {0};
    json_t *result = NULL;
    if (!(settings->tolerance >= 100 * TIE_MARGIN))
        fail_usage(failure, "--tolerance is a percentage of at least %g: less is a tie",
                   100 * TIE_MARGIN);
    else if (read_side(paths[0], settings->repeats[0], &before, failure) &&
             read_side(paths[1], settings->repeats[1], &after, failure))
        result = compare_results(&before, &after, settings->tolerance / 100, failure);
    results_free(&before);
    results_free(&after);
    return result;
}

static void free_paths(char **paths) {
    for (size_t i = 0; paths && paths[i]; i++)
        free(paths[i]);
    free(paths);
}

static bool print_words(const json_t *result, const struct settings *settings,
                        struct failure *failure) {
    struct document document = document_start();
    word_comparison(&document, result, settings->all);
    return (settings->markdown ? print_markdown : print_document)(&document, stdout, failure);
}

static bool pass_gate(const json_t *result, struct failure *failure) {
    if (number_in(result, "regressions") > 0)
        return fail(failure, "regressions: %.0f", number_in(result, "regressions"));
    return flag_in(json_object_get(result, "after"), "complete") ||
           fail(failure, "the second sweep was cut short, so it may hide a regression");
}

static bool run(struct invocation *invocation, struct failure *failure) {
    struct settings settings = {.tolerance = 100 * TIE_MARGIN};
    const struct poptOption options[] = {
        {"fail-on-regression", 0, POPT_ARG_NONE, &settings.fail_on_regression, 0,
         "exit with status 1 if the library is really slower or wrong in the second", NULL},
        {"tolerance", 0, POPT_ARG_DOUBLE | POPT_ARGFLAG_SHOW_DEFAULT, &settings.tolerance, 0,
         "a slow-down up to this is no regression", "PERCENT"},
        {"before", 0, POPT_ARG_ARGV, &settings.repeats[0], 0, "a further run of the first sweep",
         "DIR"},
        {"after", 0, POPT_ARG_ARGV, &settings.repeats[1], 0, "a further run of the second", "DIR"},
        {"all", 0, POPT_ARG_NONE, &settings.all, 0, "list the cells that tie too", NULL},
        {"markdown", 0, POPT_ARG_NONE, &settings.markdown, 0, "print Markdown", NULL},
        POPT_TABLEEND};
    json_t *result = parse_options(invocation, options, failure)
                         ? compare(invocation->operands, &settings, failure)
                         : NULL;
    free_paths(settings.repeats[0]);
    free_paths(settings.repeats[1]);
    bool ok = result &&
              (invocation->json ? print_json(json_incref(result), failure)
                                : print_words(result, &settings, failure)) &&
              (!settings.fail_on_regression || pass_gate(result, failure));
    json_decref(result);
    return ok;
}

const struct command compare_command = {
    .name = "compare",
    .operands = "DIR DIR",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Set two machines or builds side by side, and mark the real differences",
    .example = "topkp compare before after --fail-on-regression",
    .run = run,
};
