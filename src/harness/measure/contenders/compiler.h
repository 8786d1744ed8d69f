/* Compiles a plug-in's source with the compiler and the flags in the user's environment. */
#ifndef HARNESS_COMPILER_H
#define HARNESS_COMPILER_H

#include "harness/util/failure.h"

/* Whether the name ends as a C or C++ file's does. */
bool is_source_file(const char *path);

/* Writes a shared library, and shows what the compiler says on standard error. Returns the flags,
 * as they would be typed; NULL on failure. */
const char *compile_plugin(const char *source, const char *library, struct failure *failure);

#endif
