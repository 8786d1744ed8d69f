#include "harness/report/page.h"

#include "harness/analysis/naming.h"
#include "harness/process/child.h"
#include "harness/report/wording.h"
#include "harness/support/output.h"
#include "harness/support/shipped.h"
#include "harness/support/text.h"

#include <stdlib.h>

/* The script's own exit statuses. */
enum { SCRIPT_WRONG_USAGE = 2, SCRIPT_LACKS_PACKAGES = 3 };

/* The findings, with their words. */
static json_t *gather_input(const json_t *fleet) {
    json_t *documents = json_array();
    foreach (findings, fleet, "sweeps") {
        struct document document = document_start();
        word_sweep(&document, findings, true);
        append_json(&documents, document.blocks);
    }
    struct document overview = document_start();
    if (size_in(fleet, "sweeps") > 1)
        word_fleet(&overview, fleet);
    return json_pack("{s:O, s:o, s:o}", "sweeps", json_object_get(fleet, "sweeps"), "documents",
                     documents, "overview", overview.blocks);
}

static bool run_script(const char *const *argv, const json_t *fleet, FILE *output,
                       struct child_end *end, struct failure *failure) {
    FILE *file = open_scratch_file(failure);
    if (!file)
        return false;
    json_t *input = gather_input(fleet);
    bool ok = (input && (json_dumpf(input, file, JSON_COMPACT) == 0 || ferror(file))) ||
              fail(failure, "out of memory");
    json_decref(input);
    ok = ok && run_child(argv, file, output, end, failure);
    fclose(file);
    return ok;
}

static enum drawing explain(const char *python, const char *path, const struct child_end *end,
                            struct failure *failure) {
    if (end->status == CHILD_NOT_FOUND || end->status == SCRIPT_LACKS_PACKAGES) {
        fail(failure,
             "%s needs Python with matplotlib and Jinja2 (%s: %s). Run 'python3 -m pip install "
             "matplotlib jinja2', or set TOPKP_PYTHON to a Python that has them, and report again",
             path, python, end->last_line);
        return DRAWING_NEEDS_PACKAGES;
    }
    if (end->status == SCRIPT_WRONG_USAGE)
        fail_usage(failure, "%s", end->last_line);
    else
        fail(failure, "cannot draw %s: %s", path, end->last_line);
    return DRAWING_FAILED;
}

enum drawing draw(const char *program, const json_t *fleet, const char *plot, const char *path,
                  struct failure *failure) {
    char *script = find_shipped(program, "page", "src/harness/report/page", failure);
    const char *python = getenv("TOPKP_PYTHON");
    python = python && *python ? python : "python3";
    const char *format = !plot ? "html" : ends_with(path, ".png") ? "png" : "svg";
    /* -B, so that no compiled files are left in an installation. */
    const char *const argv[] = {python, "-B", script, format, plot ? plot : "", NULL};
    struct output output = {0};
    struct child_end end;
    enum drawing drawing = DRAWING_FAILED;
    if (script && output_open(&output, path, 0, failure) &&
        run_script(argv, fleet, output.stream, &end, failure)) {
        if (end.status != 0)
            drawing = explain(python, path, &end, failure);
        else if (output_commit(&output, failure))
            drawing = DRAWING_DONE;
    }
    output_discard(&output);
    free(script);
    return drawing;
}
