/* Finds the files that ship with the program, installed or not. */
#ifndef HARNESS_SHIPPED_H
#define HARNESS_SHIPPED_H

#include "harness/util/failure.h"

/* The path of a shipped file or folder; NULL on failure. `installed` is its name under
 * DATADIR/topkp, and `in_source` its name under the root of the source tree. An installation may
 * have been moved or staged under DESTDIR, so argv[0] must be in g_set_prgname(). */
const char *find_shipped(const char *installed, const char *in_source, struct failure *failure);

#endif
