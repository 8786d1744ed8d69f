/* A document as Markdown with GitHub's tables. */
#include "harness/render/document.h"

#include <glib.h>

static bool needs_backslash(const char *text, size_t i) {
    if (text[i] == '_') /* inside a word it is plain, as in partial_sort */
        return i == 0 || !g_ascii_isalnum(text[i - 1]) || !g_ascii_isalnum(text[i + 1]);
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

static void print_table(struct columns columns, FILE *stream) {
    for (size_t row = 0; columns.count && row < columns.items[0].entries.count; row++) {
        FOR_EACH (column, columns) {
            fputs("| ", stream);
            print_escaped(column->entries.items[row], stream);
            fputc(' ', stream);
        }
        fputs("|\n", stream);
        if (row > 0)
            continue;
        FOR_EACH (column, columns)
            fputs(column->aligns_right ? "|---:" : "|---", stream);
        fputs("|\n", stream);
    }
}

void print_markdown(const struct document *document, FILE *stream) {
    FOR_EACH (block, *document) {
        if (block > document->items)
            fputc('\n', stream);
        if (!block->text) {
            print_table(filled_columns(block), stream);
            continue;
        }
        if (block->id)
            fputs(same_text(block->id, "title") ? "# " : "## ", stream);
        print_escaped(block->text, stream);
        fputc('\n', stream);
    }
}
