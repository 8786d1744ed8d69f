#include "harness/files/operations/destination.h"

#include "harness/files/npy.h"
#include "harness/support/text.h"

#include <errno.h>
#include <string.h>

/* Names whose readers would be misled by anything that we can write. */
static bool has_foreign_extension(const char *name) {
    static const char *const extensions[] = {".npz", ".pt", ".pth", ".pkl", ".csv", ".gz"};
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++)
        if (ends_with(name, extensions[i]))
            return true;
    return false;
}

static bool choose_form(struct destination *destination, const struct request *request,
                        const struct reader *source, struct failure *failure) {
    const char *name = request->out;
    bool applies = request->operation == OPERATION_APPLY;
    struct stat status;
    destination->writer = (struct writer){.source = source, .format = source->layout.format};
    destination->form = applies ? FORM_LOGITS : FORM_LISTING;
    if (stat(name, &status) == 0 && is_same_file(&status, &source->status))
        return applies || fail_usage(failure, "--out %s would replace the logits with ids", name);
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

static void begin_ids(const struct destination *destination, struct shape shape) {
    if (destination->listing.operation == OPERATION_SAMPLE)
        shape.axes--;
    else
        shape.lengths[shape.axes - 1] = destination->width;
    npy_write_header(destination->output.stream, 'i', sizeof(int32_t), &shape);
}

static bool open_file(struct destination *destination, const struct request *request,
                      const struct reader *source, struct failure *failure) {
    if (!choose_form(destination, request, source, failure))
        return false;
    uint64_t ids = (uint64_t)source->layout.rows * destination->width;
    uint64_t least_bytes = destination->form == FORM_LOGITS ? writer_size(&destination->writer)
                           : destination->form == FORM_IDS  ? ids * sizeof(int32_t)
                                                            : ids * strlen("0\n");
    if (!output_open(&destination->output, request->out, least_bytes, failure))
        return false;
    FILE *stream = destination->writer.stream = destination->output.stream;
    destination->listing.stream = destination->form == FORM_LISTING ? stream
                                  : request->json                   ? stdout
                                                                    : NULL;
    if (destination->form == FORM_IDS)
        begin_ids(destination, source->layout.shape);
    return destination->form != FORM_LOGITS || writer_begin(&destination->writer, failure);
}

bool destination_open(struct destination *destination, const struct request *request,
                      const struct reader *source, size_t width, const uint64_t *seed,
                      struct failure *failure) {
    *destination = (struct destination){
        .listing = {.stream = stdout, .json = request->json, .operation = request->operation},
        .width = width,
    };
    bool to_file = request->out && strcmp(request->out, "-") != 0;
    if (to_file && !open_file(destination, request, source, failure))
        return false;
    if (destination->listing.stream)
        listing_begin(&destination->listing, &source->layout, seed);
    return true;
}

bool destination_add_row(struct destination *destination, const struct row_result *row,
                         struct failure *failure) {
    FILE *file = destination->output.stream;
    struct row_result listed = *row;
    if (destination->form == FORM_IDS)
        fwrite(row->ids, sizeof *row->ids, destination->width, file);
    if (destination->form == FORM_LOGITS) {
        writer_add_rows(&destination->writer, row->logits, 1);
        listed.logits = NULL;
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
