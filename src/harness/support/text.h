/* Small string helpers. */
#ifndef HARNESS_TEXT_H
#define HARNESS_TEXT_H

#include <stdarg.h>
#include <stdbool.h>

/* printf into a new string, which the caller frees. NULL when memory runs out. */
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
char *vformat_text(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

/* Replaces control characters with '?', so that a name from a file cannot steer a terminal. */
void make_printable(char *text);

/* Ignores case, as suits a file name's extension. */
bool ends_with(const char *text, const char *suffix);

#endif
