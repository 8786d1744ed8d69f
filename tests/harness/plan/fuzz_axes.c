/* Any text as the axes' options: each line is an axis's number, then its value. What is accepted
 * must plan cells that are within their ranges. */
#include "harness/data/workload.h"
#include "harness/measure/contender.h"
#include "harness/plan/grid.h"
#include "harness/util/text.h"

#include <stdlib.h>

static bool is_in_range(const struct cell *cell) {
    return cell->vocab >= 1 && cell->vocab <= TKP_MAX_VOCAB && cell->k <= cell->vocab &&
           cell->p >= 0 && cell->p <= 1 && cell->temperature >= 0 && cell->batch >= 1 &&
           cell->threads >= 1 && cell->bucket_range.low < cell->bucket_range.high;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* These two lists are made once, and must outlast the input. */
    known_dists();
    known_contenders();
    size_t mark = mark_kept();
    struct failure failure = {0};
    struct grid given = {0};
    struct names lines =
        split_text(format_text("%.*s", (int)size, size ? (const char *)data : ""), "\n");
    bool ok = true;
    FOR_EACH (line, lines) {
        const struct axis *axis = &axes[(unsigned char)**line % AXIS_COUNT];
        if (ok && **line && axis->option && axis != &axes[AXIS_entropy]) /* it would make rows */
            ok = add_to_grid(&given, axis, *line + 1, &failure);
    }
    struct cells cells = {0};
    ok = ok &&
         add_cells(&cells, &(struct grid_text){{[AXIS_job] = "chain,min_p"}}, &given, &failure);
    if (!ok && !failure.is_usage)
        abort();
    FOR_EACH (cell, cells)
        if (!is_in_range(cell))
            abort();
    release_kept_since(mark, NULL);
    return 0;
}
