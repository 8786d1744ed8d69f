/* All that `topkp crossover` says about one duel. */
#ifndef HARNESS_DUEL_FINDINGS_H
#define HARNESS_DUEL_FINDINGS_H

#include "harness/analysis/crossover.h"

#include <jansson.h>

/* `against` is a threshold to price, or NAN. NULL if memory runs out. */
json_t *find_duel_findings(const struct duel *duel, const char *const names[2], double against);

#endif
