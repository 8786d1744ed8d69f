#include "harness/report/report.h"
#include "harness/cli/command.h"
#include "harness/report/page.h"
#include "harness/report/wording.h"
#include "harness/support/output.h"
#include "harness/support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MARKDOWN, CSV, PAGE, FILE_COUNT };

struct settings {
    char *out, *plot, *plot_name;
    int quiet;
};

/* One sweep's report goes beside it; any other must not replace that. */
static const char *choose_folder(const struct invocation *invocation, const char *out) {
    struct stat status;
    bool is_one_folder = invocation->operand_count == 1 &&
                         stat(invocation->operands[0], &status) == 0 && S_ISDIR(status.st_mode);
    return out ? out : is_one_folder ? invocation->operands[0] : "topkp-report";
}

/* Returns the findings. */
static json_t *write_tables(const struct invocation *invocation, char *const paths[FILE_COUNT],
                            struct failure *failure) {
    struct output csv = {0};
    struct output markdown = {0};
    json_t *fleet = NULL;
    if (output_open(&csv, paths[CSV], 0, failure))
        fleet = survey_sweeps(invocation->operands, invocation->operand_count, csv.stream, failure);
    bool ok = fleet && output_commit(&csv, failure) &&
              output_open(&markdown, paths[MARKDOWN], 0, failure) &&
              print_survey(fleet, true, markdown.stream, failure) &&
              output_commit(&markdown, failure);
    output_discard(&csv);
    output_discard(&markdown);
    if (!ok)
        json_decref(fleet);
    return ok ? fleet : NULL;
}

static bool write_report(const struct invocation *invocation, bool quiet,
                         char *const paths[FILE_COUNT], struct failure *failure) {
    json_t *fleet = write_tables(invocation, paths, failure);
    if (!fleet)
        return false;
    bool ok = invocation->json ? print_json(json_incref(fleet), failure)
                               : quiet || print_survey(fleet, false, stdout, failure);
    fflush(stdout);
    enum drawing drawing =
        ok ? draw(invocation->argv[0], fleet, NULL, paths[PAGE], failure) : DRAWING_FAILED;
    json_decref(fleet);
    if (ok && !invocation->json)
        printf("%sWrote %s and %s\n", quiet ? "" : "\n", paths[MARKDOWN], paths[CSV]);
    if (drawing == DRAWING_DONE && !invocation->json)
        printf("Open %s\n", paths[PAGE]);
    fflush(stdout);
    if (drawing == DRAWING_NEEDS_PACKAGES)
        fprintf(stderr, "topkp report: no page: %s\n", failure->message);
    return drawing != DRAWING_FAILED;
}

static bool report(const struct invocation *invocation, const struct settings *settings,
                   struct failure *failure) {
    struct stat status;
    for (size_t i = 0; i < invocation->operand_count; i++) /* before a folder is made for it */
        if (stat(invocation->operands[i], &status) != 0)
            return fail(failure, "cannot read %s: %s", invocation->operands[i], strerror(errno));
    const char *folder = choose_folder(invocation, settings->out);
    char *paths[FILE_COUNT] = {[MARKDOWN] = format_text("%s/report.md", folder),
                               [CSV] = format_text("%s/report.csv", folder),
                               [PAGE] = format_text("%s/report.html", folder)};
    bool ok = paths[MARKDOWN] && paths[CSV] && paths[PAGE]
                  ? make_folders(folder, failure) &&
                        write_report(invocation, settings->quiet, paths, failure)
                  : fail(failure, "out of memory");
    for (size_t i = 0; i < FILE_COUNT; i++)
        free(paths[i]);
    return ok;
}

static bool plot(const struct invocation *invocation, const struct settings *settings,
                 struct failure *failure) {
    if (!settings->plot ||
        !(ends_with(settings->plot, ".svg") || ends_with(settings->plot, ".png")))
        return fail_usage(failure, "expected --plot FILE.svg or --plot FILE.png");
    if (invocation->operand_count > 1 || settings->out)
        return fail_usage(failure, "--plot takes one sweep, and no --out");
    json_t *fleet = survey_sweeps(invocation->operands, 1, NULL, failure);
    bool ok =
        fleet && draw(invocation->argv[0], fleet, settings->plot_name ? settings->plot_name : "",
                      settings->plot, failure) == DRAWING_DONE;
    if (ok && invocation->json)
        ok = print_json(json_incref(fleet), failure);
    else if (ok)
        printf("Wrote %s\n", settings->plot);
    json_decref(fleet);
    return ok;
}

static bool run(struct invocation *invocation, struct failure *failure) {
    struct settings settings = {0};
    const struct poptOption options[] = {
        {"out", 'o', POPT_ARG_STRING, &settings.out, 0,
         "the folder to write to (the sweep's own; for several, topkp-report)", "DIR"},
        {"quiet", 'q', POPT_ARG_NONE, &settings.quiet, 0, "only name the files", NULL},
        {"plot", 0, POPT_ARG_STRING, &settings.plot, 0, "write only one plot, as SVG or PNG",
         "FILE"},
        {"plot-name", 0, POPT_ARG_STRING, &settings.plot_name, 0,
         "which plot, as the page names it (time against k)", "NAME"},
        POPT_TABLEEND};
    bool ok = parse_options(invocation, options, failure) &&
              (settings.plot || settings.plot_name ? plot : report)(invocation, &settings, failure);
    free(settings.out);
    free(settings.plot);
    free(settings.plot_name);
    return ok;
}

const struct command report_command = {
    .name = "report",
    .operands = "DIR...",
    .min_operands = 1,
    .max_operands = MAX_SWEEPS,
    .summary = "Turn sweeps into findings, Markdown, CSV and an HTML page",
    .example = "topkp report sweeps/laptop sweeps/server --out fleet",
    .run = run,
};
