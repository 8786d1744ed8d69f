/* The .safetensors format: a length, a JSON list of tensors, then their bytes. */
#ifndef HARNESS_SAFETENSORS_H
#define HARNESS_SAFETENSORS_H

#include "harness/data/layout.h"

#include <stdio.h>

bool safetensors_recognise(const struct file_head *head);
bool safetensors_parse(const struct file_head *head, struct wanted_array wanted,
                       struct layout *layout, struct failure *failure);

/* Starts a file of one tensor, "logits", with this layout's type and shape. */
void safetensors_write_header(FILE *stream, const struct layout *layout);

#endif
