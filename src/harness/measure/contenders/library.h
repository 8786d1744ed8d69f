/* The library, called as its users call it: the build that is linked in, or a cell's `library`. */
#ifndef HARNESS_LIBRARY_H
#define HARNESS_LIBRARY_H

#include "harness/measure/contender.h"

/* "auto", then each kernel. */
void add_kernels(struct contenders *contenders);

#endif
