/* All that a report says about one sweep, as JSON; docs/reports.md lists its members. */
#ifndef HARNESS_FINDINGS_H
#define HARNESS_FINDINGS_H

#include "harness/results/results.h"

/* NULL on failure. */
json_t *find_findings(const struct results *results, struct failure *failure);

#endif
