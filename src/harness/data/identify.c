#include "harness/data/identify.h"

#include "harness/data/foreign.h"
#include "harness/data/npy.h"
#include "harness/data/safetensors.h"
#include "harness/model/parse.h"

#include <inttypes.h>

static bool parse_vocab(const char *text, size_t *vocab, struct failure *failure) {
    double number = 1;
    bool ok =
        parse_number("--vocab", text, (struct range){1, TKP_MAX_VOCAB}, true, &number, failure);
    *vocab = ok ? (size_t)number : 1;
    return ok || fail_usage(failure, "a file's --vocab is one whole number from 1 to %d, not '%s'",
                            TKP_MAX_VOCAB, text);
}

static bool describe_raw_dump(const struct file_head *head, const struct logits_hints *hints,
                              struct layout *layout, struct failure *failure) {
    if (!hints->vocab || !hints->dtype)
        return fail_usage(failure, "this is neither .npy nor .safetensors; if it is a raw dump, "
                                   "give both --vocab and --dtype");
    *layout = (struct layout){.format = FORMAT_RAW};
    size_t vocab = 0;
    if (!parse_vocab(hints->vocab, &vocab, failure) ||
        !parse_stored_type(hints->dtype, &layout->type, failure))
        return false;
    uint64_t row_bytes = vocab * stored_size(layout->type);
    if (head->file_size % row_bytes != 0)
        return fail(failure,
                    "%" PRIu64 " bytes are not whole rows of %zu %s logits (%" PRIu64
                    " bytes each); the file is cut off, or --vocab or --dtype is wrong",
                    head->file_size, vocab, stored_name(layout->type), row_bytes);
    layout->shape = (struct shape){2, {head->file_size / row_bytes, vocab}};
    return layout_count_rows(layout, true, failure);
}

/* Engines round the vocabulary up, and leave anything at all in the columns past it. */
static bool drop_padding(const char *vocab, struct layout *layout, struct failure *failure) {
    if (vocab && !parse_vocab(vocab, &layout->vocab, failure))
        return false;
    return layout->vocab <= layout->width ||
           fail_usage(failure, "--vocab is %zu, but the file's rows have only %zu logits",
                      layout->vocab, layout->width);
}

bool identify_logits(const struct file_head *head, const struct logits_hints *hints,
                     struct layout *layout, struct failure *failure) {
    if (head->length == 0)
        return fail(failure, "the file is empty");
    if (npy_recognise(head))
        return npy_parse(head, true, layout, failure) &&
               (hints->keeps_width || drop_padding(hints->vocab, layout, failure));
    if (safetensors_recognise(head))
        return safetensors_parse(head, (struct wanted_array){true, hints->tensor}, layout,
                                 failure) &&
               (hints->keeps_width || drop_padding(hints->vocab, layout, failure));
    return check_not_foreign(head, true, failure) &&
           describe_raw_dump(head, hints, layout, failure);
}

bool identify_edit(const struct file_head *head, const char *name, struct layout *layout,
                   struct failure *failure) {
    if (head->length == 0)
        return fail(failure, "the file is empty");
    if (npy_recognise(head))
        return npy_parse(head, false, layout, failure);
    if (safetensors_recognise(head))
        return safetensors_parse(head, (struct wanted_array){false, name}, layout, failure);
    return check_not_foreign(head, false, failure) &&
           fail(failure, "this is neither .npy nor .safetensors; save the array with np.save");
}

bool check_hints_agree(const struct logits_hints *hints, const struct layout *layout,
                       struct failure *failure) {
    enum stored_type type = layout->type;
    if (hints->tensor && layout->format != FORMAT_SAFETENSORS)
        return fail_usage(failure, "--tensor is for .safetensors files, and this is not one");
    if (hints->dtype && !parse_stored_type(hints->dtype, &type, failure))
        return false;
    return type == layout->type ||
           fail_usage(failure,
                      "the file holds %s logits; leave out --dtype, which describes a raw dump",
                      stored_name(layout->type));
}
