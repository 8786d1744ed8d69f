#include "harness/data/reader.h"

#include "harness/data/identify.h"
#include "harness/util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    CACHED_WINDOW_BYTES = 256 << 10, /* still in the cache when the kernel gets it */
    SHARED_WINDOW_BYTES = 8 << 20,   /* for each thread: enough to outweigh waking it */
    LARGEST_WINDOW_BYTES = 32 << 20,
    GATHERED_COLUMNS = 32,
};

bool reader_read_bytes(const struct reader *reader, uint64_t offset, size_t length, void *bytes,
                       struct failure *failure) {
    for (size_t done = 0; done < length;) {
        ssize_t got =
            pread(reader->descriptor, (char *)bytes + done, length - done, (off_t)(offset + done));
        if (got <= 0)
            return fail(failure, "cannot read %s: %s", reader->path,
                        got == 0 ? "it was cut off while being read" : strerror(errno));
        done += (size_t)got;
    }
    return true;
}

static bool open_file(struct reader *reader, struct failure *failure) {
    /* Without O_NONBLOCK, a pipe that has no writer would hang here. */
    reader->descriptor = open(reader->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (reader->descriptor < 0 || fstat(reader->descriptor, &reader->status) != 0)
        return fail(failure, "cannot read %s: %s", reader->path, strerror(errno));
    if (S_ISDIR(reader->status.st_mode))
        return fail(failure, "%s is a folder, not a file", reader->path);
    return S_ISREG(reader->status.st_mode) ||
           fail(failure, "%s is a pipe or a device; save its contents to a file first",
                reader->path);
}

static bool map_start(const struct reader *reader, size_t length, unsigned char **bytes,
                      struct failure *failure) {
    void *mapping = mmap(NULL, length, PROT_READ, MAP_PRIVATE, reader->descriptor, 0);
    if (mapping == MAP_FAILED)
        return fail(failure, "cannot map %zu bytes of %s: %s", length, reader->path,
                    strerror(errno));
    *bytes = mapping;
    return true;
}

static bool find_layout(struct reader *reader, const struct logits_hints *hints, const char *edit,
                        struct failure *failure) {
    struct file_head head = {.file_size = (uint64_t)reader->status.st_size};
    head.length = MIN(head.file_size, MAX_HEAD_BYTES);
    unsigned char *bytes = NULL;
    if (head.length > 0 &&
        !(reader_read_bytes(reader, head.file_size - 1, 1, &head.last_byte, failure) &&
          map_start(reader, head.length, &bytes, failure)))
        return false;
    head.bytes = bytes;
    bool ok = edit ? identify_edit(&head, edit, &reader->layout, failure)
                   : identify_logits(&head, hints, &reader->layout, failure);
    if (bytes)
        munmap(bytes, head.length);
    return ok || fail_about(failure, reader->path);
}

/* In Fortran order a row is spread over the whole file, so the file is mapped, not streamed. */
static bool is_scattered(const struct layout *layout) {
    return layout->fortran_order && layout->rows > 1;
}

static void allocate_window(struct reader *reader, size_t threads) {
    const struct layout *layout = &reader->layout;
    size_t row_bytes = MAX(layout->width, 1) * stored_size(layout->type);
    size_t wanted = threads > 1 ? threads * (SHARED_WINDOW_BYTES + row_bytes) : CACHED_WINDOW_BYTES;
    if (is_scattered(layout) || wanted > LARGEST_WINDOW_BYTES)
        wanted = LARGEST_WINDOW_BYTES;
    size_t rows = MIN(wanted / row_bytes, layout->rows);
    reader->window_rows = CLAMP(rows, 1, MAX_WINDOW_ROWS);
    reader->stored = allocate(reader->window_rows, row_bytes);
    reader->working = layout->type == STORED_FLOAT64
                          ? allocate(reader->window_rows * layout->width, sizeof(float))
                          : reader->stored;
}

/* `edit` is NULL for logits. */
static bool open_array(struct reader *reader, const char *path, const struct logits_hints *hints,
                       const char *edit, size_t threads, struct failure *failure) {
    *reader = (struct reader){.path = path, .descriptor = -1};
    if (!open_file(reader, failure) || !find_layout(reader, hints, edit, failure))
        return false;
    if (is_scattered(&reader->layout) &&
        !map_start(reader, (size_t)reader->status.st_size, &reader->mapped, failure))
        return fail(failure,
                    "%s: a file in Fortran order is mapped whole, and there is too little address "
                    "space; save np.ascontiguousarray(array) instead",
                    path);
    allocate_window(reader, threads);
    return true;
}

bool reader_open_logits(struct reader *reader, const char *path, const struct logits_hints *hints,
                        size_t threads, struct failure *failure) {
    static const struct logits_hints no_hints = {0};
    return open_array(reader, path, hints ? hints : &no_hints, NULL, threads, failure);
}

bool reader_open_edit(struct reader *reader, const char *path, const char *name, size_t threads,
                      struct failure *failure) {
    return open_array(reader, path, NULL, name, threads, failure);
}

/* Rows count up with the last leading axis fastest; Fortran order stores the first fastest. */
static size_t place_in_column(const struct shape *shape, size_t row) {
    size_t place = 0;
    for (size_t axis = shape->axes - 1; axis-- > 0;) {
        place = place * shape->lengths[axis] + row % shape->lengths[axis];
        row /= shape->lengths[axis];
    }
    return place;
}

/* Takes a few columns at a time, so that each cache line is used up on both sides. Inlined for
 * each `size`, which makes the memcpy one move. */
static inline __attribute__((always_inline)) void gather(struct reader *reader, size_t first,
                                                         size_t count, size_t size) {
    const struct layout layout = reader->layout;
    const unsigned char *data = reader->mapped + layout.data_offset;
    unsigned char *rows = reader->stored;
    size_t places[MAX_WINDOW_ROWS];
    for (size_t row = 0; row < count; row++)
        places[row] = place_in_column(&layout.shape, first + row);
    for (size_t start = 0; start < layout.width; start += GATHERED_COLUMNS) {
        size_t end = MIN(start + GATHERED_COLUMNS, layout.width);
        for (size_t row = 0; row < count; row++)
            for (size_t id = start; id < end; id++)
                memcpy(rows + (row * layout.width + id) * size,
                       data + (id * layout.rows + places[row]) * size, size);
    }
}

static void swap_bytes(void *values, size_t count, size_t size) {
    for (uint16_t *value = values; size == 2 && value < (uint16_t *)values + count; value++)
        *value = __builtin_bswap16(*value);
    for (uint32_t *value = values; size == 4 && value < (uint32_t *)values + count; value++)
        *value = __builtin_bswap32(*value);
    for (uint64_t *value = values; size == 8 && value < (uint64_t *)values + count; value++)
        *value = __builtin_bswap64(*value);
}

static void round_to_float32(const double *wide, size_t count, float *narrow) {
    for (size_t i = 0; i < count; i++)
        narrow[i] = (float)wide[i];
}

bool reader_read_rows(struct reader *reader, size_t first, size_t count, struct failure *failure) {
    const struct layout *layout = &reader->layout;
    size_t size = stored_size(layout->type);
    size_t values = count * layout->width;
    if (!reader->mapped) {
        uint64_t offset = layout->data_offset + (uint64_t)first * layout->width * size;
        if (!reader_read_bytes(reader, offset, values * size, reader->stored, failure))
            return false;
    } else if (size == 1) {
        gather(reader, first, count, 1);
    } else if (size == 2) {
        gather(reader, first, count, 2);
    } else if (size == 4) {
        gather(reader, first, count, 4);
    } else {
        gather(reader, first, count, 8);
    }
    if (layout->big_endian)
        swap_bytes(reader->stored, values, size);
    if (layout->type == STORED_FLOAT64)
        round_to_float32(reader->stored, values, reader->working);
    return true;
}

void reader_close(struct reader *reader) {
    if (reader->working != reader->stored)
        free(reader->working);
    free(reader->stored);
    if (reader->mapped)
        munmap(reader->mapped, (size_t)reader->status.st_size);
    if (reader->path && reader->descriptor >= 0)
        close(reader->descriptor);
    *reader = (struct reader){0};
}
