/* NumPy's .npy format, versions 1 to 3. */
#ifndef HARNESS_NPY_H
#define HARNESS_NPY_H

#include "harness/data/layout.h"

#include <stdio.h>

bool npy_recognise(const struct file_head *head);
bool npy_parse(const struct file_head *head, bool is_logits, struct layout *layout,
               struct failure *failure);

/* Starts a file in C order. NumPy has every type but bfloat16. */
void npy_write_header(FILE *stream, enum stored_type type, const struct shape *shape);

#endif
