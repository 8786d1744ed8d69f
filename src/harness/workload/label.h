/* Users' text, made fit for a terminal and for JSON. */
#ifndef HARNESS_LABEL_H
#define HARNESS_LABEL_H

#include <stddef.h>

/* Copies what fits of `text`, with '?' for control characters and, if the result is not UTF-8,
 * for every byte outside ASCII. */
void copy_label(char *label, size_t size, const char *text);

#endif
