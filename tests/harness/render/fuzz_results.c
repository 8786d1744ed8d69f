/* Any bytes as a results file. What is accepted must be fit to analyse and to show. */
#include "harness/model/results_file.h"
#include "harness/render/views.h"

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
        struct document document = {0};
        word_findings(&document, &findings, false);
        word_findings(&document, &findings, true);
        word_comparison(&document, &comparison, true);
        json_t *both =
            json_pack("[oo]", findings_to_json(&findings), comparison_to_json(&comparison));
        if (!both)
            abort();
        json_decref(both);
    }
    release_kept();
    return 0;
}
