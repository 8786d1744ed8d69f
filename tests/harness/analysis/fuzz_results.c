/* Any bytes as a results file. What is accepted must be fit to analyse. */
#include "harness/analysis/comparison.h"
#include "harness/analysis/findings.h"
#include "harness/model/results_file.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct failure failure = {0};
    const struct results *results = results_parse((const char *)data, size, &failure);
    if (!results && !failure.message[0])
        abort();
    if (results) {
        FOR_EACH (each, results->measurements)
            if (!(*each)->fault && !((*each)->median > 0 && is_timed(*each)))
                abort();
        struct findings findings = find_findings(results);
        struct comparison comparison = compare_sweeps(results, results, TIE_MARGIN);
        if (findings.inconclusive > findings.races || comparison.verdicts[VERDICT_SLOWER] > 0)
            abort();
    }
    release_kept();
    return 0;
}
