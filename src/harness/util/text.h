/* Strings. Those returned here are kept until the program ends. */
#ifndef HARNESS_TEXT_H
#define HARNESS_TEXT_H

#include "harness/util/memory.h"

#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *vformat_text(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0), returns_nonnull));

/* Users' text as valid UTF-8 with '?' for each control character, so that it suits JSON and cannot
 * steer a terminal. */
char *printable(const char *text);

/* As a shell would need it typed: in quotes, unless it is a plain word. */
const char *shell_word(const char *text);

/* For a line that names a file: it can be pasted, and cannot steer a terminal. */
static inline const char *path_text(const char *path) { return printable(shell_word(path)); }

/* The parts that are neither NULL nor empty, with the separator between. */
const char *join_text(const char *separator, struct names parts);

/* Every part, empty ones included. */
struct names split_text(const char *text, const char *separator);

static inline bool same_text(const char *a, const char *b) { return strcmp(a, b) == 0; }

bool has_name(struct names names, const char *name);

/* Appends the name unless it is there. */
void add_name(struct names *names, const char *name);

/* Ignores case, as suits a file name's extension. */
bool ends_with(const char *text, const char *suffix);

/* Numbers for people: 128,256 and 0.95; 3.28 µs; 2.93×, or nothing for NAN; 6.1%. */
const char *number_text(double number);
const char *time_text(double microseconds);
const char *ratio_text(double ratio);
const char *percent_text(double fraction);

#endif
