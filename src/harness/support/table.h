/* A text table with aligned columns.
 *
 *     struct table table = {.alignment = "lr"};
 *     table_cell(&table, "kernel");
 *     table_cell(&table, "time");
 *     table_cell(&table, "%s", name);
 *     table_cell(&table, "%.1f µs", time);
 *     return table_print(&table, stdout, failure);
 */
#ifndef HARNESS_TABLE_H
#define HARNESS_TABLE_H

#include "harness/support/failure.h"

#include <stdio.h>

struct table {
    const char *alignment; /* one letter a column: 'l' for left, 'r' for right */
    int indent;            /* spaces before each line */
    /* Private: */
    char **cells;
    size_t count, capacity;
    bool out_of_memory;
};

/* Adds the next cell; a row ends when it is full. A failed allocation shows in table_print(). */
void table_cell(struct table *table, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Fills what is left of a started row with empty cells. */
void table_end_row(struct table *table);

/* Prints the table, and frees its cells. */
bool table_print(struct table *table, FILE *stream, struct failure *failure);

#endif
