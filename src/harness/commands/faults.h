/* How a measuring command ends when cells went wrong. */
#ifndef HARNESS_FAULTS_H
#define HARNESS_FAULTS_H

#include "harness/model/results.h"
#include "harness/util/failure.h"

/* Names the faults on standard error, for output that has no table of them. */
void name_faults(const struct results *results);

/* Fails for a kernel's or a plug-in's fault, and for a peer's too if the command `needs_peers`. */
bool check_faults(const struct results *results, bool needs_peers, struct failure *failure);

#endif
