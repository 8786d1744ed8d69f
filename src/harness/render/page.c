/* Hands the findings and their words to the Python script that draws them. */
#include "harness/render/json.h"
#include "harness/render/report.h"
#include "harness/util/child.h"
#include "harness/util/leftovers.h"
#include "harness/util/output.h"
#include "harness/util/shipped.h"

#include <stdlib.h>
#include <unistd.h>

/* The script's own exit statuses. */
enum { SCRIPT_WRONG_USAGE = 2, SCRIPT_LACKS_PACKAGES = 3 };

static json_t *column_to_json(const struct column *column) {
    return json_pack("{sb sb so}", "aligns_right", column->aligns_right, "is_key", column->is_key,
                     "entries", JSON_ARRAY_OF(entry, column->entries, json_string(*entry)));
}

static json_t *block_to_json(const struct block *block) {
    struct columns columns = filled_columns(block);
    return json_pack("{ss? ss? so}", "id", block->id, "text", block->text, "columns",
                     JSON_ARRAY_OF(column, columns, column_to_json(column)));
}

static json_t *document_to_json(struct document document) {
    return JSON_ARRAY_OF(block, document, block_to_json(block));
}

static json_t *axis_to_json(const struct axis *axis) {
    json_t *choices = json_array();
    for (size_t i = 0; axis->choices && axis->choices[i]; i++)
        json_array_append_new(choices, json_string(axis->choices[i]));
    return json_pack("{ss ss ss sb sb so so}", "key", axis->key, "title", axis->title, "phrase",
                     axis->phrase ? axis->phrase : "%s", "is_numeric", is_numeric(axis),
                     "is_setting", axis->role == ROLE_CONTENDER, "usual",
                     value_to_json(axis, usual_value(axis)), "choices", choices);
}

static json_t *script_input(struct sweeps sweeps, struct drawing drawing) {
    json_t *documents = json_array();
    FOR_EACH (findings, sweeps) {
        struct document document = {0};
        word_findings(&document, findings, true);
        json_array_append_new(documents, document_to_json(document));
    }
    struct document overview = {0};
    word_overview(&overview, sweeps);
    json_t *table = json_array();
    FOR_EACH_AXIS (axis)
        json_array_append_new(table, axis_to_json(axis));
    return merged(sweeps_to_json(sweeps),
                  json_pack("{so so so ss ss ss?}", "documents", documents, "overview",
                            document_to_json(overview), "axes", table, "format", drawing.format,
                            "plot", drawing.plot, "x", drawing.x ? drawing.x->key : NULL));
}

/* The path of a new temporary file; NULL on failure. */
static const char *write_input(const json_t *input, struct failure *failure) {
    char *path = NULL;
    g_autoptr(GError) error = NULL;
    int file = g_file_open_tmp("topkp-XXXXXX.json", &path, &error);
    if (file < 0) {
        fail(failure, "%s", printable(error->message));
        return NULL;
    }
    remove_at_end(keep(path));
    FILE *stream = fdopen(file, "w"); /* json_dumpfd() would write each token by itself */
    bool ok = stream && json_dumpf(input, stream, JSON_COMPACT) == 0;
    if (stream && fclose(stream) == 0 && ok)
        return path;
    fail(failure, "cannot write %s", printable(path));
    return NULL;
}

static enum drawing_end explain(const char *python, const char *path, struct child_end end,
                                struct failure *failure) {
    struct names lines = split_text(g_strchomp(format_text("%s", end.errors)), "\n");
    const char *reason = printable(LAST(lines));
    if (end.status == CHILD_NOT_FOUND || end.status == SCRIPT_LACKS_PACKAGES) {
        fail(failure,
             "%s needs Python with matplotlib and Jinja2 (%s: %s). Run 'python3 -m pip install "
             "matplotlib jinja2', or set TOPKP_PYTHON to a Python that has them, and report again",
             path, python, reason);
        return DRAWING_NEEDS_PACKAGES;
    }
    if (end.status == SCRIPT_WRONG_USAGE)
        fail_usage(failure, "%s", reason);
    else
        fail(failure, "cannot draw %s: %s", path, reason);
    return DRAWING_FAILED;
}

static bool save(const char *path, const char *base64, struct failure *failure) {
    gsize size = 0;
    const guchar *bytes = keep(g_base64_decode(base64, &size));
    struct output output;
    if (!output_open(&output, path, size, failure))
        return false;
    fwrite(bytes, 1, size, output.stream);
    return output_commit(&output, failure);
}

enum drawing_end draw(struct sweeps sweeps, struct drawing drawing, struct failure *failure) {
    const char *script = find_shipped("page", "src/harness/render/page", failure);
    json_t *request = script_input(sweeps, drawing);
    const char *input = script ? write_input(request, failure) : NULL;
    json_decref(request);
    if (!input)
        return DRAWING_FAILED;
    const char *python = getenv("TOPKP_PYTHON");
    struct names command = {0};
    APPEND(command, python && *python ? python : "python3");
    APPEND(command, "-B"); /* so that no compiled files are left in an installation */
    APPEND(command, script);
    APPEND(command, input);
    struct child_end end = run_child(command);
    remove_now(input);
    if (end.status != 0)
        return explain(command.items[0], drawing.path, end, failure);
    return save(drawing.path, end.output, failure) ? DRAWING_DONE : DRAWING_FAILED;
}
