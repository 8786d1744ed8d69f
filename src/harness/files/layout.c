#include "harness/files/layout.h"

#include "harness/support/dtypes.h"
#include "kernels/half.h"

#include <inttypes.h>
#include <strings.h>

size_t stored_size(enum stored_type type) {
    return type == STORED_FLOAT64 ? sizeof(double) : tkp_dtype_size((tkp_dtype)type);
}

const char *stored_name(enum stored_type type) {
    return type == STORED_FLOAT64 ? "float64" : dtype_name((tkp_dtype)type);
}

bool parse_stored_type(const char *name, enum stored_type *type, struct failure *failure) {
    tkp_dtype dtype = TKP_FLOAT32;
    bool is_float64 = strcasecmp(name, "float64") == 0 || strcasecmp(name, "f64") == 0;
    if (!is_float64 && !parse_dtype(name, &dtype, failure))
        return fail_usage(failure, "unknown dtype '%s'; use float32, float16, bfloat16 or float64",
                          name);
    *type = is_float64 ? STORED_FLOAT64 : (enum stored_type)dtype;
    return true;
}

tkp_dtype working_dtype(enum stored_type type) {
    return type == STORED_FLOAT64 ? TKP_FLOAT32 : (tkp_dtype)type;
}

bool shape_add_axis(struct shape *shape, uint64_t length, struct failure *failure) {
    if (shape->axes == MAX_FILE_AXES)
        return fail(failure, "the array has more axes than the limit of %d", MAX_FILE_AXES);
    shape->lengths[shape->axes++] = length;
    return true;
}

bool layout_count_rows(struct layout *layout, struct failure *failure) {
    const struct shape *shape = &layout->shape;
    if (shape->axes == 0)
        return fail(failure, "this is a single number, not a row of logits");
    uint64_t vocab = shape->lengths[shape->axes - 1];
    if (vocab < 1 || vocab > TKP_MAX_VOCAB)
        return fail(failure,
                    "the vocabulary (the last axis) is %" PRIu64 ", outside the limits of 1 to %d",
                    vocab, TKP_MAX_VOCAB);
    uint64_t rows = 1;
    for (size_t axis = 0; axis + 1 < shape->axes; axis++) {
        rows *= shape->lengths[axis];
        if (shape->lengths[axis] > TKP_MAX_ROWS || rows > TKP_MAX_ROWS)
            return fail(failure, "there are more rows than the limit of %d", TKP_MAX_ROWS);
    }
    layout->rows = rows;
    layout->vocab = vocab;
    return true;
}

uint64_t layout_data_bytes(const struct layout *layout) {
    return (uint64_t)layout->rows * layout->vocab * stored_size(layout->type);
}

bool check_not_cut_off(const struct file_head *head, uint64_t needed, struct failure *failure) {
    return needed <= head->file_size ||
           fail(failure,
                "the file is cut off: it has %" PRIu64 " bytes and needs at least %" PRIu64
                "; copy or save it again",
                head->file_size, needed);
}

bool read_header_length(const struct file_head *head, size_t offset, size_t width, size_t *length,
                        struct failure *failure) {
    if (!check_not_cut_off(head, offset + width, failure))
        return false;
    uint64_t field = 0;
    memcpy(&field, head->bytes + offset, width);
    if (field > MAX_HEADER_BYTES)
        return fail(failure, "the header has %" PRIu64 " bytes, more than the limit of %d", field,
                    MAX_HEADER_BYTES);
    *length = field;
    return check_not_cut_off(head, offset + width + field, failure);
}
