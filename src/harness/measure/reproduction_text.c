/* Words the findings of `topkp reproduce`. */
#include "harness/measure/reproduction.h"
#include "harness/report/document.h"
#include "harness/report/phrases.h"
#include "harness/results/published.h"

#include <string.h>

static void add_headline(struct document *document, const json_t *findings) {
    const json_t *headline = json_object_get(findings, "headline");
    const json_t *build = json_object_get(findings, "build");
    add_heading(document, "title", "llama.cpp's bucket sort against std::partial_sort");
    add_text(document, "Measured %s (95%% interval %.2f to %.2f). Verdict: %s the published %s.",
             ratio_text(number_in(headline, "speedup")).text, number_in(headline, "low"),
             number_in(headline, "high"), text_in(headline, "verdict"),
             ratio_text(PUBLISHED_SPEEDUP).text);
    if (strcmp(published_verdict(number_in(headline, "low")),
               published_verdict(number_in(headline, "high"))) != 0)
        add_text(document, "The interval allows another verdict; try again on a quiet machine.");
    add_text(document, "Vocabulary %s, k = %s, normal(0, 3) rows, selection only; %s, %s %s.",
             count_text(PUBLISHED_VOCAB).text, count_text(PUBLISHED_K).text,
             text_in(json_object_get(findings, "machine"), "cpu"), text_in(build, "compiler"),
             text_in(build, "flags"));
}

static void add_speedup(struct document *document, const json_t *row) {
    add_cell(document, "%s", time_text(number_in(row, "heap_us")).text);
    add_cell(document, "%s", time_text(number_in(row, "challenger_us")).text);
    add_cell(document, "%s", ratio_text(number_in(row, "speedup")).text);
}

static void add_curves(struct document *document, const json_t *rows) {
    add_heading(document, "curve", "The curve");
    add_table(document, "rrrrrrrr", "k|heap|buckets|at 32,000|published|heap|buckets|at 128,256");
    for (size_t index = 0; index < PUBLISHED_POINTS; index++) {
        const json_t *row = json_array_get(rows, index);
        add_cell(document, "%s", count_text(number_in(row, "k")).text);
        add_speedup(document, row);
        add_cell(document, "%s", ratio_text(number_in(row, "published")).text);
        add_speedup(document, json_array_get(rows, PUBLISHED_POINTS + index));
    }
    add_text(document,
             "Up to k = %d the published code falls back on the heap, so that line is the "
             "same code twice. Nothing was published for 128,256.",
             PUBLISHED_THRESHOLD);
}

static void add_crossovers(struct document *document, const json_t *crossovers) {
    add_heading(document, "crossover", "Where the buckets, if forced, overtake the heap");
    add_table(document, "rrlr", "vocabulary|measured k|95% interval|llama.cpp's k");
    for (size_t index = 0; index < json_array_size(crossovers); index++) {
        const json_t *crossover = json_array_get(crossovers, index);
        const json_t *k = json_object_get(crossover, "k");
        bool found = json_is_object(k);
        add_cell(document, "%s", count_text(number_in(crossover, "vocab")).text);
        add_cell(document, "%s", found ? count_text(number_in(k, "value")).text : "none");
        if (found)
            add_cell(document, "%.0f to %.0f", number_in(k, "low"), number_in(k, "high"));
        else
            add_cell(document, "%s", "");
        add_cell(document, "%d", PUBLISHED_THRESHOLD);
    }
}

static void add_variation(struct document *document, const json_t *row) {
    add_cell(document, "%s", count_text(number_in(row, "vocab")).text);
    add_cell(document, "%s", count_text(number_in(row, "k")).text);
    add_speedup(document, row);
}

static void add_variations(struct document *document, const json_t *findings) {
    const json_t *other_rows = json_object_get(findings, "other_rows");
    const json_t *fastest = json_object_get(findings, "fastest_kernel");
    add_heading(document, "variations", "What moves the headline");
    add_table(document, "lrrrrr", "change|vocabulary|k|heap|challenger|speed-up");
    for (size_t index = 0; index < json_array_size(other_rows); index++) {
        const json_t *row = json_array_get(other_rows, index);
        add_cell(document, "%s: %s", text_in(row, "dist"), text_in(row, "summary"));
        add_variation(document, row);
    }
    add_cell(document, "timing the fill, softmax, top-p and draw too");
    add_variation(document, json_object_get(findings, "whole_step"));
    add_cell(document, "our fastest kernel (%s, %s), from the raw row", text_in(fastest, "kernel"),
             text_in(fastest, "isa"));
    add_variation(document, fastest);
}

bool print_reproduction(const json_t *findings, FILE *stream, struct failure *failure) {
    struct document document = document_start();
    add_headline(&document, findings);
    add_curves(&document, json_object_get(findings, "rows"));
    add_crossovers(&document, json_object_get(findings, "crossovers"));
    add_variations(&document, findings);
    return print_document(&document, stream, failure);
}
