#include "harness/data/layout.h"

#include "core/name_lists.h"
#include "harness/util/dtypes.h"
#include "harness/util/text.h"

#include <glib.h>
#include <inttypes.h>

const struct stored_type_facts stored_types[STORED_TYPE_COUNT] = {
    [STORED_FLOAT32] = {4, "f4", "F32"},   [STORED_FLOAT16] = {2, "f2", "F16"},
    [STORED_BFLOAT16] = {2, NULL, "BF16"}, [STORED_FLOAT64] = {8, "f8", "F64"},
    [STORED_INT16] = {2, "i2", "I16"},     [STORED_INT32] = {4, "i4", "I32"},
    [STORED_INT64] = {8, "i8", "I64"},     [STORED_UINT16] = {2, "u2", "U16"},
    [STORED_UINT32] = {4, "u4", "U32"},    [STORED_UINT64] = {8, "u8", "U64"},
    [STORED_BOOL] = {1, "b1", "BOOL"},
};

const char *stored_name(enum stored_type type) {
    return type == STORED_FLOAT64 ? "float64" : tkp_dtype_names[type];
}

struct names real_type_names(void) {
    struct names names = {0};
    for (enum stored_type type = 0; is_real(type); type++)
        APPEND(names, stored_name(type));
    return names;
}

bool parse_stored_type(const char *name, enum stored_type *type, struct failure *failure) {
    const char *in_full = dtype_in_full(keep(g_ascii_strdown(name, -1)));
    for (*type = 0; is_real(*type); ++*type)
        if (same_text(in_full, stored_name(*type)))
            return true;
    return fail_usage(failure, "unknown dtype '%s'; use one of %s", name,
                      join_text(", ", real_type_names()));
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

bool layout_count_rows(struct layout *layout, bool is_logits, struct failure *failure) {
    const struct shape *shape = &layout->shape;
    if (shape->axes == 0)
        return fail(failure, "this is a single number, not a row");
    uint64_t width = shape->lengths[shape->axes - 1];
    if (is_logits && (width < 1 || width > TKP_MAX_VOCAB))
        return fail(failure,
                    "the vocabulary (the last axis) is %" PRIu64 ", outside the limits of 1 to %d",
                    width, TKP_MAX_VOCAB);
    if (width > TKP_MAX_LIST)
        return fail(failure, "a row has %" PRIu64 " entries, more than the limit of %d", width,
                    TKP_MAX_LIST);
    uint64_t rows = 1;
    for (size_t axis = 0; axis + 1 < shape->axes; axis++) {
        rows *= shape->lengths[axis];
        if (shape->lengths[axis] > TKP_MAX_ROWS || rows > TKP_MAX_ROWS)
            return fail(failure, "there are more rows than the limit of %d", TKP_MAX_ROWS);
    }
    layout->rows = rows;
    layout->vocab = layout->width = width;
    return true;
}

uint64_t layout_data_bytes(const struct layout *layout) {
    return (uint64_t)layout->rows * layout->width * stored_size(layout->type);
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
