/* Any bytes as a file of logits, and as one of edits. The parsers get them on the heap, where ASan
 * sees a stray read; whatever they accept is then read from a real file, copied in each format and
 * parsed again.
 *
 * The first byte picks the hints and a valid start, so that a changed header still gets past the
 * magic numbers and length fields. */
#include "harness/data/identify.h"
#include "harness/data/operations/edits.h"
#include "harness/data/writer.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

enum frame { FRAME_NONE, FRAME_NPY, FRAME_SAFETENSORS };

static struct failure failure;

/* Without hints, as an edit. */
static bool identify(const char *bytes, size_t length, const struct logits_hints *hints,
                     struct layout *layout) {
    unsigned char *exact = malloc(length ? length : 1);
    memcpy(exact, bytes, length);
    const struct file_head head = {exact, length, length, length ? exact[length - 1] : 0};
    failure.message[0] = '\0';
    bool ok = hints ? identify_logits(&head, hints, layout, &failure)
                    : identify_edit(&head, "b", layout, &failure);
    free(exact);
    REQUIRE(ok ? layout->data_offset + layout_data_bytes(layout) <= length : *failure.message);
    REQUIRE(!ok || layout->vocab <= layout->width);
    return ok;
}

static void copy_and_parse_again(struct reader *reader, enum file_format format,
                                 const struct logits_hints *hints) {
    const struct layout *layout = &reader->layout;
    char *bytes = NULL;
    size_t length = 0;
    const struct writer writer = {reader, format, open_memstream(&bytes, &length)};
    REQUIRE(writer_begin(&writer, &failure));
    for (size_t first = 0; first < layout->rows; first += reader->window_rows) {
        size_t left = layout->rows - first;
        size_t count = left < reader->window_rows ? left : reader->window_rows;
        REQUIRE(reader_read_rows(reader, first, count, &failure));
        writer_add_rows(&writer, reader->stored, count);
    }
    REQUIRE(writer_end(&writer, &failure));
    fclose(writer.stream);
    struct layout again;
    REQUIRE(identify(bytes, length,
                     layout->format == FORMAT_SAFETENSORS ? hints : &(struct logits_hints){0},
                     &again));
    REQUIRE(again.format == format && again.rows == layout->rows && again.width == layout->width);
    free(bytes);
}

static void read_as_logits(const char *path, const struct logits_hints *hints) {
    struct reader reader;
    REQUIRE(reader_open_logits(&reader, path, hints, 1, &failure));
    copy_and_parse_again(&reader, FORMAT_NPY, hints);
    copy_and_parse_again(&reader, FORMAT_SAFETENSORS, hints);
    reader_close(&reader);
}

/* Beside two rows of three logits. The library's check reads all of each list. */
static void read_as_edit(const char *path, const struct tkp_parameter *parameter) {
    const struct reader logits = {.layout = {.rows = 2, .width = 4, .vocab = 3}};
    struct edit edit;
    bool ok = edit_open(&edit, parameter, (const char *[]){path, NULL}, &logits, 1, &failure);
    for (size_t row = 0; ok && row < logits.layout.rows; row++) {
        tkp_params params = TKP_PARAMS_INIT;
        REQUIRE(edit_read(&edit, row, 1, &failure));
        edit_set(&edit, row, &params);
        REQUIRE(tkp_check_row_params(&params, logits.layout.vocab, -1, NULL) != TKP_ERROR_ARGUMENT);
    }
    edit_close(&edit);
}

/* Without hints, as each edit. */
static void read_from_disk(const char *bytes, size_t length, const struct logits_hints *hints) {
    char path[] = "fuzz-input-XXXXXX";
    int descriptor = mkstemp(path);
    REQUIRE(descriptor >= 0 && write(descriptor, bytes, length) == (ssize_t)length);
    close(descriptor);
    if (hints)
        read_as_logits(path, hints);
    for (size_t index = 0; !hints && index < TKP_PARAMETER_COUNT; index++)
        if (!tkp_parameter_is_scalar(&tkp_parameters[index]))
            read_as_edit(path, &tkp_parameters[index]);
    unlink(path);
}

/* The header is the first line, and the rest is data. */
static void write_framed(FILE *stream, enum frame frame, const char *text, size_t size) {
    const char *line_end = memchr(text, '\n', size);
    uint64_t header_length = line_end ? (size_t)(line_end + 1 - text) : size;
    if (frame == FRAME_NPY)
        fwrite("\x93NUMPY\2\0", 1, 8, stream);
    if (frame != FRAME_NONE)
        fwrite(&header_length, 1, frame == FRAME_NPY ? 4 : 8, stream);
    fwrite(text, 1, size, stream);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const struct logits_hints choices[] = {
        {0}, {.tensor = "b"}, {.vocab = "3", .dtype = "bf16"}, {.vocab = "1", .dtype = "float64"}};
    if (size == 0)
        return 0;
    const struct logits_hints *hints = &choices[data[0] / 3 % 4];
    char *bytes = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&bytes, &length);
    write_framed(stream, data[0] % 3, (const char *)data + 1, size - 1);
    fclose(stream);
    struct layout layout;
    if (identify(bytes, length, hints, &layout))
        read_from_disk(bytes, length, hints);
    if (identify(bytes, length, NULL, &layout))
        read_from_disk(bytes, length, NULL);
    free(bytes);
    release_kept();
    return 0;
}
