#include "harness/files/safetensors.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { LENGTH_BYTES = 8 };

static const char *const type_names[STORED_TYPE_COUNT] = {
    [STORED_FLOAT32] = "F32",
    [STORED_FLOAT16] = "F16",
    [STORED_BFLOAT16] = "BF16",
    [STORED_FLOAT64] = "F64",
};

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
    json_object_foreach(tensors, name, tensor) {
        json_int_t begin = 0;
        json_int_t end = 0;
        if (!read_offsets(tensor, &begin, &end, failure))
            return false;
        last = end > last ? end : last;
    }
    return check_not_cut_off(head, data_offset + (uint64_t)last, failure);
}

/* Ends the message with the tensors' names, as many as fit. */
static bool list_names(json_t *tensors, struct failure *failure) {
    enum { LIST_END = sizeof failure->message * 3 / 4 };
    size_t left = json_object_size(tensors);
    const char *separator = ": ";
    const char *name = NULL;
    json_t *tensor = NULL;
    json_object_foreach(tensors, name, tensor) {
        size_t used = strlen(failure->message);
        char *end = failure->message + used;
        if (used + strlen(name) > LIST_END) {
            snprintf(end, sizeof failure->message - used, " and %zu more", left);
            break;
        }
        snprintf(end, sizeof failure->message - used, "%s%s", separator, name);
        separator = ", ";
        left--;
    }
    return false;
}

static bool choose_tensor(json_t *tensors, const char **name, struct failure *failure) {
    size_t count = json_object_size(tensors);
    if (count == 0)
        return fail(failure, "this .safetensors file holds no tensor");
    if (!*name && count == 1)
        *name = json_object_iter_key(json_object_iter(tensors));
    if (!*name)
        fail_usage(failure, "the file holds %zu tensors; name one with --tensor", count);
    else if (!json_object_get(tensors, *name))
        fail_usage(failure, "there is no tensor '%s'; --tensor may be", *name);
    else
        return true;
    return list_names(tensors, failure);
}

static bool read_type(json_t *tensor, const char *name, enum stored_type *type,
                      struct failure *failure) {
    const char *dtype = json_string_value(json_object_get(tensor, "dtype"));
    if (!dtype)
        return damaged(failure, "no dtype");
    for (*type = 0; *type < STORED_TYPE_COUNT; ++*type)
        if (strcmp(dtype, type_names[*type]) == 0)
            return true;
    return fail(failure,
                "'%s' is %s tensor (%s), not F32, F16, BF16 or F64; if it holds logits, save "
                "tensor.float() instead",
                name, dtype[0] == 'I' || dtype[0] == 'U' ? "an integer" : "another kind of", dtype);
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

static bool read_tensor(json_t *tensor, const char *name, struct layout *layout,
                        struct failure *failure) {
    json_int_t begin = 0;
    json_int_t end = 0;
    if (!read_type(tensor, name, &layout->type, failure) ||
        !read_shape(tensor, &layout->shape, failure) || !layout_count_rows(layout, failure) ||
        !read_offsets(tensor, &begin, &end, failure))
        return false;
    layout->data_offset += (uint64_t)begin;
    return (uint64_t)(end - begin) == layout_data_bytes(layout) ||
           damaged(failure, "shape and data_offsets disagree");
}

bool safetensors_parse(const struct file_head *head, const char *name, struct layout *layout,
                       struct failure *failure) {
    size_t length = 0;
    if (!read_header_length(head, 0, LENGTH_BYTES, &length, failure))
        return false;
    json_error_t error;
    errno = 0; /* jansson reports some failed allocations as bad syntax */
    json_t *tensors = json_loadb((const char *)head->bytes + LENGTH_BYTES, length,
                                 JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
    if (!tensors)
        return errno == ENOMEM ? fail(failure, "out of memory") : damaged(failure, error.text);
    json_object_del(tensors, "__metadata__");
    *layout = (struct layout){.format = FORMAT_SAFETENSORS, .data_offset = LENGTH_BYTES + length};
    bool ok = check_all_present(tensors, head, layout->data_offset, failure) &&
              choose_tensor(tensors, &name, failure) &&
              read_tensor(json_object_get(tensors, name), name, layout, failure);
    json_decref(tensors);
    return ok;
}

bool safetensors_write_header(FILE *stream, const struct layout *layout, struct failure *failure) {
    enum { ALIGNMENT = 8 };
    json_t *shape = json_array();
    bool whole = true;
    for (size_t axis = 0; axis < layout->shape.axes; axis++)
        whole &= json_array_append_new(shape, json_integer(layout->shape.lengths[axis])) == 0;
    json_t *header =
        json_pack("{s:{s:s,s:o,s:[i,I]}}", "logits", "dtype", type_names[layout->type], "shape",
                  shape, "data_offsets", 0, (json_int_t)layout_data_bytes(layout));
    char text[512];
    size_t used = whole && header ? json_dumpb(header, text, sizeof text, JSON_COMPACT) : 0;
    json_decref(header);
    if (used == 0)
        return fail(failure, "out of memory");
    uint64_t length = (used + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    fwrite(&length, LENGTH_BYTES, 1, stream);
    fprintf(stream, "%-*.*s", (int)length, (int)used, text);
    return true;
}
