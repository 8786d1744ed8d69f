/* Any text as the axis options: each line is an option's number, then its value. What is accepted
 * must plan a grid within the limits. */
#include "harness/measure/grid.h"
#include "harness/results/results.h"

#include <stdlib.h>
#include <string.h>

static bool is_ascending(const struct number_list *list) {
    for (size_t index = 1; index < list->count; index++)
        if (!(list->values[index - 1] < list->values[index]))
            return false;
    return true;
}

static bool is_in_range(const struct cell *cell) {
    return cell->vocab >= 1 && cell->vocab <= TKP_MAX_VOCAB && (size_t)cell->k <= cell->vocab &&
           cell->p >= 0 && cell->p <= 1 && cell->temperature > 0 && cell->batch >= 1 &&
           cell->threads >= 1 && cell->bucket_low < cell->bucket_high;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static struct bench bench;
    struct failure failure = {0};
    if (!bench.workload)
        bench.workload = workload_create("topkp", 1, &failure);
    bench.axes = (struct axes){0};
    char *text = strndup(size ? (const char *)data : "", size);
    bool ok = true;
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); ok && line; line = strtok_r(NULL, "\n", &rest))
        ok = axes_add(&bench.axes, (unsigned char)*line % OPTION_COUNT, line + 1, bench.workload,
                      &failure);
    free(text);

    struct grid grid = {0};
    const struct block block = {{[OPTION_JOB] = "chain,min_p"}};
    ok = ok && grid_add_block(&grid, &bench, &block, &failure);
    if ((!ok && !failure.is_usage) || grid.count > MAX_CELLS || !is_ascending(&bench.axes.ks) ||
        !is_ascending(&bench.axes.ps))
        abort();
    for (size_t index = 0; index < grid.count; index++)
        if (!is_in_range(&grid.items[index].cell))
            abort();
    grid_free(&grid);
    return 0;
}
