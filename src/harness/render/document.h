/* Headings, paragraphs and tables, worded once and then shown in a terminal, in Markdown or on the
 * page. All of it is plain UTF-8 text: each renderer escapes what its own format would act on.
 *
 *     struct document document = {0};
 *     add_heading(&document, "times", "Times");
 *     add_table(&document, "kernel|>time");
 *     add_entry(&document, "%s", name);
 *     add_entry(&document, "%s", time_text(time));
 *     print_document(&document, stdout);
 */
#ifndef HARNESS_DOCUMENT_H
#define HARNESS_DOCUMENT_H

#include "harness/util/text.h"

#include <jansson.h>
#include <stdio.h>

struct column {
    struct names entries; /* its title, then one for each row */
    bool aligns_right;
    bool is_key; /* it says which row this is, so every part of a folded table repeats it */
};

struct columns {
    LIST_OF(struct column);
};

/* A heading has an id and text, a paragraph only text, and a table neither. */
struct block {
    const char *id, *text;
    struct columns columns;
    size_t entry_count;
};

struct document {
    LIST_OF(struct block);
};

/* `id` names the section for the page's template; "title" is a document's own heading. */
void add_heading(struct document *document, const char *id, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void add_text(struct document *document, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* `titles` has a '|' between each two. A '*' before a title marks a key, and then a '>' a column
 * that aligns right. A column with nothing in it is not shown. */
void add_table(struct document *document, const char *titles);

/* Adds more titles to the last table, before its first entry. */
void add_columns(struct document *document, const char *titles);

/* Adds one column whose title may be anyone's text. `marks` is "", "*", ">" or "*>". */
void add_column(struct document *document, const char *marks, const char *title);

/* Adds the next entry to the last table, whose rows end when they are full. */
void add_entry(struct document *document, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* For renderers: the columns that have something in them. */
struct columns filled_columns(const struct block *table);

/* Text is wrapped, and tables are folded, to the terminal's width. */
void print_document(const struct document *document, FILE *stream);
void print_markdown(const struct document *document, FILE *stream);

/* For --json: prints on standard output, and releases the value. */
void print_json(json_t *value);

#endif
