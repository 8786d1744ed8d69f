/* Headings, paragraphs and tables, worded once and then shown in a terminal, in Markdown or on the
 * page. All of it is plain UTF-8 text: each renderer escapes what its own format would act on.
 *
 *     struct document document = document_start();
 *     add_heading(&document, "times", "Times");
 *     add_table(&document, "lr", "kernel|time");
 *     add_cell(&document, "%s", name);
 *     add_cell(&document, "%s", time_text(time).text);
 *     return print_document(&document, stdout, failure);
 */
#ifndef HARNESS_DOCUMENT_H
#define HARNESS_DOCUMENT_H

#include "harness/support/failure.h"

#include <jansson.h>
#include <stdio.h>

struct document {
    /* Each is {"heading", "id"}, {"text"} or {"alignment", "cells"}, the column titles first.
     * NULL once an allocation has failed, which the renderers report. */
    json_t *blocks;
};

struct document document_start(void);

/* `id` names the section for the page's template; "title" is a document's own heading. */
void add_heading(struct document *document, const char *id, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void add_text(struct document *document, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* `alignment` has an 'l' or 'r' for each column, and `titles` a '|' between each two. Columns
 * beyond those (all, for NULL) take the first cells that are added as their titles. */
void add_table(struct document *document, const char *alignment, const char *titles);

/* Adds to the table that was added last. */
void add_cell(struct document *document, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Both release the document. */
bool print_document(struct document *document, FILE *stream, struct failure *failure);
bool print_markdown(struct document *document, FILE *stream, struct failure *failure);

/* Members of a JSON object: "" and 0 where there is none. */
const char *text_in(const json_t *object, const char *key);
double number_in(const json_t *object, const char *key);

#endif
