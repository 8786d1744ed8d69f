#include "harness/render/document.h"

void add_heading(struct document *document, const char *id, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    APPEND(*document, {.id = id, .text = printable(vformat_text(format, arguments))});
    va_end(arguments);
}

void add_text(struct document *document, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    APPEND(*document, {.text = printable(vformat_text(format, arguments))});
    va_end(arguments);
}

void add_column(struct document *document, const char *marks, const char *title) {
    struct column column = {.aligns_right = strchr(marks, '>'), .is_key = strchr(marks, '*')};
    APPEND(column.entries, printable(title));
    APPEND(LAST(*document).columns, column);
}

void add_columns(struct document *document, const char *titles) {
    struct names parts = split_text(titles, "|");
    FOR_EACH (part, parts)
        add_column(document, *part, *part + strspn(*part, "*>"));
}

void add_table(struct document *document, const char *titles) {
    APPEND(*document, {0});
    if (*titles)
        add_columns(document, titles);
}

void add_entry(struct document *document, const char *format, ...) {
    struct block *table = &LAST(*document);
    struct column *column = &table->columns.items[table->entry_count++ % table->columns.count];
    va_list arguments;
    va_start(arguments, format);
    APPEND(column->entries, printable(vformat_text(format, arguments)));
    va_end(arguments);
}

struct columns filled_columns(const struct block *table) {
    struct columns filled = {0};
    FOR_EACH (column, table->columns) {
        size_t row = 1;
        while (row < column->entries.count && !*column->entries.items[row])
            row++;
        if (row < column->entries.count)
            APPEND(filled, *column);
    }
    return filled;
}
