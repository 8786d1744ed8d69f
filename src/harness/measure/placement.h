/* Which CPU the timed thread runs on. */
#ifndef HARNESS_PLACEMENT_H
#define HARNESS_PLACEMENT_H

#include "harness/model/machine.h"
#include "harness/util/failure.h"

#include <stddef.h>

/* Describes the machine and pins this thread, if it may. `cpu` is a CPU's number, a kind of core,
 * or NULL for a core of the fastest kind. */
bool place_thread(const char *cpu, struct machine *machine, struct failure *failure);

/* Threads inherit their maker's CPUs: start helper threads between these two calls. */
void move_aside(void);
void move_back(void);

/* How much must be read to push everything else out of the machine's caches. */
size_t flush_bytes(const struct machine *machine);

#endif
