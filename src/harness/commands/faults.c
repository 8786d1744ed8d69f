#include "harness/commands/faults.h"

#include "harness/util/text.h"

#include <stdio.h>

enum { MOST_NAMED = 20 };

void name_faults(const struct results *results) {
    size_t count = 0;
    fflush(stdout);
    FOR_EACH (each, results->measurements)
        if ((*each)->fault && count++ < MOST_NAMED)
            fprintf(stderr, "not timed: %s: %s\n", cell_name(&(*each)->cell), (*each)->fault);
    if (count > MOST_NAMED)
        fprintf(stderr, "not timed: %zu more cells\n", count - MOST_NAMED);
}

bool check_faults(const struct results *results, bool needs_peers, struct failure *failure) {
    struct names culprits = {0};
    FOR_EACH (each, results->measurements)
        if ((*each)->fault && (needs_peers || (*each)->kind != CONTENDER_PEER))
            add_name(&culprits, (*each)->cell.contender);
    return culprits.count == 0 ||
           fail(failure, "%s gave a wrong answer or none%s", join_text(", ", culprits),
                has_wrong_kernel(results) ? "; run 'topkp check'" : "");
}
