/* A document as Markdown with GitHub's tables. */
#include "harness/report/document.h"

#include <ctype.h>
#include <string.h>

static bool needs_backslash(const char *text, size_t i) {
    if (text[i] == '_') /* inside a word it is plain, as in partial_sort */
        return i == 0 || !isalnum((unsigned char)text[i - 1]) ||
               !isalnum((unsigned char)text[i + 1]);
    bool starts_link = (text[i] == ':' && text[i + 1] == '/') ||
                       (text[i] == '.' && i >= 3 && strncmp(text + i - 3, "www", 3) == 0);
    return starts_link || strchr("\\`*[]|~#$@", text[i]);
}

static void print_escaped(const char *text, FILE *stream) {
    for (size_t i = 0; text[i]; i++) {
        if (strchr("<>&", text[i]))
            fprintf(stream, "&#%d;", text[i]);
        else
            fprintf(stream, needs_backslash(text, i) ? "\\%c" : "%c", text[i]);
    }
}

static void print_table(const json_t *block, FILE *stream) {
    const char *alignment = text_in(block, "alignment");
    const json_t *cells = json_object_get(block, "cells");
    size_t columns = strlen(alignment);
    for (size_t i = 0; i < json_array_size(cells); i++) {
        fputs(i % columns ? " " : i ? "\n| " : "| ", stream);
        print_escaped(json_string_value(json_array_get(cells, i)), stream);
        fputs(" |", stream);
        for (size_t column = 0; i + 1 == columns && column < columns; column++)
            fprintf(stream, "%s---%s|", column ? "" : "\n|", alignment[column] == 'r' ? ":" : "");
    }
}

bool print_markdown(struct document *document, FILE *stream, struct failure *failure) {
    if (!document->blocks)
        return fail(failure, "out of memory");
    for (size_t i = 0; i < json_array_size(document->blocks); i++) {
        const json_t *block = json_array_get(document->blocks, i);
        fputs(i > 0 ? "\n" : "", stream);
        if (json_object_get(block, "heading")) {
            fputs(strcmp(text_in(block, "id"), "title") == 0 ? "# " : "## ", stream);
            print_escaped(text_in(block, "heading"), stream);
        } else if (json_object_get(block, "text")) {
            print_escaped(text_in(block, "text"), stream);
        } else {
            print_table(block, stream);
        }
        fputc('\n', stream);
    }
    json_decref(document->blocks);
    return true;
}
