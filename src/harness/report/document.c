#include "harness/report/document.h"

#include "harness/analysis/naming.h"
#include "harness/support/table.h"
#include "harness/support/text.h"

#include <stdlib.h>
#include <string.h>

enum { TERMINAL_WIDTH = 100 };

struct document document_start(void) {
    return (struct document){json_array()};
}

__attribute__((format(printf, 1, 0))) static json_t *printable(const char *format,
                                                               va_list arguments) {
    char *text = vformat_text(format, arguments);
    if (!text)
        return NULL;
    make_printable(text);
    json_t *string = json_string(text);
    free(text);
    return string;
}

void add_heading(struct document *document, const char *id, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append_json(&document->blocks,
                json_pack("{s:o, s:s}", "heading", printable(format, arguments), "id", id));
    va_end(arguments);
}

void add_text(struct document *document, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append_json(&document->blocks, json_pack("{s:o}", "text", printable(format, arguments)));
    va_end(arguments);
}

void add_table(struct document *document, const char *alignment, const char *titles) {
    append_json(&document->blocks, json_pack("{s:s, s:[]}", "alignment", alignment, "cells"));
    while (titles) {
        int length = (int)strcspn(titles, "|");
        add_cell(document, "%.*s", length, titles);
        titles = titles[length] ? titles + length + 1 : NULL;
    }
}

void add_cell(struct document *document, const char *format, ...) {
    json_t *table = json_array_get(document->blocks, json_array_size(document->blocks) - 1);
    va_list arguments;
    va_start(arguments, format);
    if (json_array_append_new(json_object_get(table, "cells"), printable(format, arguments)) != 0) {
        json_decref(document->blocks);
        document->blocks = NULL;
    }
    va_end(arguments);
}

const char *text_in(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double number_in(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static void print_wrapped(const char *text, FILE *stream) {
    for (int column = 0; *text; text += strspn(text, " ")) {
        int length = (int)strcspn(text, " ");
        if (column > 0) {
            bool fits = column + 1 + length <= TERMINAL_WIDTH;
            fputc(fits ? ' ' : '\n', stream);
            column = fits ? column + 1 : 0;
        }
        column += fprintf(stream, "%.*s", length, text);
        text += length;
    }
    fputc('\n', stream);
}

static bool print_table(const json_t *block, FILE *stream, struct failure *failure) {
    struct table table = {.alignment = text_in(block, "alignment"), .indent = 2};
    const json_t *cells = json_object_get(block, "cells");
    for (size_t i = 0; i < json_array_size(cells); i++)
        table_cell(&table, "%s", json_string_value(json_array_get(cells, i)));
    return table_print(&table, stream, failure);
}

bool print_document(struct document *document, FILE *stream, struct failure *failure) {
    bool ok = document->blocks || fail(failure, "out of memory");
    for (size_t i = 0; ok && i < json_array_size(document->blocks); i++) {
        const json_t *block = json_array_get(document->blocks, i);
        if (i > 0)
            fputc('\n', stream);
        if (json_object_get(block, "heading"))
            fprintf(stream, strcmp(text_in(block, "id"), "title") == 0 ? "== %s ==\n" : "-- %s\n",
                    text_in(block, "heading"));
        else if (json_object_get(block, "text"))
            print_wrapped(text_in(block, "text"), stream);
        else
            ok = print_table(block, stream, failure);
    }
    json_decref(document->blocks);
    return ok;
}
