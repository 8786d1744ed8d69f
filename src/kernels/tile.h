/* The units in which rows are read, and the most basic of values in them. */
#ifndef TKP_TILE_H
#define TKP_TILE_H

#include "kernels/immediate.h"

#include <float.h>
#include <math.h>

#define CACHE_LINE ((size_t)64) /* bytes */
#define LEAST_PAGE_SIZE ((size_t)4096)
#define LINE_SIZE ((size_t)16)  /* logits: a cache line of float32 */
#define TILE_LINES ((size_t)16) /* lines in a tile */
#define TILE_SIZE (LINE_SIZE * TILE_LINES)

/* The least logit that is not masked. */
#define LOWEST_LOGIT (-FLT_MAX)

static inline size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t larger(size_t a, size_t b) { return a > b ? a : b; }

/* fmax and fminf without a call into libm. A `value` of NaN gives the bound. */
static inline double at_least(double value, double bound) { return value > bound ? value : bound; }
static inline float at_most(float value, float bound) { return value < bound ? value : bound; }

#endif
