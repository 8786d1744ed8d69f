/* The header is the text of a Python dictionary. It is scanned here, never evaluated. */
#include "harness/files/npy.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, LENGTH_OFFSET = MAGIC_BYTES + 2, WORD_BYTES = 32 };
enum { KEY_DESCR = 1, KEY_ORDER = 2, KEY_SHAPE = 4, ALL_KEYS = 7 };

#define HOW_TO_CONVERT "save the logits with np.save(FILE, np.asarray(logits, dtype=np.float32))"

bool npy_recognise(const struct file_head *head) {
    return memcmp(head->bytes, magic, head->length < MAGIC_BYTES ? head->length : MAGIC_BYTES) == 0;
}

static bool damaged(struct failure *failure) {
    return fail(failure, "the .npy header is damaged; save the file again");
}

static void skip_spaces(const char **text) { *text += strspn(*text, " \t\r\n"); }

/* Steps over `token` if it comes next. */
static bool take(const char **text, const char *token) {
    skip_spaces(text);
    if (strncmp(*text, token, strlen(token)) != 0)
        return false;
    *text += strlen(token);
    return true;
}

static bool take_string(const char **text, char word[WORD_BYTES]) {
    const char *quote = take(text, "\"") ? "\"" : "'";
    if (*quote == '\'' && !take(text, quote))
        return false;
    size_t length = strcspn(*text, quote);
    if (length >= WORD_BYTES)
        return false;
    memcpy(word, *text, length);
    word[length] = '\0';
    *text += length;
    return take(text, quote);
}

static bool refuse_descr(const char *descr, const char *code, struct failure *failure) {
    if (*code == 'O')
        return fail(failure, "this array holds pickled Python objects, which topkp never "
                             "unpickles; " HOW_TO_CONVERT);
    if (strcmp(code, "V2") == 0)
        return fail(failure, "this array holds untyped 2-byte items, as NumPy saves bfloat16; "
                             "use .safetensors, or " HOW_TO_CONVERT);
    if (*code == 'i' || *code == 'u')
        return fail(failure,
                    "this is an integer array (%s), perhaps token ids; if they are logits, "
                    "convert them with np.save(FILE, array.astype(np.float32))",
                    descr);
    const char *kind = *code == 'b' ? "boolean" : *code == 'c' ? "complex" : "of another type";
    return fail(failure, "this array is %s (%s), not float16, float32 or float64; " HOW_TO_CONVERT,
                *code == 'U' || *code == 'S' ? "text" : kind, descr);
}

static bool take_descr(const char **text, struct layout *layout, struct failure *failure) {
    char descr[WORD_BYTES];
    if (take(text, "["))
        return fail(failure, "this is a structured array; save its field of logits with "
                             "np.save(FILE, array[FIELD])");
    if (!take_string(text, descr))
        return damaged(failure);
    layout->big_endian = descr[0] == '>';
    const char *code = descr[0] && strchr("<>=|", descr[0]) ? descr + 1 : descr;
    if (strcmp(code, "f2") == 0)
        layout->type = STORED_FLOAT16;
    else if (strcmp(code, "f4") == 0)
        layout->type = STORED_FLOAT32;
    else if (strcmp(code, "f8") == 0)
        layout->type = STORED_FLOAT64;
    else
        return refuse_descr(descr, code, failure);
    return true;
}

static bool take_order(const char **text, struct layout *layout, struct failure *failure) {
    layout->fortran_order = take(text, "True");
    return layout->fortran_order || take(text, "False") || damaged(failure);
}

static bool take_shape(const char **text, struct shape *shape, struct failure *failure) {
    if (!take(text, "("))
        return damaged(failure);
    for (bool more = true; !take(text, ")"); more = take(text, ",")) {
        if (!more || !isdigit((unsigned char)**text))
            return damaged(failure);
        char *end = NULL;
        if (!shape_add_axis(shape, strtoull(*text, &end, 10), failure))
            return false;
        *text = end;
        take(text, "L"); /* Python 2's long integers */
    }
    return true;
}

static bool take_entry(const char **text, unsigned *seen, struct layout *layout,
                       struct failure *failure) {
    char key[WORD_BYTES];
    if (!take_string(text, key) || !take(text, ":"))
        return damaged(failure);
    unsigned entry = strcmp(key, "descr") == 0           ? KEY_DESCR
                     : strcmp(key, "fortran_order") == 0 ? KEY_ORDER
                     : strcmp(key, "shape") == 0         ? KEY_SHAPE
                                                         : 0;
    if (!entry || (*seen & entry))
        return damaged(failure);
    *seen |= entry;
    if (entry == KEY_DESCR)
        return take_descr(text, layout, failure);
    return entry == KEY_ORDER ? take_order(text, layout, failure)
                              : take_shape(text, &layout->shape, failure);
}

static bool parse_dictionary(const char *text, struct layout *layout, struct failure *failure) {
    unsigned seen = 0;
    if (!take(&text, "{"))
        return damaged(failure);
    for (bool more = true; !take(&text, "}"); more = take(&text, ",")) {
        if (!more)
            return damaged(failure);
        if (!take_entry(&text, &seen, layout, failure))
            return false;
    }
    skip_spaces(&text);
    return (seen == ALL_KEYS && !*text) || damaged(failure);
}

/* np.save can be called again and again on one open file. Reading only the first array would
 * silently drop the other rows. */
static bool check_end(const struct file_head *head, uint64_t end, struct failure *failure) {
    if (end < head->file_size)
        return fail(failure,
                    "%" PRIu64 " bytes follow the array; if several arrays were saved into this "
                    "file, join them with np.vstack and save once",
                    head->file_size - end);
    return check_not_cut_off(head, end, failure);
}

bool npy_parse(const struct file_head *head, struct layout *layout, struct failure *failure) {
    if (!check_not_cut_off(head, LENGTH_OFFSET, failure))
        return false;
    int version = head->bytes[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return fail(failure, "this is .npy version %d, and topkp reads 1 to 3; " HOW_TO_CONVERT,
                    version);
    size_t width = version == 1 ? 2 : 4;
    size_t length = 0;
    if (!read_header_length(head, LENGTH_OFFSET, width, &length, failure))
        return false;
    *layout = (struct layout){.format = FORMAT_NPY, .data_offset = LENGTH_OFFSET + width + length};
    char *text = strndup((const char *)head->bytes + LENGTH_OFFSET + width, length);
    bool ok = text ? parse_dictionary(text, layout, failure) : fail(failure, "out of memory");
    free(text);
    return ok && layout_count_rows(layout, failure) &&
           check_end(head, layout->data_offset + layout_data_bytes(layout), failure);
}

void npy_write_header(FILE *stream, char kind, size_t item_size, const struct shape *shape) {
    enum { ALIGNMENT = 64, PREFIX_BYTES = LENGTH_OFFSET + 2, BYTES_PER_AXIS = 24 };
    char text[64 + MAX_FILE_AXES * BYTES_PER_AXIS];
    int used = snprintf(text, sizeof text, "{'descr': '<%c%zu', 'fortran_order': False, 'shape': (",
                        kind, item_size);
    for (size_t axis = 0; axis < shape->axes; axis++)
        used += snprintf(text + used, sizeof text - used, "%" PRIu64 ", ", shape->lengths[axis]);
    used += snprintf(text + used, sizeof text - used, ")}");
    int length = ((PREFIX_BYTES + used) / ALIGNMENT + 1) * ALIGNMENT - PREFIX_BYTES;
    fprintf(stream, "%s%c%c%c%c%-*s\n", magic, 1, 0, length & 0xFF, length >> 8, length - 1, text);
}
