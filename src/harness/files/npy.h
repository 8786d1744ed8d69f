/* NumPy's .npy format, versions 1 to 3. */
#ifndef HARNESS_NPY_H
#define HARNESS_NPY_H

#include "harness/files/layout.h"

#include <stdio.h>

bool npy_recognise(const struct file_head *head);
bool npy_parse(const struct file_head *head, struct layout *layout, struct failure *failure);

/* Starts a file in C order. `kind` is 'f' or 'i', and `item_size` is in bytes. */
void npy_write_header(FILE *stream, char kind, size_t item_size, const struct shape *shape);

#endif
