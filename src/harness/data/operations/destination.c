#include "harness/data/operations/destination.h"

#include "harness/data/npy.h"
#include "harness/util/text.h"

#include <errno.h>

/* Names whose readers would be misled by anything that we can write. */
static bool has_foreign_extension(const char *name) {
    static const char *const extensions[] = {".npz", ".pt", ".pth", ".pkl", ".csv", ".gz"};
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++)
        if (ends_with(name, extensions[i]))
            return true;
    return false;
}

static bool choose_form(struct destination *destination, const struct operation *operation,
                        const struct reader *source, struct failure *failure) {
    const char *name = operation->out;
    bool applies = operation->kind == OPERATION_APPLY;
    struct stat status;
    destination->writer = (struct writer){.source = source, .format = source->layout.format};
    destination->form = applies ? FORM_LOGITS : FORM_LISTING;
    if (stat(name, &status) == 0 && is_same_file(&status, &source->status))
        return true; /* output_open() refuses this for all but apply */
    if (has_foreign_extension(name) || (!applies && ends_with(name, ".safetensors")))
        return fail_usage(failure, "--out cannot write %s files; use .npy, %s.txt or .json",
                          strrchr(name, '.'), applies ? ".safetensors, .bin, " : "");
    if (ends_with(name, ".txt") || ends_with(name, ".json")) {
        destination->form = FORM_LISTING;
        destination->listing.json |= ends_with(name, ".json");
    } else if (ends_with(name, ".npy")) {
        destination->form = applies ? FORM_LOGITS : FORM_IDS;
        destination->writer.format = FORMAT_NPY;
    } else if (ends_with(name, ".safetensors")) {
        destination->writer.format = FORMAT_SAFETENSORS;
    } else if (ends_with(name, ".bin") || ends_with(name, ".raw")) {
        destination->writer.format = FORMAT_RAW;
    }
    return true;
}

/* A binary file holds less than a listing, and --json then prints the rest on standard output. */
static bool check_binary_form(const struct operation *operation, struct failure *failure) {
    struct stat status;
    if (operation->json && stat(operation->out, &status) == 0 && is_standard_output(&status))
        return fail_usage(failure, "--json and --out %s would both write to standard output",
                          operation->out);
    return operation->json || operation->kind != OPERATION_SAMPLE || !operation->listed ||
           fail_usage(failure, "a .npy file holds only the tokens; for --logprobs, add --json, or "
                               "write .json or text");
}

static void begin_ids(const struct destination *destination, enum operation_kind kind,
                      struct shape shape) {
    if (kind == OPERATION_SAMPLE)
        shape.axes--;
    else
        shape.lengths[shape.axes - 1] = destination->width;
    npy_write_header(destination->output.stream, STORED_INT32, &shape);
}

static bool open_file(struct destination *destination, const struct operation *operation,
                      const struct reader *source, struct failure *failure) {
    if (!choose_form(destination, operation, source, failure) ||
        (destination->form != FORM_LISTING && !check_binary_form(operation, failure)))
        return false;
    uint64_t ids = (uint64_t)source->layout.rows * destination->width;
    uint64_t least_bytes = destination->form == FORM_LOGITS ? writer_size(&destination->writer)
                           : destination->form == FORM_IDS  ? ids * sizeof(int32_t)
                                                            : ids * strlen("0\n");
    if (!output_open(&destination->output, operation->out, least_bytes, failure))
        return false;
    FILE *stream = destination->writer.stream = destination->output.stream;
    destination->listing.stream = destination->form == FORM_LISTING ? stream
                                  : operation->json                 ? stdout
                                                                    : NULL;
    if (destination->form == FORM_IDS)
        begin_ids(destination, operation->kind, source->layout.shape);
    return destination->form != FORM_LOGITS || writer_begin(&destination->writer, failure);
}

bool destination_open(struct destination *destination, const struct operation *operation,
                      const struct reader *source, const struct parameters *parameters,
                      struct failure *failure) {
    *destination = (struct destination){
        .listing = {.stream = stdout, .json = operation->json},
        .width = operation->kind == OPERATION_TOP_K ? parameters->most_listed : 1,
    };
    bool to_file = operation->out && !same_text(operation->out, "-");
    if (to_file && !open_file(destination, operation, source, failure))
        return false;
    if (destination->listing.stream)
        listing_begin(&destination->listing, &source->layout,
                      parameters->seeds.count == 1 ? &parameters->seeds.items[0].uint64 : NULL);
    return true;
}

bool destination_add_row(struct destination *destination, const struct row_result *row,
                         struct failure *failure) {
    FILE *file = destination->output.stream;
    struct row_result listed = *row;
    if (destination->form == FORM_IDS)
        fwrite(row->token ? row->token : row->ids, sizeof *row->ids, destination->width, file);
    if (destination->form == FORM_LOGITS) {
        writer_add_rows(&destination->writer, row->values, 1);
        listed.values = NULL;
    }
    if (destination->listing.stream)
        listing_add_row(&destination->listing, &listed);
    if (file && ferror(file))
        return output_commit(&destination->output, failure); /* fails, with the cause */
    return !ferror(stdout) || fail(failure, "cannot write to standard output: %s", strerror(errno));
}

bool destination_commit(struct destination *destination, struct failure *failure) {
    if (destination->listing.stream)
        listing_end(&destination->listing);
    if (destination->form == FORM_LOGITS && !writer_end(&destination->writer, failure))
        return false;
    return !destination->output.stream || output_commit(&destination->output, failure);
}

void destination_discard(struct destination *destination) { output_discard(&destination->output); }
