/* A raw dump can begin with any bytes, so every test here wants more evidence than real logits
 * would give by chance. */
#include "harness/data/foreign.h"

#include "harness/util/text.h"

#include <ctype.h>

enum { TEXT_SAMPLE_BYTES = 4096 };

#define FROM_TORCH                                                                                 \
    "which holds a pickle, and topkp never unpickles; convert it with "                            \
    "np.save('logits.npy', torch.load(FILE, weights_only=True).detach().float().cpu().numpy())"
#define SIGNATURE(bytes, description)                                                              \
    { bytes, sizeof(bytes) - 1, description }

static const struct signature {
    const char *bytes;
    size_t length;
    const char *description;
} signatures[] = {
    SIGNATURE("\x80\x02\x8a\x0a\x6c\xfc\x9c\x46", "this is an old PyTorch .pt file, " FROM_TORCH),
    SIGNATURE("\x1f\x8b\x08", "this file is compressed with gzip; unpack it with gunzip"),
    SIGNATURE("\x28\xb5\x2f\xfd", "this file is compressed with zstd; unpack it with unzstd"),
    SIGNATURE("\xfd\x37\x7a\x58\x5a", "this file is compressed with xz; unpack it with unxz"),
    SIGNATURE("BZh91AY", "this file is compressed with bzip2; unpack it with bunzip2"),
    SIGNATURE("\x89HDF\r\n",
              "this is an HDF5 file; convert it with np.save('logits.npy', h5py.File(FILE)[NAME])"),
    SIGNATURE("GGUF", "this is a GGUF model, not its logits; run it and save the logits as .npy"),
    SIGNATURE("_logits_",
              "this is llama-perplexity's file of log-probabilities, which are rounded to "
              "16 bits and go no lower than 16 below the best; llama-debug --save-logits saves a "
              "row of logits, as a raw float32 dump"),
    SIGNATURE("version https://git-lfs", "this is a Git LFS pointer; fetch it with git lfs pull"),
};

static bool has_at(const struct file_head *head, size_t offset, const char *bytes, size_t length) {
    return offset + length <= head->length && memcmp(head->bytes + offset, bytes, length) == 0;
}

/* .npz and .pt are both zip archives; the name of the first member tells them apart. */
static const char *describe_zip(const struct file_head *head) {
    enum { NAME_G_N_ELEMENTSFSET = 26, NAME_OFFSET = 30, EXTENSION_BYTES = 4 };
    uint16_t name_length = 0;
    if (head->length >= NAME_OFFSET)
        memcpy(&name_length, head->bytes + NAME_G_N_ELEMENTSFSET, sizeof name_length);
    size_t extension = NAME_OFFSET + name_length - EXTENSION_BYTES;
    if (has_at(head, extension, ".npy", EXTENSION_BYTES))
        return "this is a NumPy .npz archive; take the array out with "
               "np.save('logits.npy', np.load(FILE)[NAME])";
    if (has_at(head, extension, ".pkl", EXTENSION_BYTES))
        return "this is a PyTorch .pt file, " FROM_TORCH;
    return "this is a zip archive; unpack it with unzip";
}

/* Every pickle ends with a full stop. Protocols 2 to 5 start with their number; 0 and 1 start by
 * naming NumPy's or PyTorch's module, or with a list or dictionary. */
static bool is_pickle(const struct file_head *head) {
    static const char *const old_starts[] = {"cnumpy", "ctorch", "(lp0\n", "(dp0\n"};
    if (head->last_byte != '.' || head->length < 4)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(old_starts); i++)
        if (has_at(head, 0, old_starts[i], strlen(old_starts[i])))
            return true;
    int protocol = head->bytes[0] == 0x80 ? head->bytes[1] : 0;
    return has_at(head, 0, "]q\0", 3) || has_at(head, 0, "}q\0", 3) ||
           (protocol >= 2 && protocol <= 5);
}

/* Printable ASCII with a line end, or a number's punctuation, in it. A few 16-bit logits can be
 * printable by chance (bfloat16's 10 and 11 read " A0A"), but not like that. Returns the first
 * characters, or NULL, and Python's name for the encoding. */
static const char *sample_text(const struct file_head *head, const char **encoding) {
    bool utf16 = has_at(head, 0, "\xff\xfe", 2); /* as PowerShell redirects */
    size_t first = utf16 ? 2 : has_at(head, 0, "\xef\xbb\xbf", 3) ? 3 : 0;
    size_t end = head->length < TEXT_SAMPLE_BYTES ? head->length : TEXT_SAMPLE_BYTES;
    *encoding = utf16 ? "utf-16" : first ? "utf-8-sig" : NULL;
    char *text = NEW(char, end + 1);
    size_t length = 0;
    bool punctuated = false;
    for (size_t i = first; i < end; i += utf16 ? 2 : 1) {
        int character = head->bytes[i];
        if (!isprint(character) && !isspace(character))
            return NULL;
        punctuated |= character == '\n' ||
                      (length > 0 && isdigit(text[length - 1]) && strchr("., \t", character));
        text[length++] = (char)character;
    }
    return punctuated ? text : NULL;
}

/* The advice is for this very file, so that it can be pasted. */
static const char *describe_text(const char *text, const char *encoding) {
    const char *file = encoding ? format_text("open(FILE, encoding='%s')", encoding) : "open(FILE)";
    char start = text[strspn(text, " \t\r\n")];
    if (strncmp(text, "0: ", strlen("0: ")) == 0)
        return format_text("this is llama.cpp's text dump; give the .bin file beside it with "
                           "--dtype float32 and its number of lines as --vocab, or convert it with "
                           "np.save('logits.npy', np.loadtxt(%s, usecols=1))",
                           file);
    if (start == '[' || start == '{')
        return format_text("this is a text file, perhaps JSON; convert it with "
                           "np.save('logits.npy', np.float32(json.load(%s)%s))",
                           file, start == '{' ? "[NAME]" : "");
    return format_text("this is a text file; if it holds nothing but logits, convert it with "
                       "np.save('logits.npy', np.loadtxt(%s%s))",
                       file, strchr(text, ',') ? ", delimiter=','" : "");
}

/* What the file is, a semicolon, and how to convert it. */
static const char *describe_foreign_file(const struct file_head *head) {
    for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++)
        if (has_at(head, 0, signatures[i].bytes, signatures[i].length))
            return signatures[i].description;
    if (has_at(head, 0, "PK\3\4", 4))
        return describe_zip(head);
    if (is_pickle(head))
        return "this is a Python pickle, and topkp never unpickles; if you trust it, convert it "
               "with np.save('logits.npy', np.float32(pickle.load(open(FILE, 'rb'))))";
    const char *encoding = NULL;
    const char *text = sample_text(head, &encoding);
    return text ? describe_text(text, encoding) : NULL;
}

bool check_not_foreign(const struct file_head *head, bool is_logits, struct failure *failure) {
    const char *description = describe_foreign_file(head);
    if (!description)
        return true;
    if (is_logits)
        return fail(failure, "%s", description);
    return fail(failure, "%.*s; save the array with np.save", (int)strcspn(description, ";"),
                description);
}
