#include "harness/commands/faults.h"

#include "harness/util/text.h"

#include <stdio.h>

enum { MOST_NAMED = 20 };

bool report_faults(const struct results *results, bool needs_peers, struct failure *failure) {
    size_t count = 0;
    struct names culprits = {0};
    bool blames_kernel = false;
    fflush(stdout);
    FOR_EACH (each, results->measurements) {
        const struct measurement *measurement = *each;
        if (!measurement->fault)
            continue;
        if (count++ < MOST_NAMED)
            fprintf(stderr, "not timed: %s: %s\n", cell_name(&measurement->cell),
                    measurement->fault);
        if (needs_peers || measurement->kind != CONTENDER_PEER)
            add_name(&culprits, measurement->cell.contender);
        blames_kernel = blames_kernel || measurement->kind == CONTENDER_KERNEL;
    }
    if (count > MOST_NAMED)
        fprintf(stderr, "not timed: %zu more cells\n", count - MOST_NAMED);
    return culprits.count == 0 ||
           fail(failure, "%s gave a wrong answer or none%s", join_text(", ", culprits),
                blames_kernel ? "; run 'topkp check'" : "");
}
