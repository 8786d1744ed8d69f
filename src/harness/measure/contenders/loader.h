/* Shared libraries that the command line names: plug-ins, and other builds of libtopkp. `name` is
 * what messages call the file. */
#ifndef HARNESS_LOADER_H
#define HARNESS_LOADER_H

#include "harness/util/failure.h"

#include <stddef.h>

/* The file's SHA-256; NULL on failure. No output may overwrite the file from now on. */
const char *checksum_of_code(const char *path, struct failure *failure);

/* A handle for dlsym(); NULL on failure. The library's symbols stay its own. */
void *load_code(const char *path, const char *name, struct failure *failure);

typedef bool code_inspector(void *handle, const char *name, void *findings,
                            struct failure *failure);

/* Loads the library in a worker, where a crash or a hang is only a failure, and inspects it there.
 * `findings` gets the `size` bytes, at first zeroed, that the inspector leaves. */
bool try_code(const char *path, const char *name, code_inspector *inspect, void *findings,
              size_t size, struct failure *failure);

#endif
