#include "harness/analysis/comparison.h"
#include "harness/analysis/statistics.h"
#include "harness/cli/command.h"
#include "harness/report/report.h"
#include "harness/report/wording.h"

struct settings {
    int all, markdown, fail_on_regression;
    double tolerance; /* in percent */
};

static json_t *compare(const char *const paths[2], double tolerance, struct failure *failure) {
    struct results before;
    struct results after;
    json_t *result = NULL;
    if (!read_named_results(paths[0], &before, failure))
        return NULL;
    if (read_named_results(paths[1], &after, failure)) {
        result = compare_results(&before, &after, tolerance, failure);
        results_free(&after);
    }
    results_free(&before);
    return result;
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
        {"all", 0, POPT_ARG_NONE, &settings.all, 0, "list the cells that tie too", NULL},
        {"markdown", 0, POPT_ARG_NONE, &settings.markdown, 0, "print Markdown", NULL},
        POPT_TABLEEND};
    if (!parse_options(invocation, options, failure))
        return false;
    if (!(settings.tolerance >= 100 * TIE_MARGIN))
        return fail_usage(failure, "--tolerance is a percentage of at least %g: less is a tie",
                          100 * TIE_MARGIN);
    json_t *result = compare(invocation->operands, settings.tolerance / 100, failure);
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
