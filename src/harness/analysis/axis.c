#include "harness/analysis/axis.h"

#include <math.h>

/* Keeps p = 1 at a finite position. */
static const double least_tail = 1e-9;

double axis_position(tkp_slot slot, double value) {
    return slot == TKP_SLOT_TOP_K ? log(value) : -log(fmax(1 - value, least_tail));
}

double axis_value(tkp_slot slot, double position) {
    return slot == TKP_SLOT_TOP_K ? exp(position) : 1 - exp(-position);
}

/* The first rounding takes out what the logarithms put in. */
static double round_with(tkp_slot slot, double value, double (*rounding)(double)) {
    double scale =
        slot == TKP_SLOT_TOP_K ? 1 : pow(10, 1 - floor(log10(fmax(1 - value, least_tail))));
    return rounding(round(value * scale * 1e4) / 1e4) / scale;
}

double axis_round(tkp_slot slot, double value) { return round_with(slot, value, round); }

double axis_round_at(tkp_slot slot, double position, double (*rounding)(double)) {
    return round_with(slot, axis_value(slot, position), rounding);
}

double axis_between(tkp_slot slot, double low, double high, double fraction) {
    double from = axis_position(slot, low);
    double to = axis_position(slot, high);
    return fmin(fmax(axis_round(slot, axis_value(slot, from + (to - from) * fraction)), low), high);
}

double zero_fraction(double start, double end) {
    return start == end ? 0.5 : fmin(fmax(start / (start - end), 0), 1);
}
