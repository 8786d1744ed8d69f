/* Facts about this program's own build. */
#ifndef HARNESS_BUILD_H
#define HARNESS_BUILD_H

#include "harness/model/machine.h"

struct build this_build(void);

#endif
