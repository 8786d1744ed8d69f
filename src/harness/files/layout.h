/* Where a file keeps its logits, and in what form. */
#ifndef HARNESS_LAYOUT_H
#define HARNESS_LAYOUT_H

#include "harness/support/failure.h"

#include <topkp.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are read as little-endian");

enum { MAX_FILE_AXES = 8, MAX_HEADER_BYTES = 4 << 20 };

enum file_format { FORMAT_NPY, FORMAT_SAFETENSORS, FORMAT_RAW };

/* The library's dtypes, and one that it lacks. */
enum stored_type {
    STORED_FLOAT32 = TKP_FLOAT32,
    STORED_FLOAT16 = TKP_FLOAT16,
    STORED_BFLOAT16 = TKP_BFLOAT16,
    STORED_FLOAT64,
    STORED_TYPE_COUNT
};

struct shape {
    size_t axes;
    uint64_t lengths[MAX_FILE_AXES]; /* the last is the vocabulary */
};

struct layout {
    enum file_format format;
    enum stored_type type;
    bool big_endian, fortran_order;
    struct shape shape;
    uint64_t data_offset;
    size_t rows, vocab; /* set by layout_count_rows() */
};

/* What the parsers see of a file. */
struct file_head {
    const unsigned char *bytes;
    size_t length; /* all of the file, or at least MAX_HEAD_BYTES */
    uint64_t file_size;
    unsigned char last_byte;
};

enum { MAX_HEAD_BYTES = MAX_HEADER_BYTES + 16 }; /* a header, and the fields before it */

size_t stored_size(enum stored_type type);
const char *stored_name(enum stored_type type);
bool parse_stored_type(const char *name, enum stored_type *type, struct failure *failure);

/* The dtype that the library gets: float64 is rounded to float32. */
tkp_dtype working_dtype(enum stored_type type);

bool shape_add_axis(struct shape *shape, uint64_t length, struct failure *failure);

/* Sets `rows` and `vocab` from the shape, and holds them to the library's limits. */
bool layout_count_rows(struct layout *layout, struct failure *failure);

uint64_t layout_data_bytes(const struct layout *layout);

/* Fails if the file ends before byte `needed`. */
bool check_not_cut_off(const struct file_head *head, uint64_t needed, struct failure *failure);

/* Reads a header's little-endian length field of `width` bytes at `offset`, and checks that the
 * header after it is whole and within the limit. */
bool read_header_length(const struct file_head *head, size_t offset, size_t width, size_t *length,
                        struct failure *failure);

#endif
