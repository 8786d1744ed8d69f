/* Users' own functions as contenders, through topkp_plugin.h. */
#ifndef HARNESS_PLUGIN_H
#define HARNESS_PLUGIN_H

#include "harness/measure/contender.h"

/* Loads a shared library, or a source file that this compiles first, and adds what it offers. */
bool add_plugin(struct contenders *contenders, const char *path, struct failure *failure);

#endif
