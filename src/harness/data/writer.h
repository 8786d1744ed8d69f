/* Writes a changed copy of a file's logits: the same shape and values, in C order. */
#ifndef HARNESS_WRITER_H
#define HARNESS_WRITER_H

#include "harness/data/reader.h"

#include <stdio.h>

/* From .safetensors to .safetensors, the other tensors and the metadata are copied too. NumPy has
 * no bfloat16, so .npy gets those as float32. */
struct writer {
    const struct reader *source;
    enum file_format format;
    FILE *stream; /* the caller checks it for errors */
};

/* The size of the file to come, a new header aside. Needs no stream. */
uint64_t writer_size(const struct writer *writer);

bool writer_begin(const struct writer *writer, struct failure *failure);

/* `rows` are in the source's stored type, and of its width. */
void writer_add_rows(const struct writer *writer, const void *rows, size_t count);

bool writer_end(const struct writer *writer, struct failure *failure);

#endif
