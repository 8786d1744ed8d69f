/* The scale on which k and p are spaced, interpolated and averaged. */
#ifndef HARNESS_AXIS_H
#define HARNESS_AXIS_H

#include <topkp.h>

/* Every doubling of k counts the same, and so does every halving of 1 - p. */
double axis_position(tkp_slot slot, double value);
double axis_value(tkp_slot slot, double position);

/* The nearest value that a person would type: a whole k, or a p with two digits in 1 - p. */
double axis_round(tkp_slot slot, double value);

/* The value `fraction` of the way from `low` to `high`, rounded. */
double axis_between(tkp_slot slot, double low, double high, double fraction);

/* Such a value at a position, by floor() or ceil(). */
double axis_round_at(tkp_slot slot, double position, double (*rounding)(double));

/* How far along a line from `start` to `end` zero lies, held between 0 and 1. */
double zero_fraction(double start, double end);

#endif
