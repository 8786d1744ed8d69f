#include "harness/data/logits.h"

#include "harness/data/reader.h"
#include "harness/util/memory.h"
#include "harness/util/output.h"
#include "kernels/half.h"

#include <math.h>
#include <stdlib.h>

static bool load_row(struct reader *reader, size_t index, float *row, struct failure *failure) {
    if (!reader_read_rows(reader, index, 1, failure))
        return false;
    tkp_dtype dtype = working_dtype(reader->layout.type);
    bool has_nan = false;
    bool has_unmasked = false;
    for (size_t id = 0; id < reader->layout.vocab; id++) {
        row[id] = tkp_load_logit(reader->working, dtype, id);
        has_nan |= isnan(row[id]) != 0;
        has_unmasked |= row[id] > -INFINITY;
    }
    return (has_unmasked && !has_nan) ||
           fail(failure, "%s: row %zu holds %s, so it cannot be timed; save the file without it",
                reader->path, index, has_nan ? "a NaN" : "only -inf");
}

static bool load_rows(struct reader *reader, size_t max_rows, struct logit_rows *rows,
                      struct failure *failure) {
    const struct layout *layout = &reader->layout;
    rows->count = layout->rows < max_rows ? layout->rows : max_rows;
    rows->vocab = layout->vocab;
    rows->dtype = working_dtype(layout->type);
    if (rows->count == 0)
        return fail(failure, "%s holds no rows", reader->path);
    rows->values = allocate(rows->count * rows->vocab, sizeof *rows->values);
    rows->places = NEW(size_t, rows->count);
    bool ok = true;
    for (size_t row = 0; ok && row < rows->count; row++) {
        rows->places[row] = row * layout->rows / rows->count;
        ok = load_row(reader, rows->places[row], rows->values + row * rows->vocab, failure);
    }
    return ok;
}

bool logits_load(const char *path, const struct logits_hints *hints, size_t max_rows,
                 struct logit_rows *rows, struct failure *failure) {
    *rows = (struct logit_rows){0};
    note_input(path);
    struct reader reader;
    bool ok = reader_open_logits(&reader, path, hints, 1, failure) &&
              load_rows(&reader, max_rows, rows, failure);
    reader_close(&reader);
    if (!ok) {
        free(rows->values);
        *rows = (struct logit_rows){0};
    }
    return ok;
}
