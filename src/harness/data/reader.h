/* Reads an array from a file a few rows at a time, so that memory does not grow with the file. */
#ifndef HARNESS_READER_H
#define HARNESS_READER_H

#include "harness/data/layout.h"
#include "harness/data/logits.h"

#include <sys/stat.h>

enum { MAX_WINDOW_ROWS = 1024 };

struct reader {
    const char *path;
    struct layout layout;
    struct stat status;
    size_t window_rows; /* the most that one read may ask for: 1 to MAX_WINDOW_ROWS */
    /* The rows of the last read, in C order and this machine's byte order. The caller may change
     * them. The two are one buffer unless the file holds float64. */
    void *stored;  /* [rows][width] in the file's type */
    void *working; /* likewise in its working_dtype() */
    /* Private: */
    int descriptor;
    unsigned char *mapped;
};

/* Both size the window so that `threads` have rows to share. `hints` may be NULL, and `name` is as
 * for identify_edit(). Call reader_close() whether or not they succeed. */
bool reader_open_logits(struct reader *reader, const char *path, const struct logits_hints *hints,
                        size_t threads, struct failure *failure);
bool reader_open_edit(struct reader *reader, const char *path, const char *name, size_t threads,
                      struct failure *failure);

bool reader_read_rows(struct reader *reader, size_t first, size_t count, struct failure *failure);

bool reader_read_bytes(const struct reader *reader, uint64_t offset, size_t length, void *bytes,
                       struct failure *failure);

/* Harmless on a reader that is zeroed. */
void reader_close(struct reader *reader);

#endif
