#include "harness/data/writer.h"

#include "harness/data/npy.h"
#include "harness/data/safetensors.h"
#include "kernels/half.h"

enum { CHUNK_BYTES = 64 << 10 };

static bool keeps_container(const struct writer *writer) {
    return writer->format == FORMAT_SAFETENSORS &&
           writer->source->layout.format == FORMAT_SAFETENSORS;
}

static bool widens(const struct writer *writer) {
    return writer->format == FORMAT_NPY && writer->source->layout.type == STORED_BFLOAT16;
}

static bool copy_bytes(const struct writer *writer, uint64_t begin, uint64_t end,
                       struct failure *failure) {
    char chunk[CHUNK_BYTES];
    for (; begin < end && !ferror(writer->stream); begin += sizeof chunk) {
        size_t length = end - begin < sizeof chunk ? end - begin : sizeof chunk;
        if (!reader_read_bytes(writer->source, begin, length, chunk, failure))
            return false;
        fwrite(chunk, 1, length, writer->stream);
    }
    return true;
}

uint64_t writer_size(const struct writer *writer) {
    if (keeps_container(writer))
        return (uint64_t)writer->source->status.st_size;
    return layout_data_bytes(&writer->source->layout) * (widens(writer) ? 2 : 1);
}

bool writer_begin(const struct writer *writer, struct failure *failure) {
    const struct layout *layout = &writer->source->layout;
    if (keeps_container(writer))
        return copy_bytes(writer, 0, layout->data_offset, failure);
    if (writer->format == FORMAT_SAFETENSORS)
        safetensors_write_header(writer->stream, layout);
    if (writer->format == FORMAT_NPY)
        npy_write_header(writer->stream, widens(writer) ? STORED_FLOAT32 : layout->type,
                         &layout->shape);
    return true;
}

static void write_widened(FILE *stream, const uint16_t *halves, size_t count) {
    enum { CHUNK_VALUES = CHUNK_BYTES / sizeof(float) };
    float chunk[CHUNK_VALUES];
    for (size_t done = 0; done < count; done += CHUNK_VALUES) {
        size_t length = count - done < CHUNK_VALUES ? count - done : CHUNK_VALUES;
        for (size_t i = 0; i < length; i++)
            chunk[i] = tkp_bf16_to_float(halves[done + i]);
        fwrite(chunk, sizeof *chunk, length, stream);
    }
}

void writer_add_rows(const struct writer *writer, const void *rows, size_t count) {
    const struct layout *layout = &writer->source->layout;
    if (widens(writer))
        write_widened(writer->stream, rows, count * layout->width);
    else
        fwrite(rows, stored_size(layout->type), count * layout->width, writer->stream);
}

bool writer_end(const struct writer *writer, struct failure *failure) {
    const struct layout *layout = &writer->source->layout;
    return !keeps_container(writer) ||
           copy_bytes(writer, layout->data_offset + layout_data_bytes(layout),
                      (uint64_t)writer->source->status.st_size, failure);
}
