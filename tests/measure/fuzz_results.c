/* Any bytes as a results file. What is accepted must be fit to analyse. */
#include "harness/analysis/findings.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct results results;
    struct failure failure = {0};
    if (!results_parse((const char *)data, size, &results, &failure)) {
        if (!failure.message[0])
            abort();
        return 0;
    }
    for (const struct measurement *item = results.items; item < results.items + results.count;
         item++)
        if (item->outcome == OUTCOME_TIMED ? !(item->median > 0) : item->outcome != OUTCOME_WRONG)
            abort();
    json_t *findings = find_findings(&results, &failure);
    if (!findings)
        abort();
    json_decref(findings);
    results_free(&results);
    return 0;
}
