/* The scale on which k and p are spaced, interpolated and averaged. */
#ifndef HARNESS_SCALE_H
#define HARNESS_SCALE_H

#include "harness/model/axis.h"

static inline bool is_along_k(const struct axis *axis) { return axis != &axes[AXIS_p]; }

/* Every doubling of k counts the same, and so does every halving of 1 - p. */
double position_of(const struct axis *axis, double value);

/* The value at a position as a person would type it: a whole k, or a p with two digits in 1 - p.
 * `rounding` is round, floor or ceil. */
double value_at(const struct axis *axis, double position, double (*rounding)(double));

/* Such a value, `fraction` of the way from `low` to `high`. */
double value_between(const struct axis *axis, double low, double high, double fraction);

/* How much of the scale one of several rising values stands for. */
double width_at(const struct axis *axis, struct numbers values, size_t index);

#endif
