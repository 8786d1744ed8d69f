#include "harness/support/table.h"

#include "harness/support/text.h"

#include <stdlib.h>
#include <string.h>

enum { COLUMN_GAP = 2 };

static bool make_room(struct table *table) {
    if (table->count < table->capacity)
        return true;
    size_t capacity = 2 * table->capacity + 64;
    char **cells = realloc(table->cells, capacity * sizeof *cells);
    if (!cells)
        return false;
    table->cells = cells;
    table->capacity = capacity;
    return true;
}

void table_cell(struct table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *cell = make_room(table) ? vformat_text(format, arguments) : NULL;
    va_end(arguments);
    if (!cell) {
        table->out_of_memory = true;
        return;
    }
    make_printable(cell);
    table->cells[table->count++] = cell;
}

void table_end_row(struct table *table) {
    while (!table->out_of_memory && table->count % strlen(table->alignment) != 0)
        table_cell(table, "%s", "");
}

/* Counts UTF-8 characters, so that "µs" and "×" line up. */
static int display_width(const char *text) {
    int width = 0;
    for (; *text; text++)
        width += ((unsigned char)*text & 0xC0) != 0x80;
    return width;
}

static void print_row(const struct table *table, char *const *cells, const int *widths,
                      FILE *stream) {
    int owed = table->indent; /* spaces wait for the next text, so that no line ends in them */
    for (size_t column = 0; table->alignment[column]; column++) {
        int padding = widths[column] - display_width(cells[column]);
        int before = table->alignment[column] == 'r' ? padding : 0;
        owed += before;
        if (*cells[column]) {
            fprintf(stream, "%*s%s", owed, "", cells[column]);
            owed = 0;
        }
        owed += padding - before + COLUMN_GAP;
    }
    fputc('\n', stream);
}

bool table_print(struct table *table, FILE *stream, struct failure *failure) {
    table_end_row(table);
    size_t columns = strlen(table->alignment);
    int *widths = table->out_of_memory ? NULL : calloc(columns, sizeof *widths);
    bool ok = widths != NULL;
    for (size_t cell = 0; ok && cell < table->count; cell++) {
        int width = display_width(table->cells[cell]);
        if (width > widths[cell % columns])
            widths[cell % columns] = width;
    }
    for (size_t cell = 0; ok && cell < table->count; cell += columns)
        print_row(table, table->cells + cell, widths, stream);
    free(widths);
    for (size_t cell = 0; cell < table->count; cell++)
        free(table->cells[cell]);
    free(table->cells);
    *table = (struct table){.alignment = table->alignment, .indent = table->indent};
    return ok || fail(failure, "out of memory");
}
