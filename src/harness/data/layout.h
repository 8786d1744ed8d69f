/* Where a file keeps an array, and in what form. */
#ifndef HARNESS_LAYOUT_H
#define HARNESS_LAYOUT_H

#include "harness/util/failure.h"
#include "harness/util/memory.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are read as little-endian");

enum { MAX_FILE_AXES = 8, MAX_HEADER_BYTES = 4 << 20 };

enum file_format { FORMAT_NPY, FORMAT_SAFETENSORS, FORMAT_RAW };

/* The library's dtypes and float64, which hold logits; then those of token ids and masks. */
enum stored_type {
    STORED_FLOAT32 = TKP_FLOAT32,
    STORED_FLOAT16 = TKP_FLOAT16,
    STORED_BFLOAT16 = TKP_BFLOAT16,
    STORED_FLOAT64,
    STORED_INT16,
    STORED_INT32,
    STORED_INT64,
    STORED_UINT16,
    STORED_UINT32,
    STORED_UINT64,
    STORED_BOOL,
    STORED_TYPE_COUNT
};

/* Each type's size, and its name in each format. */
extern const struct stored_type_facts {
    size_t size;
    const char *npy, *safetensors;
} stored_types[STORED_TYPE_COUNT];

static inline size_t stored_size(enum stored_type type) { return stored_types[type].size; }
static inline bool is_real(enum stored_type type) { return type <= STORED_FLOAT64; }

/* These are for the real types. The library gets float64 rounded to float32. */
struct names real_type_names(void);
const char *stored_name(enum stored_type type);
bool parse_stored_type(const char *name, enum stored_type *type, struct failure *failure);
tkp_dtype working_dtype(enum stored_type type);

struct shape {
    size_t axes;
    uint64_t lengths[MAX_FILE_AXES];
};

struct layout {
    enum file_format format;
    enum stored_type type;
    bool big_endian, fortran_order;
    struct shape shape;
    uint64_t data_offset;
    /* Set by layout_count_rows(): */
    size_t rows, width; /* the last axis is a row, and the others count them */
    size_t vocab;       /* the columns that hold logits, before any padding */
};

/* What the parsers see of a file. */
struct file_head {
    const unsigned char *bytes;
    size_t length; /* all of the file, or at least MAX_HEAD_BYTES */
    uint64_t file_size;
    unsigned char last_byte;
};

enum { MAX_HEAD_BYTES = MAX_HEADER_BYTES + 16 }; /* a header, and the fields before it */

/* What a caller wants of a file, which decides what is refused and in which words. */
struct wanted_array {
    bool is_logits;     /* else it is for an edit: token ids, a mask or biases */
    const char *tensor; /* NULL for the only one. An edit takes the only one under any name. */
};

#define HOW_TO_SAVE_EDITS                                                                          \
    "save token ids and bitmasks as int32, other masks as bool, and biases as float32"

bool shape_add_axis(struct shape *shape, uint64_t length, struct failure *failure);

/* Sets the counts from the shape, and holds them to the library's limits. */
bool layout_count_rows(struct layout *layout, bool is_logits, struct failure *failure);

uint64_t layout_data_bytes(const struct layout *layout);

/* Fails if the file ends before byte `needed`. */
bool check_not_cut_off(const struct file_head *head, uint64_t needed, struct failure *failure);

/* Reads a header's little-endian length field of `width` bytes at `offset`, and checks that the
 * header after it is whole and within the limit. */
bool read_header_length(const struct file_head *head, size_t offset, size_t width, size_t *length,
                        struct failure *failure);

#endif
