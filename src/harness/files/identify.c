#include "harness/files/identify.h"

#include "harness/files/foreign.h"
#include "harness/files/npy.h"
#include "harness/files/safetensors.h"

#include <inttypes.h>
#include <stdlib.h>

static bool parse_vocab(const char *text, size_t *vocab, struct failure *failure) {
    char *end = NULL;
    long long value = strtoll(text, &end, 10);
    *vocab = (size_t)value;
    return (!*end && value >= 1 && value <= TKP_MAX_VOCAB) ||
           fail_usage(failure, "a file's --vocab is one whole number from 1 to %d, not '%s'",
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
    return layout_count_rows(layout, failure);
}

bool identify_file(const struct file_head *head, const struct logits_hints *hints,
                   struct layout *layout, struct failure *failure) {
    if (head->length == 0)
        return fail(failure, "the file is empty");
    if (npy_recognise(head))
        return npy_parse(head, layout, failure);
    if (safetensors_recognise(head))
        return safetensors_parse(head, hints->tensor, layout, failure);
    const char *description = describe_foreign_file(head);
    return description ? fail(failure, "%s", description)
                       : describe_raw_dump(head, hints, layout, failure);
}

bool check_hints_agree(const struct logits_hints *hints, const struct layout *layout,
                       struct failure *failure) {
    size_t vocab = layout->vocab;
    enum stored_type type = layout->type;
    if (hints->tensor && layout->format != FORMAT_SAFETENSORS)
        return fail_usage(failure, "--tensor is for .safetensors files, and this is not one");
    if ((hints->vocab && !parse_vocab(hints->vocab, &vocab, failure)) ||
        (hints->dtype && !parse_stored_type(hints->dtype, &type, failure)))
        return false;
    return (vocab == layout->vocab && type == layout->type) ||
           fail_usage(failure,
                      "the file holds rows of %zu %s logits; leave out --vocab and --dtype, which "
                      "describe a raw dump",
                      layout->vocab, stored_name(layout->type));
}
