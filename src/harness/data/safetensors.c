#include "harness/data/safetensors.h"

#include "harness/util/text.h"

#include <jansson.h>

enum { LENGTH_BYTES = 8 };

/* The format has no magic number: look for a length below 2^32 and the start of a JSON object. */
bool safetensors_recognise(const struct file_head *head) {
    const unsigned char *json = head->bytes + LENGTH_BYTES;
    return head->length > LENGTH_BYTES && memcmp(head->bytes + 4, "\0\0\0\0{", 5) == 0 &&
           (head->length == LENGTH_BYTES + 1 || (json[1] && strchr("\"} \t\r\n", json[1])));
}

static bool damaged(struct failure *failure, const char *reason) {
    return fail(failure, "the .safetensors header is damaged (%s); save the file again", reason);
}

static bool read_offsets(json_t *tensor, json_int_t *begin, json_int_t *end,
                         struct failure *failure) {
    return (json_unpack(tensor, "{s:[II!]}", "data_offsets", begin, end) == 0 && *begin >= 0 &&
            *begin <= *end) ||
           damaged(failure, "bad data_offsets");
}

static bool check_all_present(json_t *tensors, const struct file_head *head, uint64_t data_offset,
                              struct failure *failure) {
    const char *name = NULL;
    json_t *tensor = NULL;
    json_int_t last = 0;
    json_object_foreach (tensors, name, tensor) {
        json_int_t begin = 0;
        json_int_t end = 0;
        if (!read_offsets(tensor, &begin, &end, failure))
            return false;
        last = end > last ? end : last;
    }
    return check_not_cut_off(head, data_offset + (uint64_t)last, failure);
}

/* As many as a message has room for. */
static const char *list_names(json_t *tensors) {
    enum { MOST_BYTES = 1500 };
    struct names names = {0};
    size_t bytes = 0;
    const char *name = NULL;
    json_t *tensor = NULL;
    json_object_foreach (tensors, name, tensor) {
        bytes += strlen(name) + strlen(", ");
        if (bytes > MOST_BYTES)
            return format_text("%s and %zu more", join_text(", ", names),
                               json_object_size(tensors) - names.count);
        APPEND(names, name);
    }
    return join_text(", ", names);
}

static bool choose_tensor(json_t *tensors, struct wanted_array *wanted, struct failure *failure) {
    size_t count = json_object_size(tensors);
    if (count == 0)
        return fail(failure, "this .safetensors file holds no tensor");
    if (count == 1 && !(wanted->is_logits && wanted->tensor))
        wanted->tensor = json_object_iter_key(json_object_iter(tensors));
    if (!wanted->tensor)
        return fail_usage(failure, "the file holds %zu tensors; name one with --tensor: %s", count,
                          list_names(tensors));
    return json_object_get(tensors, wanted->tensor) ||
           fail_usage(failure, "there is no tensor '%s'; %s: %s", wanted->tensor,
                      wanted->is_logits ? "--tensor may be" : "the file holds",
                      list_names(tensors));
}

static bool read_type(json_t *tensor, struct wanted_array wanted, enum stored_type *type,
                      struct failure *failure) {
    const char *dtype = json_string_value(json_object_get(tensor, "dtype"));
    if (!dtype)
        return damaged(failure, "no dtype");
    for (*type = 0; *type < STORED_TYPE_COUNT; ++*type)
        if (same_text(dtype, stored_types[*type].safetensors) &&
            (is_real(*type) || !wanted.is_logits))
            return true;
    if (!wanted.is_logits)
        return fail(failure, "topkp does not read tensors of %s; " HOW_TO_SAVE_EDITS, dtype);
    return fail(failure,
                "'%s' is %s tensor (%s), not F32, F16, BF16 or F64; if it holds logits, save "
                "tensor.float() instead",
                wanted.tensor,
                dtype[0] == 'I' || dtype[0] == 'U' ? "an integer" : "another kind of", dtype);
}

static bool read_shape(json_t *tensor, struct shape *shape, struct failure *failure) {
    json_t *lengths = json_object_get(tensor, "shape");
    if (!json_is_array(lengths))
        return damaged(failure, "no shape");
    for (size_t axis = 0; axis < json_array_size(lengths); axis++) {
        json_t *length = json_array_get(lengths, axis);
        if (!json_is_integer(length) || json_integer_value(length) < 0)
            return damaged(failure, "bad shape");
        if (!shape_add_axis(shape, (uint64_t)json_integer_value(length), failure))
            return false;
    }
    return true;
}

static bool read_tensor(json_t *tensor, struct wanted_array wanted, struct layout *layout,
                        struct failure *failure) {
    json_int_t begin = 0;
    json_int_t end = 0;
    if (!read_type(tensor, wanted, &layout->type, failure) ||
        !read_shape(tensor, &layout->shape, failure) ||
        !layout_count_rows(layout, wanted.is_logits, failure) ||
        !read_offsets(tensor, &begin, &end, failure))
        return false;
    layout->data_offset += (uint64_t)begin;
    return (uint64_t)(end - begin) == layout_data_bytes(layout) ||
           damaged(failure, "shape and data_offsets disagree");
}

bool safetensors_parse(const struct file_head *head, struct wanted_array wanted,
                       struct layout *layout, struct failure *failure) {
    size_t length = 0;
    if (!read_header_length(head, 0, LENGTH_BYTES, &length, failure))
        return false;
    json_error_t error;
    json_t *tensors = json_loadb((const char *)head->bytes + LENGTH_BYTES, length,
                                 JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
    if (!tensors)
        return damaged(failure, error.text);
    json_object_del(tensors, "__metadata__");
    *layout = (struct layout){.format = FORMAT_SAFETENSORS, .data_offset = LENGTH_BYTES + length};
    bool ok = check_all_present(tensors, head, layout->data_offset, failure) &&
              choose_tensor(tensors, &wanted, failure) &&
              read_tensor(json_object_get(tensors, wanted.tensor), wanted, layout, failure);
    json_decref(tensors);
    return ok;
}

void safetensors_write_header(FILE *stream, const struct layout *layout) {
    enum { ALIGNMENT = 8 };
    json_t *shape = json_array();
    for (size_t axis = 0; axis < layout->shape.axes; axis++)
        json_array_append_new(shape, json_integer((json_int_t)layout->shape.lengths[axis]));
    json_t *header = json_pack("{s:{s:s,s:o,s:[i,I]}}", "logits", "dtype",
                               stored_types[layout->type].safetensors, "shape", shape,
                               "data_offsets", 0, (json_int_t)layout_data_bytes(layout));
    const char *text = keep(json_dumps(header, JSON_COMPACT));
    json_decref(header);
    uint64_t length = (strlen(text) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    fwrite(&length, LENGTH_BYTES, 1, stream);
    fprintf(stream, "%-*s", (int)length, text);
}
