#include "harness/report/report.h"

#include "harness/analysis/findings.h"
#include "harness/analysis/naming.h"
#include "harness/report/csv.h"
#include "harness/report/wording.h"
#include "harness/workload/label.h"

#include <string.h>

bool print_sweep_findings(const struct results *results, FILE *stream, struct failure *failure) {
    json_t *findings = find_findings(results, failure);
    if (!findings)
        return false;
    struct document document = document_start();
    word_sweep(&document, findings, false);
    json_decref(findings);
    return print_document(&document, stream, failure);
}

/* The last part of the path that is not the usual file name. */
static void name_after(const char *path, char *label, size_t size) {
    static const char usual[] = "/sweep.json";
    size_t end = strlen(path);
    if (end >= sizeof usual && strcmp(path + end - strlen(usual), usual) == 0)
        end -= strlen(usual);
    while (end > 1 && path[end - 1] == '/')
        end--;
    size_t start = end;
    while (start > 0 && path[start - 1] != '/')
        start--;
    copy_label(label, end - start < size ? end - start + 1 : size, path + start);
}

bool read_named_results(const char *path, struct results *results, struct failure *failure) {
    if (!results_read(path, results, failure))
        return false;
    if (!results->label[0])
        name_after(path, results->label, sizeof results->label);
    return true;
}

/* Fleets often keep each machine's sweep under the same name. */
static void make_name_unique(const json_t *sweeps, char *name, size_t size) {
    for (size_t i = 0; i < json_array_size(sweeps); i++) {
        if (strcmp(text_in(json_array_get(sweeps, i), "name"), name) != 0)
            continue;
        char stem[96];
        copy_label(stem, sizeof stem, name);
        snprintf(name, size, "%s (%zu)", stem, json_array_size(sweeps) + 1);
    }
}

json_t *survey_sweeps(const char *const *paths, size_t count, FILE *csv, struct failure *failure) {
    json_t *sweeps = json_array();
    if (csv)
        print_csv_header(csv);
    for (size_t i = 0; i < count; i++) {
        struct results results;
        json_t *findings = NULL;
        if (read_named_results(paths[i], &results, failure)) {
            make_name_unique(sweeps, results.label, sizeof results.label);
            if (csv)
                print_csv_rows(&results, csv);
            findings = find_findings(&results, failure);
            results_free(&results);
        }
        if (!findings) {
            json_decref(sweeps);
            return NULL;
        }
        append_json(&sweeps, findings);
    }
    json_t *fleet = json_pack("{s:o}", "sweeps", sweeps);
    if (!fleet)
        fail(failure, "out of memory");
    return fleet;
}

bool print_survey(const json_t *fleet, bool as_markdown, FILE *stream, struct failure *failure) {
    struct document document = document_start();
    if (size_in(fleet, "sweeps") > 1)
        word_fleet(&document, fleet);
    foreach (findings, fleet, "sweeps")
        word_sweep(&document, findings, as_markdown);
    return (as_markdown ? print_markdown : print_document)(&document, stream, failure);
}
