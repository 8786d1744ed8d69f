/* Finds the files that ship with the program, installed or not. */
#ifndef HARNESS_SHIPPED_H
#define HARNESS_SHIPPED_H

#include "harness/support/failure.h"

/* The path of a shipped file or folder, which the caller frees; NULL on failure. `program` is
 * argv[0]. `installed` is its name under DATADIR/topkp, and `in_source` its name under the root of
 * the source tree. An installation may have been moved or staged under DESTDIR. */
char *find_shipped(const char *program, const char *installed, const char *in_source,
                   struct failure *failure);

#endif
