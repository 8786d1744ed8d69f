/* Pushes a contender out of the core, as a model's pass does. */
#ifndef HARNESS_CACHES_H
#define HARNESS_CACHES_H

#include <stddef.h>

/* Makes the memory that flush_caches() reads, once, for all workers to inherit. It returns the
 * seconds that a flush takes. */
double prepare_flush(size_t bytes);

void flush_caches(void);

#endif
