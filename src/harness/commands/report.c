#include "harness/render/report.h"
#include "harness/commands/command.h"
#include "harness/data/workload.h"
#include "harness/measure/contender.h"
#include "harness/model/results_file.h"
#include "harness/util/output.h"

enum { MAX_SWEEPS = 256 };

struct arguments {
    const char *out, *plot, *plot_name, *plot_x;
    int quiet;
};

/* Results of format 1 do not say what their contenders and distributions are. */
static void fill_in_descriptions(struct results *results) {
    struct contenders contenders =
        results->contenders.count ? (struct contenders){0} : known_contenders();
    FOR_EACH (contender, contenders)
        APPEND(results->contenders, (*contender)->description);
    struct dists dists = results->distributions.count ? (struct dists){0} : known_dists();
    FOR_EACH (dist, dists)
        APPEND(results->distributions, (*dist)->description);
}

/* Each machine's sweep is often kept under the same name. */
static const char *unique_label(struct sweeps earlier, const char *label) {
    FOR_EACH (findings, earlier)
        if (same_text(findings->results->label, label))
            return unique_label(earlier, format_text("%s (%zu)", label, earlier.count + 1));
    return label;
}

static bool read_sweeps(struct names paths, struct sweeps *sweeps, struct failure *failure) {
    FOR_EACH (path, paths) {
        struct results *results = results_read_named(*path, failure);
        if (!results)
            return false;
        if (!check_series_fit(results, failure))
            return fail_about(failure, *path);
        results->label = unique_label(*sweeps, results->label);
        fill_in_descriptions(results);
        APPEND(*sweeps, find_findings(results));
    }
    return true;
}

static bool parse_x(const char *text, const struct axis **x, struct failure *failure) {
    struct names options = {0};
    FOR_EACH_AXIS (axis) {
        if (!is_numeric(axis) || !axis->option)
            continue;
        APPEND(options, axis->option);
        if (text && (same_text(text, axis->option) || same_text(text, axis->key)))
            *x = axis;
    }
    return !text || *x ||
           fail_usage(failure, "--plot-x: expected one of %s", join_text(", ", options));
}

static struct document word_sweeps(struct sweeps sweeps, bool in_full) {
    struct document document = {0};
    word_overview(&document, sweeps);
    FOR_EACH (findings, sweeps)
        word_findings(&document, findings, in_full);
    return document;
}

static void print_full_markdown(struct sweeps sweeps, FILE *stream) {
    struct document document = word_sweeps(sweeps, true);
    print_markdown(&document, stream);
}

static bool write_file(const char *path, void (*print)(struct sweeps, FILE *), struct sweeps sweeps,
                       struct failure *failure) {
    struct output output;
    if (!output_open(&output, path, 0, failure))
        return false;
    print(sweeps, output.stream);
    return output_commit(&output, failure);
}

/* One sweep's report goes beside it; any other must not replace that. */
static const char *choose_folder(struct names operands, const char *out) {
    bool is_one_folder = operands.count == 1 && g_file_test(*operands.items, G_FILE_TEST_IS_DIR);
    return out ? out : is_one_folder ? *operands.items : "topkp-report";
}

static bool write_report(const struct invocation *invocation, const struct arguments *arguments,
                         struct sweeps sweeps, const struct axis *x, struct failure *failure) {
    const char *folder = choose_folder(invocation->operands, arguments->out);
    const char *markdown = keep(g_build_filename(folder, "report.md", NULL));
    const char *csv = keep(g_build_filename(folder, "report.csv", NULL));
    const char *page = keep(g_build_filename(folder, "report.html", NULL));
    if (!make_folders(folder, failure) || !check_writable(markdown, 0, failure) ||
        !check_writable(csv, 0, failure) || !check_writable(page, 0, failure) ||
        !write_file(csv, print_csv, sweeps, failure) ||
        !write_file(markdown, print_full_markdown, sweeps, failure))
        return false;
    if (invocation->json) {
        print_json(sweeps_to_json(sweeps));
    } else {
        struct document document =
            arguments->quiet ? (struct document){0} : word_sweeps(sweeps, false);
        print_document(&document, stdout);
        printf("%sWrote %s and %s\n", arguments->quiet ? "" : "\n", path_text(markdown),
               path_text(csv));
    }
    fflush(stdout);
    enum drawing_end end = draw(sweeps, (struct drawing){page, "html", "", x}, failure);
    if (end == DRAWING_DONE && !invocation->json)
        printf("Open %s\n", path_text(page));
    if (end == DRAWING_NEEDS_PACKAGES)
        fprintf(stderr, "topkp report: no page: %s\n", failure->message);
    return end != DRAWING_FAILED;
}

/* NULL unless the path names one. */
static const char *plot_format(const char *path) {
    static const char *const extensions[] = {".svg", ".png", ".pdf"};
    for (size_t i = 0; path && i < G_N_ELEMENTS(extensions); i++)
        if (ends_with(path, extensions[i]))
            return extensions[i] + 1;
    return NULL;
}

static bool write_plot(const struct invocation *invocation, const struct arguments *arguments,
                       struct sweeps sweeps, const struct axis *x, struct failure *failure) {
    struct drawing drawing = {arguments->plot, plot_format(arguments->plot),
                              arguments->plot_name ? printable(arguments->plot_name) : "", x};
    if (!check_writable(drawing.path, 0, failure) || draw(sweeps, drawing, failure) != DRAWING_DONE)
        return false;
    if (invocation->json)
        print_json(sweeps_to_json(sweeps));
    else
        printf("Wrote %s\n", path_text(drawing.path));
    return true;
}

static bool run(struct invocation *invocation, struct failure *failure) {
    struct arguments arguments = {0};
    const struct poptOption options[] = {
        {"out", 'o', POPT_ARG_STRING, &arguments.out, 0,
         "the folder to write to (the sweep's own; for several, topkp-report)", "DIR"},
        {"quiet", 'q', POPT_ARG_NONE, &arguments.quiet, 0, "only name the files", NULL},
        {"plot", 0, POPT_ARG_STRING, &arguments.plot, 0, "write only one plot, as SVG, PNG or PDF",
         "FILE"},
        {"plot-name", 0, POPT_ARG_STRING, &arguments.plot_name, 0,
         "which plot, as the page names it (the first)", "NAME"},
        {"plot-x", 0, POPT_ARG_STRING, &arguments.plot_x, 0,
         "plot against this numeric axis first, such as vocab or buckets", "AXIS"},
        POPT_TABLEEND};
    const struct axis *x = NULL;
    if (!parse_options(invocation, options, failure) || !parse_x(arguments.plot_x, &x, failure))
        return false;
    if ((arguments.plot || arguments.plot_name) && !plot_format(arguments.plot))
        return fail_usage(failure, "expected --plot FILE.svg, FILE.png or FILE.pdf");
    if (arguments.plot && (invocation->operands.count > 1 || arguments.out))
        return fail_usage(failure, "--plot takes one sweep, and no --out");
    if (arguments.plot_name && x)
        return fail_usage(failure, "--plot-name already says what is on the x axis; drop --plot-x");
    struct sweeps sweeps = {0};
    return read_sweeps(invocation->operands, &sweeps, failure) &&
           (arguments.plot ? write_plot : write_report)(invocation, &arguments, sweeps, x, failure);
}

const struct command report_command = {
    .name = "report",
    .operands = "DIR...",
    .min_operands = 1,
    .max_operands = MAX_SWEEPS,
    .summary = "Turn sweeps and studies into findings, Markdown, CSV and an HTML page",
    .example = "topkp report sweeps/laptop sweeps/server --out fleet",
    .run = run,
};
