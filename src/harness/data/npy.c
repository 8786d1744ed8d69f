/* The header is the text of a Python dictionary. It is scanned here, never evaluated. */
#include "harness/data/npy.h"

#include "harness/util/text.h"

#include <ctype.h>
#include <glib.h>
#include <inttypes.h>
#include <stdlib.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, G_N_ELEMENTSFSET = MAGIC_BYTES + 2 };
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

static bool take_string(const char **text, const char **word) {
    const char *quote = take(text, "\"") ? "\"" : "'";
    if (*quote == '\'' && !take(text, quote))
        return false;
    size_t length = strcspn(*text, quote);
    *word = keep(g_strndup(*text, length));
    *text += length;
    return take(text, quote);
}

static bool refuse_as_logits(const char *descr, const char *code, struct failure *failure) {
    if (*code == 'O')
        return fail(failure, "this array holds pickled Python objects, which topkp never "
                             "unpickles; " HOW_TO_CONVERT);
    if (same_text(code, "V2"))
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

static bool take_descr(const char **text, bool is_logits, struct layout *layout,
                       struct failure *failure) {
    const char *descr = NULL;
    if (take(text, "["))
        return fail(failure, "this is a structured array; save the field that you mean with "
                             "np.save(FILE, array[FIELD])");
    if (!take_string(text, &descr))
        return damaged(failure);
    layout->big_endian = descr[0] == '>';
    const char *code = descr[0] && strchr("<>=|", descr[0]) ? descr + 1 : descr;
    for (layout->type = 0; layout->type < STORED_TYPE_COUNT; layout->type++)
        if (g_strcmp0(code, stored_types[layout->type].npy) == 0 &&
            (is_real(layout->type) || !is_logits))
            return true;
    if (is_logits)
        return refuse_as_logits(descr, code, failure);
    if (*code == 'O')
        return fail(failure, "this array holds pickled Python objects, which topkp never "
                             "unpickles; pad the rows to one length with -1, and save integers");
    return fail(failure, "topkp does not read arrays of %s; " HOW_TO_SAVE_EDITS, descr);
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

static bool take_entry(const char **text, unsigned *seen, bool is_logits, struct layout *layout,
                       struct failure *failure) {
    const char *key = NULL;
    if (!take_string(text, &key) || !take(text, ":"))
        return damaged(failure);
    unsigned entry = same_text(key, "descr")           ? KEY_DESCR
                     : same_text(key, "fortran_order") ? KEY_ORDER
                     : same_text(key, "shape")         ? KEY_SHAPE
                                                       : 0;
    if (!entry || (*seen & entry))
        return damaged(failure);
    *seen |= entry;
    if (entry == KEY_DESCR)
        return take_descr(text, is_logits, layout, failure);
    return entry == KEY_ORDER ? take_order(text, layout, failure)
                              : take_shape(text, &layout->shape, failure);
}

static bool parse_dictionary(const char *text, bool is_logits, struct layout *layout,
                             struct failure *failure) {
    unsigned seen = 0;
    if (!take(&text, "{"))
        return damaged(failure);
    for (bool more = true; !take(&text, "}"); more = take(&text, ",")) {
        if (!more)
            return damaged(failure);
        if (!take_entry(&text, &seen, is_logits, layout, failure))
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

bool npy_parse(const struct file_head *head, bool is_logits, struct layout *layout,
               struct failure *failure) {
    if (!check_not_cut_off(head, G_N_ELEMENTSFSET, failure))
        return false;
    int version = head->bytes[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return fail(failure, "this is .npy version %d, and topkp reads 1 to 3; " HOW_TO_CONVERT,
                    version);
    size_t width = version == 1 ? 2 : 4;
    size_t length = 0;
    if (!read_header_length(head, G_N_ELEMENTSFSET, width, &length, failure))
        return false;
    *layout =
        (struct layout){.format = FORMAT_NPY, .data_offset = G_N_ELEMENTSFSET + width + length};
    const char *text =
        keep(g_strndup((const char *)head->bytes + G_N_ELEMENTSFSET + width, length));
    return parse_dictionary(text, is_logits, layout, failure) &&
           layout_count_rows(layout, is_logits, failure) &&
           check_end(head, layout->data_offset + layout_data_bytes(layout), failure);
}

void npy_write_header(FILE *stream, enum stored_type type, const struct shape *shape) {
    enum { ALIGNMENT = 64, PREFIX_BYTES = G_N_ELEMENTSFSET + 2 };
    const char *lengths = "";
    for (size_t axis = 0; axis < shape->axes; axis++)
        lengths = format_text("%s%" PRIu64 ", ", lengths, shape->lengths[axis]);
    const char *text = format_text("{'descr': '<%s', 'fortran_order': False, 'shape': (%s)}",
                                   stored_types[type].npy, lengths);
    int length = ((PREFIX_BYTES + (int)strlen(text)) / ALIGNMENT + 1) * ALIGNMENT - PREFIX_BYTES;
    fprintf(stream, "%s%c%c%c%c%-*s\n", magic, 1, 0, length & 0xFF, length >> 8, length - 1, text);
}
